package diag

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A file that does not parse has told nobody its secrets, so an error must know them by their look.

var urlLogin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s/@{]+@`) })

var passwordKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(passw(or)?d|passphrase|(ssh|become|sudo)_pass)['"]?:[ \t]*`)
})

// cutPassword splits a line before the value of a password. Where that ends is
// unknown, so it is all the rest. One that a template supplies is not on the line.
func cutPassword(line string) (before, password string) {
	at := passwordKey().FindStringIndex(line)
	if at == nil || strings.Contains(line[at[1]:], "{{") || strings.Contains(line[at[1]:], "{%") || isJinja(line[:at[0]]) {
		return line, ""
	}
	return line[:at[1]], line[at[1]:]
}

// isJinja reports whether a tag is open at the end of text, as in "{{ pillar.get('password:".
func isJinja(text string) bool {
	return max(strings.LastIndex(text, "{{"), strings.LastIndex(text, "{%")) > max(strings.LastIndex(text, "}}"), strings.LastIndex(text, "%}"))
}

func stars(text string) string { return strings.Repeat("*", utf8.RuneCountInString(text)) }

// hideSecrets blanks a password, and the login of each URL. It keeps the columns.
func hideSecrets(line string) string {
	line, password := cutPassword(line)
	return urlLogin().ReplaceAllStringFunc(line, func(start string) string {
		scheme, login, _ := strings.Cut(start, "://")
		return scheme + "://" + stars(strings.TrimSuffix(login, "@")) + "@"
	}) + stars(password)
}
