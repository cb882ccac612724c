package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// plainScalar reads text with no quotes, which goes on in lines indented past indent.
func (p *parser) plainScalar(indent int, inFlow bool) *Node {
	n := p.newNode(Scalar, p.pos)
	n.Value = p.plainLine(inFlow)
	var folded []byte
	for p.at(0) == '\n' {
		pos, lineStart, indentEnd := p.pos, p.lineStart, p.indentEnd
		breaks, line := p.skipBreaks(), ""
		if p.column() > indent && p.leadingSpaces() > indent && p.at(0) != '#' && !p.atDocumentEnd() {
			line = p.plainLine(inFlow)
		}
		if line == "" {
			p.pos, p.lineStart, p.indentEnd = pos, lineStart, indentEnd
			break
		}
		if folded == nil {
			folded = []byte(n.Value)
		}
		folded = append(fold(folded, breaks), line...)
	}
	if folded != nil {
		n.Value = string(folded)
	}
	return n
}

// plainLine returns what belongs to a plain scalar on this line, and passes the blanks after it.
func (p *parser) plainLine(inFlow bool) string {
	rest, end := p.text[p.pos:], 0
	for i := range len(rest) {
		switch c := rest[i]; {
		case c > '#' && c != ':' && !inFlow:
		case c == ' ' || c == '\t':
			continue
		case c == '\n', c == '#' && end < i, c == ':' && isSpace(p.at(i+1)),
			inFlow && (isFlowSign(c) || c == ':' && isFlowSign(p.at(i+1))):
			p.pos += i
			return rest[:end]
		}
		end = i + 1
	}
	p.pos = len(p.text)
	return rest[:end]
}

// leadingSpaces is the current line's indentation, up to any tab.
func (p *parser) leadingSpaces() int {
	line := p.text[p.lineStart:p.pos]
	return len(line) - len(strings.TrimLeft(line, " "))
}

func isFlowSign(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

// skipBreaks passes line ends and the blanks after each, and counts them.
func (p *parser) skipBreaks() (breaks int) {
	for ; p.at(0) == '\n'; breaks++ {
		p.nextLine()
	}
	return breaks
}

// fold makes a space of one line end, and one newline fewer of several.
func fold(text []byte, breaks int) []byte {
	if breaks == 1 {
		return append(text, ' ')
	}
	return append(text, strings.Repeat("\n", breaks-1)...)
}

func (p *parser) quotedScalar() *Node {
	n := p.newNode(Scalar, p.pos)
	n.Quoted = true
	quote, special := p.at(0), "'\n"
	if quote == '"' {
		special = "\"\\\n"
	}
	var text []byte
	for p.pos++; ; {
		length := strings.IndexAny(p.text[p.pos:], special)
		if length < 0 || p.atDocumentEnd() {
			panic(p.errorf(int(n.Offset), "this quote is never closed"))
		}
		piece := p.text[p.pos : p.pos+length]
		switch p.pos += length; {
		case p.at(0) == '\n':
			text = fold(append(text, strings.TrimRight(piece, " \t")...), p.skipBreaks())
		case p.at(0) == '\\':
			text = p.escape(append(text, piece...))
		case quote == '\'' && p.at(1) == '\'':
			text = append(append(text, piece...), '\'')
			p.pos += 2
		default:
			if n.Value = piece; text != nil {
				n.Value = string(append(text, piece...))
			}
			p.pos++
			return n
		}
	}
}

// escape adds what a backslash and the characters after it stand for.
func (p *parser) escape(text []byte) []byte {
	const letters, meanings = "0abt\tnvfre \"/\\N_LP", "\x00\a\b\t\t\n\v\f\r\x1b \"/\\\u0085\u00a0\u2028\u2029"
	start, letter := p.pos, p.at(1)
	if letter == '\n' {
		p.pos++
		return append(text, strings.Repeat("\n", p.skipBreaks()-1)...)
	}
	if i := strings.IndexByte(letters, letter); i >= 0 {
		p.pos += 2
		return utf8.AppendRune(text, []rune(meanings)[i])
	}
	digits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[letter]
	p.pos = min(p.pos+2+digits, len(p.text))
	code, err := strconv.ParseUint(p.text[min(start+2, p.pos):p.pos], 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		panic(p.errorf(start, "this is no escape that double quotes allow").WithHint("use single quotes, or write the backslash twice"))
	}
	return utf8.AppendRune(text, rune(code))
}
