package mask

import (
	"regexp"
	"strings"
	"sync"
)

// settingPattern finds "key: value" and "key = value" in YAML, JSON, Nix and Python alike.
var settingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\w+)['"]?\]?[ \t]*[:=][ \t]*(?:"([^"\n]*)|'([^'\n]*)|([^\s{\[|>][^\n,;}]*))`)
})

// blockLine splits a line of YAML into its indentation, its dashes, its key and its value.
var blockLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([ \t]*)((?:- +)*)(?:['"]?([\w.@-]+)['"]?:(?:\s+|$))?(.*)`)
})

// AddFromSource is AddByKey for a file that did not render, so that an excerpt of it shows no secret.
func (s *Secrets) AddFromSource(text string) {
	for _, found := range settingPattern().FindAllStringSubmatch(text, -1) {
		if namesASecret(found[1]) {
			s.Add(strings.Join(found[2:], ""))
		}
	}
	add := func(written string) {
		if !strings.Contains(written, "{{") && !strings.HasPrefix(written, "#") {
			s.Add(written)
		}
	}
	secretAt := -1 // The column of the key that the line is under, if that names a secret.
	for line := range strings.Lines(text) {
		parts := blockLine().FindStringSubmatch(line)
		column, key, rest := len(parts[1]+parts[2]), parts[3], strings.TrimSpace(parts[4])
		switch {
		case key == "" && (rest == "" || rest[0] == '#'), strings.HasPrefix(rest, "{%"):
		case secretAt >= 0 && column > secretAt && len(parts[1]) >= secretAt:
			add(rest)
		case namesASecret(key):
			secretAt = column
			add(rest)
		default:
			secretAt = -1
		}
	}
}

// asUnquotedYAML returns what is left of a secret that a template puts into YAML with no quotes, where
// its end is taken for a comment, or its first and last characters for quotes or brackets.
func asUnquotedYAML(text string) []string {
	left, _, _ := strings.Cut(text, " #")
	if last := len(left) - 1; last > 0 && strings.ContainsAny(left[:1], `"'[{`) && strings.ContainsAny(left[last:], `"']}`) {
		left = left[1:last]
	}
	if left = strings.TrimSpace(left); left == text || len(left) < shortestSecret || len(left) < shortestLine && looksLikeName(left) {
		return nil
	}
	return []string{left}
}
