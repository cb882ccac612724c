package jinja

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// insideTag emits tokens up to the end of the tag, which brackets postpone.
func (s *scanner) insideTag(kind opening) {
	open := make([]int, 0, 8)
	start := s.tokens[len(s.tokens)-1]
	for len(open) > 0 || !s.closeTag(kind) {
		if s.at == len(s.text) {
			if len(open) > 0 {
				start = token{offset: open[len(open)-1], text: s.text[open[len(open)-1]:][:1]}
			}
			s.fail(start.offset, "", "this '%s' is never closed", start.text)
		}
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		switch {
		case isSpace(r):
			s.at += size
		case isDigit(r):
			s.number()
		case r == '_' || unicode.IsLetter(r):
			rest := s.text[s.at:]
			s.emit(tokenName, len(rest)-len(strings.TrimLeftFunc(rest, isNameRune)))
		case r == '"' || r == '\'':
			s.quoted()
		case r == '(' || r == '[' || r == '{':
			open = append(open, s.at)
			s.emit(tokenOperator, 1)
		case r == ')' || r == ']' || r == '}':
			s.closeBracket(open, r)
			open = open[:len(open)-1]
		default:
			s.operator(r)
		}
	}
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// isSpace is Python's str.isspace.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func (s *scanner) closeTag(kind opening) bool {
	end, closing := -1, token{tokenBlockEnd, s.at, s.BlockEnd}
	switch kind {
	case opensVariable:
		end, closing = s.afterClosing(s.at, s.VariableEnd, false), token{tokenVariableEnd, s.at, s.VariableEnd}
	case opensBlock:
		end = s.afterClosing(s.at, s.BlockEnd, true)
	default:
		if next := s.skipSpace(s.at); next == len(s.text) {
			end = next
		} else if last := strings.LastIndexByte(s.text[s.at:next], '\n'); last >= 0 {
			end = s.at + last + 1
		}
	}
	if end >= 0 {
		s.tokens, s.at = append(s.tokens, closing), end
	}
	return end >= 0
}

func (s *scanner) closeBracket(open []int, r rune) {
	if len(open) == 0 {
		s.fail(s.at, "", "unexpected '%c'", r)
	}
	if expected := ")]}"[strings.IndexByte("([{", s.text[open[len(open)-1]])]; rune(expected) != r {
		s.fail(s.at, "", "unexpected '%c'; expected '%c'", r, expected)
	}
	s.emit(tokenOperator, 1)
}

func (s *scanner) operator(r rune) {
	switch s.text[s.at:min(s.at+2, len(s.text))] {
	case "//", "**", "==", "!=", ">=", "<=":
		s.emit(tokenOperator, 2)
		return
	}
	hint := ""
	switch {
	case strings.ContainsRune("+-/*%~><=.:|,;", r):
		s.emit(tokenOperator, 1)
		return
	case strings.ContainsRune("“”‘’", r):
		hint = "curly quotes do not quote; type straight ones"
	case r == '&' || r == '!':
		hint = "Jinja spells these 'and', 'or' and 'not'"
	case r == '#':
		hint = "a comment cannot be inside a tag"
	}
	s.fail(s.at, hint, "unexpected character %q", r)
}

// digits returns the end of digits that single underscores may part.
func (s *scanner) digits(offset int, alphabet string) int {
	for offset < len(s.text) {
		next := offset
		if s.text[next] == '_' {
			next++
		}
		if next == len(s.text) || strings.IndexByte(alphabet, s.text[next]) < 0 {
			break
		}
		offset = next + 1
	}
	return offset
}

func (s *scanner) digitAt(offset int) bool {
	return offset < len(s.text) && isDigit(rune(s.text[offset]))
}

func (s *scanner) number() {
	const decimal = "0123456789"
	whole := s.digits(s.at, decimal)
	end := whole
	if strings.HasPrefix(s.text[end:], ".") && s.digitAt(end+1) {
		end = s.digits(end+1, decimal)
	}
	if end < len(s.text) && s.text[end]|0x20 == 'e' {
		if exponent := end + 1 + len(s.signAt(end+1)); s.digitAt(exponent) {
			end = s.digits(exponent, decimal)
		}
	}
	// After a dot, "0.1" is two subscripts.
	if end > whole && s.text[s.at-1] != '.' {
		s.emit(tokenFloat, end-s.at)
		return
	}
	if s.text[s.at] == '0' {
		whole = s.digits(s.at, "0")
		if s.at+1 < len(s.text) {
			if base := strings.IndexByte("box", s.text[s.at+1]|0x20); base >= 0 {
				if end = s.digits(s.at+2, [...]string{"01", "01234567", decimal + "abcdefABCDEF"}[base]); end > s.at+2 {
					whole = end
				}
			}
		}
		if s.digitAt(whole) {
			s.fail(s.at, "put quotes round a file mode", "a number cannot start with 0")
		}
	}
	s.emit(tokenInteger, whole-s.at)
}

func (s *scanner) quoted() {
	for end := s.at + 1; end < len(s.text); end++ {
		switch s.text[end] {
		case '\\':
			end++
		case s.text[s.at]:
			body := s.text[s.at+1 : end]
			if s.Newline != "\n" {
				body = strings.ReplaceAll(body, "\n", s.Newline)
			}
			s.tokens = append(s.tokens, token{tokenString, s.at, s.unescape(body)})
			s.at = end + 1
			return
		}
	}
	s.fail(s.at, "", "this string has no closing quote")
}

// unescape reads Python's escapes. An unknown one keeps its backslash.
func (s *scanner) unescape(body string) string {
	if !strings.Contains(body, `\`) {
		return body
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(body, `\`)
		b.WriteString(before)
		if !found || rest == "" {
			return b.String()
		}
		body = rest[1:]
		if simple := strings.IndexByte(`\'"abfnrtv`, rest[0]); simple >= 0 {
			b.WriteByte("\\'\"\a\b\f\n\r\t\v"[simple])
		} else if kind := strings.IndexByte("xuU", rest[0]); kind >= 0 {
			width := 2 << kind
			code, err := strconv.ParseUint(body[:min(width, len(body))], 16, 32)
			if err != nil || len(body) < width || code > unicode.MaxRune {
				s.fail(s.at, `write \\ for a backslash`, `\%c needs %d hexadecimal digits`, rest[0], width)
			}
			b.WriteRune(rune(code))
			body = body[width:]
		} else if width := min(len(rest)-len(strings.TrimLeft(rest, "01234567")), 3); width > 0 {
			code, _ := strconv.ParseInt(rest[:width], 8, 32) // These are octal digits.
			b.WriteRune(rune(code))
			body = rest[width:]
		} else if rest[0] == 'N' {
			s.fail(s.at, `write \\ for a backslash, or \u and the character's number`, `\N{name} is not supported`)
		} else if rest[0] != '\n' {
			b.WriteByte('\\')
			body = rest
		}
	}
}
