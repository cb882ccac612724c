package syntax

import (
	"math"
	"strings"
	"unicode/utf8"

	"pinch/internal/diag"
)

func checkCharacters(source *diag.Source) (ascii bool, err error) {
	text := source.Text
	if len(text) > math.MaxInt32 {
		return false, diag.Errorf(source.At(0), "YAML: the text is larger than 2 GiB")
	}
	ascii = true
	for offset := 0; offset < len(text); offset++ {
		if c := text[offset]; c-' ' < 0x7f-' ' || c == '\n' || c == '\t' || c == '\r' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[offset:])
		switch {
		case r == utf8.RuneError && size == 1:
			return false, diag.Errorf(source.At(offset), "the byte 0x%02x is not UTF-8", text[offset])
		case r < 0xa0 && r != 0x85, r == 0xfffe, r == 0xffff:
			return false, diag.Errorf(source.At(offset), "YAML does not allow the control character %U", r)
		}
		ascii = false
		offset += size - 1
	}
	return ascii, nil
}

// withPlainLineEnds returns a text whose lines all end in "\n", and whose
// positions lead back to source.
func withPlainLineEnds(source *diag.Source) *diag.Source {
	const byteOrderMark = "\ufeff"
	rest := strings.TrimPrefix(source.Text, byteOrderMark)
	if len(rest) == len(source.Text) && !strings.Contains(rest, "\r") {
		return source
	}
	plain := &diag.Source{Name: source.Name}
	var text strings.Builder
	for more := true; more; {
		plain.Origins = append(plain.Origins, diag.Copied(text.Len(), source.At(len(source.Text)-len(rest))))
		var line string
		line, rest, more = strings.Cut(rest, "\r")
		text.WriteString(line)
		if more {
			text.WriteByte('\n')
			rest = strings.TrimPrefix(rest, "\n")
		}
	}
	plain.Text = text.String()
	return plain
}

// errorf looks at the failing line, and the one before, for pasted characters.
func (p *parser) errorf(offset int, format string, args ...any) *diag.Error {
	err := diag.Errorf(p.source.At(offset), "YAML: "+format, args...)
	line, _ := err.Pos.LineColumn()
	switch near := p.text[p.source.AtLine(line-1, 1).Offset:p.source.AtLine(line+1, 1).Offset]; {
	case strings.Contains(near, "\u00a0"):
		err.Hint = "there is a non-breaking space (U+00A0) here, as web pages have; type a plain space"
	case strings.ContainsAny(near, "“”‘’"):
		err.Hint = "curly quotes do not quote; type straight ones"
	}
	return err
}

// suggest sets a hint, unless a pasted character is the likelier cause.
func suggest(err *diag.Error, hint string) *diag.Error {
	if err.Hint == "" {
		err.Hint = hint
	}
	return err
}

// misplaced is the error for a token that belongs to no open collection.
func (p *parser) misplaced() *diag.Error {
	if p.firstOnLine() {
		return suggest(p.errorf(p.pos, "this line does not fit the ones above it"), "line it up with the other keys, or the other dashes, of its level")
	}
	return suggest(p.errorf(p.pos, "there is more text after the end of a value"), "put quotes round the whole value")
}
