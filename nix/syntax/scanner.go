package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// scanner holds the current token, which spans text[start:end]. A copy can look ahead.
type scanner struct {
	text       string
	token      Token
	start, end int
	// No path or URL starts before plainUntil. Without it, each name in
	// a.b.c.d would look at all the rest.
	plainUntil int
}

func fail(at At, format string, args ...any) {
	panic(&Error{at, fmt.Sprintf(format, args...)})
}

func isDigit(c byte) bool       { return '0' <= c && c <= '9' }
func isLetter(c byte) bool      { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func startsName(c byte) bool    { return isLetter(c) || c == '_' }
func continuesName(c byte) bool { return startsName(c) || isDigit(c) || c == '-' || c == '\'' }
func inPath(c byte) bool        { return startsName(c) || isDigit(c) || c == '.' || c == '-' || c == '+' }
func inURL(c byte) bool         { return inPath(c) || strings.IndexByte("%/?:@&=$,!~*'", c) >= 0 }

// at returns 0 past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) skip(i int, while func(byte) bool) int {
	for i < len(s.text) && while(s.text[i]) {
		i++
	}
	return i
}

func (s *scanner) here() At                  { return At(s.start) }
func (s *scanner) word() string              { return s.text[s.start:s.end] }
func (s *scanner) interpolatesAt(i int) bool { return s.at(i) == '$' && s.at(i+1) == '{' }

func (s *scanner) next() {
	s.start = s.skipSpace(s.end)
	s.token, s.end = s.scan(s.start)
}

// ahead returns a scanner that is one token further.
func (s scanner) ahead() scanner {
	s.next()
	return s
}

func (s *scanner) skipSpace(i int) int {
	for {
		switch c := s.at(i); {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			i++
		case c == '#':
			i = s.skip(i, func(c byte) bool { return c != '\n' && c != '\r' })
		case c == '/' && s.at(i+1) == '*':
			length := strings.Index(s.text[i+2:], "*/")
			if length < 0 {
				fail(At(i), "syntax error: this comment is never closed")
			}
			i += length + 4
		default:
			return i
		}
	}
}

func (s *scanner) scan(i int) (token Token, end int) {
	if i >= len(s.text) {
		return tokenEnd, i
	}
	if token, end := s.scanPathOrURL(i); token != 0 {
		return token, end
	}
	switch c := s.text[i]; {
	case startsName(c):
		end = s.skip(i, continuesName)
		return keyword(s.text[i:end]), end
	case isDigit(c) || c == '.' && isDigit(s.at(i+1)):
		return s.scanNumber(i)
	case c == '.' && strings.HasPrefix(s.text[i:], "..."):
		return tokenEllipsis, i + 3
	case c == '<' && inPath(s.at(i+1)):
		for end = s.skip(i+1, inPath); s.at(end) == '/' && inPath(s.at(end+1)); {
			end = s.skip(end+1, inPath)
		}
		if s.at(end) == '>' {
			return tokenSearchPath, end + 1
		}
	}
	if token := twoCharacterSign(s.text[i:min(i+2, len(s.text))]); token != 0 {
		return token, i + 2
	}
	if token = oneCharacterSign(s.text[i]); token == 0 {
		r, _ := utf8.DecodeRuneInString(s.text[i:])
		fail(At(i), "syntax error: unexpected character %q (%U)", r, r)
	}
	return token, i + 1
}

// scanPathOrURL goes first because the longest token wins: 1/2 is a path, and x:x a URL.
func (s *scanner) scanPathOrURL(i int) (token Token, end int) {
	if i < s.plainUntil {
		return 0, 0
	}
	if end = s.skip(i, inPath); s.text[i] == '~' {
		end++
	}
	switch {
	case s.at(end) == '/' && (inPath(s.at(end+1)) || s.interpolatesAt(end+1)):
		return tokenPath, end
	case s.at(end) != ':' || !inURL(s.at(end+1)):
		s.plainUntil = end
	case isLetter(s.text[i]) && !strings.Contains(s.text[i:end], "_"):
		return tokenURL, s.skip(end, inURL)
	}
	return 0, 0
}

func (s *scanner) scanNumber(i int) (token Token, end int) {
	end = s.skip(i, isDigit)
	if s.at(end) != '.' || s.text[i] == '0' && (end > i+1 || !isDigit(s.at(end+1))) {
		return tokenInt, end
	}
	end = s.skip(end+1, isDigit)
	if s.at(end)|0x20 == 'e' {
		digits := end + 1
		if s.at(digits) == '+' || s.at(digits) == '-' {
			digits++
		}
		if isDigit(s.at(digits)) {
			end = s.skip(digits, isDigit)
		}
	}
	return tokenFloat, end
}
