package jinja

import (
	"slices"
	"strings"

	"pinch/internal/diag"
)

type tokenKind byte

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenBlockStart
	tokenBlockEnd
	tokenVariableStart
	tokenVariableEnd
	tokenName
	tokenString
	tokenInteger
	tokenFloat
	tokenOperator
)

type token struct {
	kind   tokenKind
	offset int
	text   string
}

type opening byte

const (
	opensNothing opening = iota
	opensBlock
	opensVariable
	opensComment
	opensLineStatement
	opensLineComment
)

// scanner splits a template into text and the tokens inside tags, and applies
// whitespace control on the way.
type scanner struct {
	Syntax

	source *diag.Source
	text   string
	at     int
	tokens []token
}

// scan appends a template's tokens.
func scan(source *diag.Source, syntax Syntax, tokens []token) []token {
	const bytesPerToken, mostForeseen = 6, 4096
	s := &scanner{Syntax: syntax, source: source, text: source.Text, tokens: slices.Grow(tokens, min(len(source.Text)/bytesPerToken, mostForeseen))}
	if !syntax.KeepTrailingNewline {
		s.text = strings.TrimSuffix(s.text, "\n")
	}
	for s.at < len(s.text) {
		s.textAndTag()
	}
	return append(s.tokens, token{tokenEOF, len(s.text), ""})
}

func (s *scanner) fail(offset int, hint, format string, args ...any) {
	panic(syntaxError{diag.Errorf(s.source.At(offset), format, args...).WithHint(hint)})
}

func (s *scanner) emit(kind tokenKind, length int) {
	s.tokens = append(s.tokens, token{kind, s.at, s.text[s.at : s.at+length]})
	s.at += length
}

func (s *scanner) textAndTag() {
	start, length, kind := s.nextOpening()
	sign := s.signAt(start + length)
	s.textUpTo(start, sign, kind != opensVariable && kind != opensNothing)
	length += len(sign)
	switch kind {
	case opensNothing:
	case opensComment:
		s.comment(length)
	case opensLineComment:
		s.at += len(firstLine(s.text[s.at:]))
	case opensVariable:
		s.emit(tokenVariableStart, length)
		s.insideTag(kind)
	case opensBlock, opensLineStatement:
		if kind == opensLineStatement || !s.raw(length) {
			s.emit(tokenBlockStart, length)
			s.insideTag(kind)
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (s *scanner) signAt(offset int) string {
	if offset < len(s.text) && (s.text[offset] == '-' || s.text[offset] == '+') {
		return s.text[offset : offset+1]
	}
	return ""
}

func (s *scanner) startsLine(offset int) bool { return offset == 0 || s.text[offset-1] == '\n' }

// nextOpening finds the first delimiter; of two in one place, the longer.
func (s *scanner) nextOpening() (start, length int, kind opening) {
	hasLines := s.LineStatement != "" || s.LineComment != ""
	first := s.BlockStart[0]
	startAlike := !hasLines && s.VariableStart[0] == first && s.CommentStart[0] == first
	for start = s.at; start < len(s.text); start++ {
		if startAlike {
			gap := strings.IndexByte(s.text[start:], first)
			if gap < 0 {
				return len(s.text), 0, opensNothing
			}
			start += gap
		}
		rest := s.text[start:]
		try := func(indent int, delimiter string, candidate opening) {
			if delimiter != "" && indent+len(delimiter) > length && strings.HasPrefix(rest[indent:], delimiter) {
				length, kind = indent+len(delimiter), candidate
			}
		}
		try(0, s.BlockStart, opensBlock)
		try(0, s.VariableStart, opensVariable)
		try(0, s.CommentStart, opensComment)
		if hasLines && (s.startsLine(start) || !isSpace(rune(s.text[start-1]))) {
			indent := len(rest) - len(strings.TrimLeft(rest, " \t\v"))
			if s.startsLine(start) {
				try(indent, s.LineStatement, opensLineStatement)
			}
			try(indent, s.LineComment, opensLineComment)
		}
		if kind != opensNothing {
			break
		}
	}
	return start, length, kind
}

// textUpTo emits the text before a tag that opens with sign.
func (s *scanner) textUpTo(end int, sign string, isBlock bool) {
	text := s.text[s.at:end]
	if sign == "-" {
		text = strings.TrimRightFunc(text, isSpace)
	} else if sign == "" && isBlock && s.LstripBlocks {
		line := strings.LastIndexByte(text, '\n') + 1
		if (line > 0 || s.startsLine(s.at)) && strings.TrimFunc(text[line:], isSpace) == "" {
			text = text[:line]
		}
	}
	if text != "" {
		s.emit(tokenText, len(text))
	}
	s.at = end
}

func (s *scanner) skipSpace(offset int) int {
	return len(s.text) - len(strings.TrimLeftFunc(s.text[offset:], isSpace))
}

// afterClosing returns where the text goes on if a tag closes at offset, or -1.
func (s *scanner) afterClosing(offset int, delimiter string, isBlock bool) int {
	sign := s.signAt(offset)
	if sign == "+" && !isBlock || !strings.HasPrefix(s.text[offset+len(sign):], delimiter) {
		if sign = ""; !strings.HasPrefix(s.text[offset:], delimiter) {
			return -1
		}
	}
	offset += len(sign) + len(delimiter)
	if sign == "-" {
		return s.skipSpace(offset)
	}
	if sign == "" && isBlock && s.TrimBlocks && strings.HasPrefix(s.text[offset:], "\n") {
		offset++
	}
	return offset
}

func (s *scanner) comment(opener int) {
	body := s.at + opener
	length := strings.Index(s.text[body:], s.CommentEnd)
	if length < 0 {
		s.fail(s.at, "if this is meant as text, as in the shell's ${#name}, put it between {% raw %} and {% endraw %}",
			"this comment has no closing '%s'", s.CommentEnd)
	}
	if length > 0 && s.signAt(body+length-1) != "" {
		length--
	}
	s.at = s.afterClosing(body+length, s.CommentEnd, true)
}

// afterWord returns the offset after a word and the space round it, or -1.
func (s *scanner) afterWord(offset int, word string) int {
	if offset = s.skipSpace(offset); !strings.HasPrefix(s.text[offset:], word) {
		return -1
	}
	return s.skipSpace(offset + len(word))
}

// raw reads a whole raw block, if one starts here.
func (s *scanner) raw(opener int) bool {
	start, closing := s.at, s.afterWord(s.at+opener, "raw")
	if closing < 0 || s.afterClosing(closing, s.BlockEnd, false) < 0 {
		return false
	}
	s.at = s.afterClosing(closing, s.BlockEnd, false)
	for from := s.at; ; from++ {
		next := strings.Index(s.text[from:], s.BlockStart)
		if next < 0 {
			s.fail(start, "", "this 'raw' has no 'endraw'")
		}
		from += next
		sign := s.signAt(from + len(s.BlockStart))
		if closing = s.afterWord(from+len(s.BlockStart)+len(sign), "endraw"); closing < 0 {
			continue
		}
		if end := s.afterClosing(closing, s.BlockEnd, true); end >= 0 {
			s.textUpTo(from, sign, true)
			s.at = end
			return true
		}
	}
}
