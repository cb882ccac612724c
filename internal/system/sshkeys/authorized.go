package sshkeys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/textedit"
)

// Key is a line of authorized_keys.
type Key struct{ Options, Type, Data, Comment string }

// cutField splits at the first blank outside double quotes.
func cutField(text string) (field, rest string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ' ' || c == '\t'):
			return text[:i], strings.TrimSpace(text[i:])
		}
	}
	return text, ""
}

// ParseKey reads "[options] type key [comment]".
func ParseKey(line string) (k Key, ok bool) {
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
		return k, false
	}
	if k.Type, line = cutField(line); !isKeyType(k.Type) {
		k.Options = k.Type
		k.Type, line = cutField(line)
	}
	k.Data, k.Comment = cutField(line)
	return k, isKeyType(k.Type) && k.Data != ""
}

// KeysIn returns the keys of a source, which must have some. Any options replace their own.
func KeysIn(name, text string, options []string) ([]Key, error) {
	keys := parseKeys(text)
	for i := range keys {
		keys[i].Options = cmp.Or(strings.Join(options, ","), keys[i].Options)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("there is no SSH key in %s", name)
	}
	return keys, nil
}

func parseKeys(text string) (keys []Key) {
	for _, line := range textedit.NewDocument(text).Lines() {
		if k, ok := ParseKey(line); ok && isKey(k.Data) {
			keys = append(keys, k)
		}
	}
	return keys
}

// Named returns k with what text gives: a whole line, or the key with perhaps a comment.
func (k Key) Named(text string) Key {
	named, ok := ParseKey(text)
	if !ok {
		named = Key{Type: k.Type}
		named.Data, named.Comment = cutField(strings.TrimSpace(text))
	}
	if named.Options == "" {
		named.Options = k.Options
	}
	if named.Comment == "" {
		named.Comment = k.Comment
	}
	return named
}

func (k Key) String() string {
	return strings.TrimLeft(k.Options+" "+k.Type+" "+k.Data+" "+k.Comment, " ")
}

// Authorized is a user's authorized_keys being edited. It is a system.Plan.
type Authorized struct{ file }

// OpenAuthorized reads it.
func OpenAuthorized(h *system.Host, user, path string) (Authorized, error) {
	f, err := open(h, user, path)
	return Authorized{f}, err
}

// Keys returns what the file holds.
func (a Authorized) Keys() []Key { return parseKeys(a.String()) }

// Outcome is what setting a key did. The greater one stands for several.
type Outcome int

// The outcomes.
const (
	Unchanged Outcome = iota
	Added
	Replaced
)

// Set adds a key, or gives it these options and this comment.
func (a Authorized) Set(k Key) (outcome Outcome, err error) {
	if k.Type, err = fullType(k.Type); err != nil {
		return outcome, err
	}
	k.Comment = strings.TrimSpace(k.Comment)
	if back, _ := ParseKey(k.String()); back != k || !isKey(k.Data) || strings.ContainsAny(k.String(), "\r\n") {
		return outcome, errors.New("not a valid SSH key: it must be base64 on one line, and blanks in its options must be quoted")
	}
	if !slices.ContainsFunc(a.Keys(), func(old Key) bool { return old.Data == k.Data }) {
		a.Append(k.String())
		return Added, a.homeless
	}
	for i, line := range a.Lines() {
		if old, ok := ParseKey(line); ok && old.Data == k.Data && old != k {
			a.Draft.Set(i, k.String())
			outcome = Replaced
		}
	}
	return outcome, nil
}

// Remove removes a key, and reports whether it was there.
func (a Authorized) Remove(data string) bool {
	return a.DeleteFunc(func(line string) bool {
		k, ok := ParseKey(line)
		return ok && k.Data == data
	})
}
