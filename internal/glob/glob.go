// Package glob matches shell patterns as Python's fnmatch does: "*" also
// matches "/", "[!x]" negates, and nothing is an escape or a syntax error.
package glob

import (
	"strings"
	"unicode/utf8"
)

// IsPattern reports whether text could match anything but itself.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

// Match reports whether all of text matches pattern.
func Match(pattern, text string) bool {
	// Only the last star ever needs to take more, so there is no recursion.
	var afterStar, fromStar string
	starred := false
	for pattern != "" || text != "" {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, fromStar, starred = pattern, text, true
			continue
		}
		if r, size := utf8.DecodeRuneInString(text); size > 0 && pattern != "" {
			if rest, ok := matchOne(pattern, r); ok {
				pattern, text = rest, text[size:]
				continue
			}
		}
		if !starred || fromStar == "" {
			return false
		}
		_, size := utf8.DecodeRuneInString(fromStar)
		fromStar = fromStar[size:]
		pattern, text = afterStar, fromStar
	}
	return true
}

// Filter returns the names that match pattern.
func Filter(pattern string, names []string) []string {
	var matched []string
	for _, name := range names {
		if Match(pattern, name) {
			matched = append(matched, name)
		}
	}
	return matched
}

func matchOne(pattern string, r rune) (rest string, ok bool) {
	if pattern[0] == '[' {
		body, negated := strings.CutPrefix(pattern[1:], "!")
		// A "]" that comes first is a member.
		if end := strings.IndexByte(body[min(1, len(body)):], ']') + 1; end > 0 {
			return body[end+1:], inClass([]rune(body[:end]), r) != negated
		}
	}
	first, size := utf8.DecodeRuneInString(pattern)
	return pattern[size:], first == '?' || first == r
}

func inClass(class []rune, r rune) bool {
	for i := 0; i < len(class); i++ {
		low, high := class[i], class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			high = class[i+2]
			i += 2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}
