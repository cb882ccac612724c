package builtins

import (
	"fmt"
	"slices"
	"strings"
)

// translate turns a POSIX extended regular expression into Go's syntax, with
// caret in place of each ^. It refuses what only Go would take.
func translate(posix, caret string) (translated string, ok bool) {
	const none = -1
	var out []byte
	var open []int
	// atom is where the thing starts that a repetition would apply to.
	atom, repeated := none, false
	for i := 0; i < len(posix); i++ {
		c, start := posix[i], len(out)
		switch c {
		case '*', '+', '?', '{':
			repetition := posix[i : i+1]
			if c == '{' {
				repetition = posix[i : i+1+strings.IndexByte(posix[i:], '}')]
			}
			if atom == none || c == '{' && !isCount(repetition) {
				return "", false
			}
			if repeated { // Go would read a+? as lazy, and refuse a**.
				out = append(slices.Insert(out, atom, []byte("(?:")...), ')')
			}
			out, repeated, i = append(out, repetition...), true, i+len(repetition)-1
			continue
		case '(':
			out, open, start = append(out, c), append(open, start), none
		case ')':
			if len(open) == 0 {
				return "", false
			}
			out, start, open = append(out, c), open[len(open)-1], open[:len(open)-1]
		case '^':
			out, start = append(out, caret...), none
		case '$', '|':
			out, start = append(out, c), none
		case '\\':
			if i++; i == len(posix) || !strings.Contains(`.[\()*+?{|^$`, posix[i:i+1]) {
				return "", false
			}
			out = append(out, c, posix[i])
		case '[':
			class, length := translateClass(posix[i:])
			if length == 0 {
				return "", false
			}
			out, i = append(out, class...), i+length-1
		default:
			out = append(out, c)
		}
		atom, repeated = start, false
	}
	return string(out), true
}

// isCount accepts {n}, {n,} and {n,m}.
func isCount(braces string) bool {
	least, most, _ := strings.Cut(strings.Trim(braces, "{}"), ",")
	return least != "" && strings.Trim(least+most, "0123456789") == ""
}

// translateClass reads the bracket expression that text starts with, in which a
// backslash is an ordinary character. Its length is 0 if it is not closed.
func translateClass(text string) (class []byte, length int) {
	first := 1
	if strings.HasPrefix(text, "[^") {
		first++
	}
	class = []byte(text[:first])
	for i := first; i < len(text); i++ {
		switch c := text[i]; {
		case c == ']' && i > first:
			return append(class, c), i + 1
		case strings.HasPrefix(text[i:], "[:"):
			end := strings.Index(text[i:], ":]")
			if end < 0 {
				return nil, 0
			}
			named := strings.NewReplacer(":w:", ":word:", ":d:", ":digit:", ":s:", ":space:").Replace(text[i : i+end+2])
			class, i = append(class, named...), i+end+1
		case c == '[' && i+4 < len(text) && (text[i+1] == '.' || text[i+1] == '=') && text[i+3] == text[i+1] && text[i+4] == ']':
			class, i = fmt.Appendf(class, `\x%02x`, text[i+2]), i+4
		case c == '\\' || c == '[' || c == ']':
			class = append(class, '\\', c)
		default:
			class = append(class, c)
		}
	}
	return nil, 0
}
