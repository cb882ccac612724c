// Package mask keeps secrets out of a run's output and log.
package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Hidden stands in for a secret.
const Hidden = "**********"

const (
	// Masking a shorter text would garble the output, and hide little.
	shortestSecret = 4
	shortestLine   = 8
)

// Secrets is the texts to hide. It is safe for concurrent use, and a nil
// *Secrets hides nothing.
type Secrets struct {
	mu sync.Mutex
	// added has the secrets, and known their spellings and lines too. Each says whether it may be folded.
	added, known map[string]bool
	hider        *hider // nil until needed after a change
}

// Add makes a text a secret, and each long line of it too, since a diff shows
// the lines apart.
func (s *Secrets) Add(text string) { s.add(text, true) }

// AddFile is Add for the text of a file, which no serializer folds. Looking for
// each of thousands of lines across line ends would be slow.
func (s *Secrets) AddFile(text string) { s.add(text, !strings.Contains(strings.TrimSpace(text), "\n")) }

func (s *Secrets) add(text string, foldable bool) {
	if text = strings.TrimSpace(text); s == nil || len(text) < shortestSecret {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known, s.added = map[string]bool{}, map[string]bool{}
	}
	if asFoldable, again := s.added[text]; again && (asFoldable || !foldable) {
		return
	}
	s.added[text], s.hider = foldable, nil
	forms := spellings(text)
	if foldable {
		forms = append(forms, asUnquotedYAML(text)...)
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && (foldable || !looksLikeName(line)) {
			forms = append(forms, line)
		}
	}
	for _, form := range append(forms, text) {
		s.known[form] = s.known[form] || foldable
	}
}

// looksLikeName is true of a word, a host or a path. A file may list those, and the states' names have them too.
func looksLikeName(line string) bool {
	const shortestToken = 32
	return len(line) < shortestToken && strings.Trim(line, "abcdefghijklmnopqrstuvwxyz0123456789._/-") == "" &&
		(strings.ContainsAny(line, "./") || !strings.ContainsAny(line, "0123456789"))
}

// AddLogins makes a secret of the password in a URL, or in each of a list.
func (s *Secrets) AddLogins(urls value.Value) {
	for _, found := range regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`).FindAllStringSubmatch(strings.Join(value.Strings(urls), " "), -1) {
		s.Add(found[1])
	}
}

// AddByKey makes secrets of the values under keys such as "db_password".
func (s *Secrets) AddByKey(data value.Value) {
	if s != nil {
		s.addByKey(data, false, map[value.Value]bool{})
	}
}

// addByKey remembers, for each container, whether it was seen as a secret.
func (s *Secrets) addByKey(v value.Value, secret bool, seen map[value.Value]bool) {
	switch v := v.(type) {
	case value.String, value.Int, value.Float, value.Bytes:
		if secret {
			var text string
			if call.Unpack(&text, v) == nil {
				s.Add(text)
			}
		}
	case *value.List, *value.Dict:
		if asSecret, again := seen[v]; again && (asSecret || !secret) {
			return
		}
		seen[v] = secret
		dict, isDict := v.(*value.Dict)
		for key, child := range dict.All() {
			s.addByKey(child, secret || namesASecret(value.Str(key)), seen)
		}
		if !isDict {
			for _, item := range value.Items(v) {
				s.addByKey(item, secret, seen)
			}
		}
	}
}

// Entry returns an entry of data, with what AddByKey would find in it hidden.
func Entry(data *value.Dict, key string) value.Value {
	var found Secrets
	alone := value.NewDict().Set(key, data.Get(key))
	found.AddByKey(alone)
	_, hidden, _ := found.Dict(alone).Only()
	return hidden
}

// namesASecret looks at the key's end, so that "password_file" is none.
func namesASecret(key string) bool {
	key = strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(key), "-", "_"), "s")
	return slices.ContainsFunc([]string{"password", "passwd", "passphrase", "secret", "token", "secret_key", "secret_access_key", "api_key", "apikey"},
		func(word string) bool { return strings.HasSuffix(key, word) })
}

// current returns nil if there is no secret.
func (s *Secrets) current() *hider {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hider == nil && len(s.known) > 0 {
		s.hider = newHider(s.known)
	}
	return s.hider
}

// Text returns text with each secret hidden.
func (s *Secrets) Text(text string) string {
	if h := s.current(); h != nil {
		return h.hide(text)
	}
	return text
}

// Dict returns data with the secrets in its keys and values hidden.
func (s *Secrets) Dict(data *value.Dict) *value.Dict {
	if s.current() == nil {
		return data
	}
	return s.hide(data, 0).(*value.Dict)
}

func (s *Secrets) hide(v value.Value, depth int) value.Value {
	if depth > value.MaxDepth {
		return value.None
	}
	if dict, ok := v.(*value.Dict); ok {
		hidden := value.NewDictSized(dict.Len())
		for key, item := range dict.All() {
			// Readers look for keys such as "stdout" and "old", so one that is a secret by chance stays.
			if text := value.Str(key); len(text) >= shortestLine && s.Text(text) != text {
				// Masking must not make one entry replace another.
				for key = value.String(s.Text(text)); hidden.Contains(key); {
					key = value.String(value.Str(key) + "*")
				}
			}
			hidden.Put(key, s.hide(item, depth+1))
		}
		return hideOldValue(hidden, dict)
	}
	if items, ok := value.AsSlice(v); ok {
		hidden := value.NewList()
		for _, item := range items {
			hidden.Append(s.hide(item, depth+1))
		}
		return hidden
	}
	if text := value.Str(v); !value.IsNone(v) && v.TypeName() != "bool" && s.Text(text) != text {
		return value.String(s.Text(text))
	}
	return v
}
