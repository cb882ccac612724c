package diag

import (
	"strings"
	"unicode"
)

// Printable replaces the control characters that could drive a terminal with
// "?". Tabs and newlines stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, text)
}
