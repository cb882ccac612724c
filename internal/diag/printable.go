package diag

import (
	"strings"
	"unicode"
)

// Printable replaces the control characters that could drive a terminal with
// "?". Tabs and newlines stay.
func Printable(text string) string {
	plain := 0
	for plain < len(text) && text[plain]-' ' < 0x7f-' ' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, text)
}
