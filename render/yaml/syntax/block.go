package syntax

import "strings"

// blockNode reads the node that follows a sign such as "-" or ":", within a
// collection whose column is indent. After a key's colon, only a new line can
// start a collection; a list may then stand in the key's own column.
func (p *parser) blockNode(indent int, afterKey bool) *Node {
	var properties *Properties
	for start := p.pos; ; {
		p.skipSpace(false)
		column, fresh := p.column(), p.firstOnLine()
		mayOpen := fresh || !afterKey && indent >= 0
		isOwn := column > indent || column == indent && (afterKey && p.atSign('-') || p.at(0) == '|' || p.at(0) == '>')
		if p.atDocumentEnd() || fresh && !isOwn {
			return p.attach(p.newNode(Scalar, start), properties)
		}
		switch {
		case p.atSign('-') && mayOpen:
			return p.attach(p.blockSequence(column), properties)
		case (p.atSign('?') || p.atSign(':')) && mayOpen:
			return p.attach(p.blockMapping(column, nil), properties)
		}
		start = p.pos
		// Properties belong to what follows on their line, and else to the lines below.
		own := p.properties(nil)
		if p.atLineEnd() {
			properties = p.join(properties, own)
			continue
		}
		if p.at(0) == '|' || p.at(0) == '>' {
			return p.attach(p.blockScalar(indent), p.join(properties, own))
		}
		n := p.inlineNode(indent, own, false)
		if p.skipBlanks(); !p.atSign(':') {
			return p.attach(n, properties)
		}
		if !mayOpen || p.lineStart > start {
			panic(suggest(p.errorf(p.pos, "a key cannot start here"),
				"put quotes round a value that holds ': ', or check this line's indentation and the colon of the line above"))
		}
		return p.attach(p.blockMapping(column, n), properties)
	}
}

func (p *parser) atLineEnd() bool { return p.at(0) == '\n' || p.at(0) == '#' || p.atEnd() }

// continues passes to the next token, and reports whether it is in this column.
func (p *parser) continues(column int) bool {
	p.skipSpace(false)
	if p.atDocumentEnd() {
		return false
	}
	if !p.firstOnLine() || p.column() > column {
		panic(p.misplaced())
	}
	return p.column() == column
}

func (p *parser) blockSequence(column int) *Node {
	n, mark := p.begin(Sequence, p.pos)
	for more := true; more; more = p.continues(column) && p.atSign('-') {
		p.pos++
		p.add(p.blockNode(column, false))
	}
	return p.end(n, mark)
}

// blockMapping takes its first key if that has been read.
func (p *parser) blockMapping(column int, key *Node) *Node {
	n, mark := p.begin(Mapping, p.lineStart+column)
	for more := true; more; more = p.continues(column) {
		if key == nil && p.atSign('?') {
			p.explicitEntry(column)
			continue
		}
		if key == nil {
			key = p.simpleKey(column)
		}
		p.pos++
		p.add(key, p.blockNode(column, true))
		key = nil
	}
	return p.end(n, mark)
}

// simpleKey stops at the key's colon.
func (p *parser) simpleKey(column int) *Node {
	start := p.pos
	if p.atSign('-') {
		panic(p.misplaced())
	}
	key := p.inlineNode(column, p.properties(nil), false)
	if p.skipBlanks(); !p.atSign(':') || p.lineStart > start {
		hint := "a key ends with a colon and a space; text that goes on from the line above needs more indentation"
		panic(suggest(p.errorf(start, "this line is no 'key: value'"), hint))
	}
	return key
}

// explicitEntry reads "? key", and ": value" if it follows.
func (p *parser) explicitEntry(column int) {
	operand := func() *Node {
		p.pos++
		if p.skipBlanks(); p.atLineEnd() {
			return p.blockNode(column, true)
		}
		return p.blockNode(column, false)
	}
	p.add(operand())
	if p.continues(column) && p.atSign(':') {
		p.add(operand())
	} else {
		p.add(p.newNode(Scalar, p.pos))
	}
}

// blockScalar reads "|" or ">", and the lines under it.
func (p *parser) blockScalar(parent int) *Node {
	n := p.newNode(Scalar, p.pos)
	folds := p.at(0) == '>'
	chomp, indent := p.blockHeader(parent)
	var text strings.Builder
	// breaks counts the line ends since the last line with text.
	breaks, started, wasIndented := -1, false, false
	for widest := 0; p.at(0) == '\n'; {
		breaks++
		p.nextLine()
		line := p.text[p.lineStart:p.pos]
		spaces := p.leadingSpaces()
		isEmpty := spaces == len(line) && isSpace(p.at(0))
		if widest = max(widest, spaces); indent == 0 && !isEmpty {
			indent = max(widest, parent+1, 1)
		}
		if isEmpty && (indent == 0 || spaces <= indent) {
			continue
		}
		if spaces < indent {
			break
		}
		p.skipToLineEnd()
		line = p.text[p.lineStart+indent : p.pos]
		isIndented := isBlank(line[0])
		if folds && started && !wasIndented && !isIndented {
			if breaks--; breaks == 0 {
				text.WriteByte(' ')
			}
		}
		text.WriteString(strings.Repeat("\n", breaks))
		text.WriteString(line)
		breaks, started, wasIndented = 0, true, isIndented
	}
	if chomp == '+' {
		text.WriteString(strings.Repeat("\n", max(breaks, 0)))
	} else if chomp == 0 && started && breaks > 0 {
		text.WriteByte('\n')
	}
	n.Value, n.Quoted = text.String(), true
	return n
}

// blockHeader stops at the end of the line. An indent of 0 is to be detected.
func (p *parser) blockHeader(parent int) (chomp byte, indent int) {
	start := p.pos
	for p.pos++; ; p.pos++ {
		switch c := p.at(0); {
		case (c == '+' || c == '-') && chomp == 0:
			chomp = c
		case c >= '1' && c <= '9' && indent == 0:
			indent = max(parent, 0) + int(c-'0')
		default:
			if p.skipBlanks(); !p.atLineEnd() {
				panic(suggest(p.errorf(start, "the text of a '%c' block starts on the next line", p.text[start]),
					"put quotes round a value that starts with this character"))
			}
			p.skipToLineEnd()
			return chomp, indent
		}
	}
}
