package syntax

import (
	"cmp"
	"strings"
)

const quoteHint = "put quotes round a value that starts with this character"

// inlineNode reads an alias, a bracketed collection or a scalar.
func (p *parser) inlineNode(indent int, properties *Properties, inFlow bool) *Node {
	var n *Node
	switch c := p.at(0); {
	case c >= 'a' && c <= 'z':
		n = p.plainScalar(indent, inFlow)
	case c == '*':
		n = p.alias()
	case c == '[' || c == '{':
		n = p.flowCollection()
	case c == '"' || c == '\'':
		n = p.quotedScalar()
	case properties != nil && (p.atSign(':') || inFlow && strings.IndexByte(",]}:", c) >= 0):
		n = p.newNode(Scalar, p.pos)
	case strings.IndexByte(",]}#|>%@`\n\x00", c) >= 0, p.atSign('-'), p.atSign('?'), p.atSign(':'), inFlow && (c == '?' || c == ':'):
		panic(suggest(p.errorf(p.pos, "a value cannot start with %q here", c), quoteHint))
	default:
		n = p.plainScalar(indent, inFlow)
	}
	return p.attach(n, properties)
}

// properties reads any anchor and tag, in addition to those that it is given.
func (p *parser) properties(have *Properties) *Properties {
	for p.at(0) == '&' || p.at(0) == '!' {
		if p.at(0) == '&' {
			have = p.join(have, &Properties{Anchor: p.name()})
		} else {
			have = p.join(have, &Properties{tag: p.tag()})
		}
		p.skipBlanks()
	}
	return have
}

func (p *parser) join(a, b *Properties) *Properties {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if a.Anchor != "" && b.Anchor != "" || a.tag != "" && b.tag != "" || a.Target != nil || b.Target != nil {
		panic(p.errorf(p.pos, "a value can have one anchor and one tag, and an alias neither"))
	}
	return &Properties{Anchor: a.Anchor + b.Anchor, tag: a.tag + b.tag}
}

// attach makes an anchor known only once its node is whole, so no data holds itself.
func (p *parser) attach(n *Node, properties *Properties) *Node {
	if properties == nil {
		return n
	}
	if n.Properties = p.join(n.Properties, properties); n.Anchor != "" {
		if p.anchors == nil {
			p.anchors = map[string]*Node{}
		}
		p.anchors[n.Anchor] = n
	}
	return n
}

// name reads the name after "&" or "*".
func (p *parser) name() string {
	start := p.pos
	for p.pos++; isNameByte(p.at(0)); {
		p.pos++
	}
	if p.pos == start+1 || !isSpace(p.at(0)) && strings.IndexByte("?:,]}%@`", p.at(0)) < 0 {
		panic(suggest(p.errorf(start, "'%c' must be followed by a name of letters and digits", p.text[start]), quoteHint))
	}
	return p.text[start+1 : p.pos]
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-'
}

func (p *parser) alias() *Node {
	n := p.newNode(Alias, p.pos)
	n.Value = p.name()
	if n.Properties = (&Properties{Target: p.anchors[n.Value]}); n.Target == nil {
		// The name is left to the excerpt, since it may be the start of a password, which no mask would find.
		panic(suggest(p.errorf(int(n.Offset), "no anchor of its name ends before this alias"), quoteHint))
	}
	return n
}

func (p *parser) tag() string {
	start := p.pos
	for verbatim := p.at(1) == '<'; !isSpace(p.at(0)) && (verbatim || p.at(0) != ','); {
		p.pos++
	}
	tag := p.text[start:p.pos]
	if name, ok := strings.CutPrefix(tag, "!<tag:yaml.org,2002:"); ok {
		return "!!" + strings.TrimSuffix(name, ">")
	}
	return tag
}

func (p *parser) flowCollection() *Node {
	start := p.pos
	kind, closing := Sequence, byte(']')
	if p.at(0) == '{' {
		kind, closing = Mapping, '}'
	}
	n, mark := p.begin(kind, start)
	for p.pos++; p.flowToken(start) != closing; {
		p.flowEntry(kind, start)
		switch p.flowToken(start) {
		case ',':
			p.pos++
		case closing:
		default:
			panic(suggest(p.errorf(p.pos, "expected ',' or '%c'", closing), "put quotes round a value that starts with a bracket").
				WithNote("in the brackets that open at", p.source.At(start)))
		}
	}
	p.pos++
	return p.end(n, mark)
}

// flowToken returns the first byte of the next token within the brackets that open at start.
func (p *parser) flowToken(start int) byte {
	if p.skipSpace(true); p.atDocumentEnd() {
		panic(p.errorf(start, "this '%c' is never closed", p.text[start]))
	}
	return p.at(0)
}

// flowEntry reads "value" or "key: value". In a list, the latter is a mapping of one.
func (p *parser) flowEntry(within Kind, start int) {
	offset, isPair := p.pos, p.at(0) == '?'
	if isPair {
		p.pos++
	}
	key := p.flowNode(start, isPair)
	var v *Node
	if p.flowToken(start) == ':' {
		p.pos++
		v, isPair = p.flowNode(start, true), true
	} else if isPair || within == Mapping {
		v = p.newNode(Scalar, p.pos)
	}
	switch {
	case within == Mapping:
		p.add(key, v)
	case isPair:
		pair, mark := p.begin(Mapping, offset)
		p.add(key, v)
		p.add(p.end(pair, mark))
	default:
		p.add(key)
	}
}

func (p *parser) flowNode(start int, mayBeEmpty bool) *Node {
	var properties *Properties
	for c := p.flowToken(start); c == '&' || c == '!'; c = p.flowToken(start) {
		properties = p.properties(properties)
	}
	if mayBeEmpty && strings.IndexByte(",]}:", p.at(0)) >= 0 {
		return p.attach(p.newNode(Scalar, p.pos), properties)
	}
	return p.inlineNode(-1, properties, true)
}
