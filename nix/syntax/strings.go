package syntax

import (
	"math"
	"strings"
)

// interpolated reads the "${ ... }" at an offset, and returns the offset after it.
func (p *parser) interpolated(offset int) (Expr, int) {
	p.end = offset + 2
	p.next()
	inner := p.expression()
	p.require(tokenCloseBrace, "'}'")
	return inner, p.end
}

// resume goes back to tokens at an offset.
func (p *parser) resume(offset int) {
	p.end = offset
	p.next()
}

func unescape(c byte) byte {
	switch c {
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	case 't':
		return '\t'
	}
	return c
}

// stringBuilder gathers the parts of a string.
type stringBuilder struct {
	at    At
	text  []byte
	parts []Expr
}

func (b *stringBuilder) flush() {
	if len(b.text) > 0 {
		b.parts, b.text = append(b.parts, &String{b.at, string(b.text)}), b.text[:0]
	}
}

func (b *stringBuilder) interpolate(e Expr) {
	b.flush()
	b.parts = append(b.parts, e)
}

func (b *stringBuilder) result() Expr {
	if b.parts == nil {
		return &String{b.at, string(b.text)}
	}
	b.flush()
	return &Interpolation{b.at, b.parts}
}

func (p *parser) quoted() Expr {
	b, i := stringBuilder{at: p.here()}, p.end
	if plain := p.skip(i, func(c byte) bool { return c != '"' && c != '\\' && c != '$' && c != '\r' }); p.at(plain) == '"' {
		p.resume(plain + 1)
		return &String{b.at, p.text[i:plain]}
	}
	for {
		switch c := p.at(i); {
		case i >= len(p.text):
			fail(b.at, "syntax error: this string is never closed")
		case c == '"':
			p.resume(i + 1)
			return b.result()
		case p.interpolatesAt(i):
			var inner Expr
			inner, i = p.interpolated(i)
			b.interpolate(inner)
		case c == '\\':
			b.text, i = append(b.text, unescape(p.at(i+1))), i+2
		case c == '$' && p.at(i+1) == '$':
			b.text, i = append(b.text, "$$"...), i+2
		case c == '\r':
			if b.text, i = append(b.text, '\n'), i+1; p.at(i) == '\n' {
				i++
			}
		default:
			b.text, i = append(b.text, c), i+1
		}
	}
}

// piece is a run of text, an escape or an interpolation in an indented string.
type piece struct {
	text string
	// written says that the text is no escape, so its spaces count as indentation.
	written bool
	inner   Expr
}

func (p *parser) indented() Expr {
	at, i := p.here(), p.end
	if end := p.skip(i, func(c byte) bool { return c == ' ' }); p.at(end) == '\n' {
		i = end + 1
	}
	var pieces []piece
	for {
		start := i
		for i < len(p.text) && !p.interpolatesAt(i) && (p.text[i] != '\'' || p.at(i+1) != '\'') {
			if p.text[i] == '$' && p.at(i+1) == '$' {
				i++
			}
			i++
		}
		if i > start {
			pieces = append(pieces, piece{text: p.text[start:i], written: true})
		}
		var next piece
		switch {
		case i >= len(p.text):
			fail(at, "syntax error: this string is never closed")
		case p.interpolatesAt(i):
			next.inner, i = p.interpolated(i)
		case p.at(i+2) == '\'':
			next.text, i = "''", i+3
		case p.at(i+2) == '$':
			next.text, i = "$", i+3
		case p.at(i+2) == '\\':
			next.text, i = string([]byte{unescape(p.at(i + 3))}), i+4
		default:
			p.resume(i + 2)
			return dedent(at, pieces)
		}
		pieces = append(pieces, next)
	}
}

// commonIndent is the least indentation of the lines that hold more than spaces.
func commonIndent(pieces []piece) int {
	const pastIndent = -1
	least, spaces := math.MaxInt, 0
	for _, piece := range pieces {
		text := piece.text
		if !piece.written {
			text = "x"
		}
		for _, c := range []byte(text) {
			switch {
			case c == '\n':
				spaces = 0
			case spaces == pastIndent:
			case c == ' ':
				spaces++
			default:
				least, spaces = min(least, spaces), pastIndent
			}
		}
	}
	return least
}

func dedent(at At, pieces []piece) Expr {
	indent := commonIndent(pieces)
	b, toDrop := stringBuilder{at: at}, indent
	for i, piece := range pieces {
		if piece.inner != nil {
			b.interpolate(piece.inner)
			toDrop = 0
		}
		text := piece.text
		if bare := strings.TrimRight(text, " "); i == len(pieces)-1 && strings.HasSuffix(bare, "\n") {
			text = bare
		}
		for _, c := range []byte(text) {
			switch {
			case c == ' ' && toDrop > 0:
				toDrop--
				continue
			case c == '\n':
				toDrop = indent
			default:
				toDrop = 0
			}
			b.text = append(b.text, c)
		}
	}
	return b.result()
}

func (p *parser) path() Expr {
	inSegments := func(c byte) bool { return inPath(c) || c == '/' }
	end := p.skip(p.end, inSegments)
	path := &Path{At: p.here(), Text: p.text[p.start:end]}
	for p.interpolatesAt(end) {
		inner, start := p.interpolated(end)
		end = p.skip(start, inSegments)
		path.Rest = append(path.Rest, inner, &String{At(start), p.text[start:end]})
	}
	if p.text[end-1] == '/' {
		fail(path.At, "syntax error: the path has a trailing slash")
	}
	p.resume(end)
	return path
}
