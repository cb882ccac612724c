package jinja

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

func (p *parser) expression() expr {
	p.nest()
	first := len(p.unknown)
	e := p.or()
	for p.peek().is("if") {
		p.grow()
		c := &conditionalExpr{offset: p.next().offset, then: e, test: p.or()}
		if p.accept("else") {
			c.otherwise = p.expression()
		}
		e, p.unknown = c, p.unknown[:first]
	}
	p.nesting--
	return e
}

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() expr) expr {
	offset := p.peek().offset
	first := item()
	if !p.peek().is(",") {
		return first
	}
	items := []expr{first}
	for height := p.height; p.accept(",") && !p.endsTuple(); {
		items = append(items, p.sibling(height, item))
	}
	return newTuple(offset, items)
}

func (p *parser) endsTuple() bool {
	t := p.peek()
	return t.kind == tokenBlockEnd || t.kind == tokenVariableEnd || t.is(")")
}

// sibling reads an item of a list, which lies beside the others and so adds
// nothing to their height.
func (p *parser) sibling(base int, item func() expr) expr {
	tallest := p.height
	p.height = base
	e := item()
	p.height = max(p.height, tallest)
	return e
}

// separated reads items with commas between them, and the closing bracket.
func (p *parser) separated(closing string, item func()) {
	base := p.height
	for !p.accept(closing) {
		p.sibling(base, func() expr { item(); return nil })
		if !p.accept(",") && !p.peek().is(closing) {
			p.unexpected("',' or '" + closing + "'")
		}
	}
}

func newTuple(offset int, items []expr) expr {
	if values, ok := constants(items); ok {
		return &constExpr{value.Tuple(values)}
	}
	return &sequenceExpr{offset: offset, items: items, isTuple: true}
}

func constants(items []expr) ([]value.Value, bool) {
	values := make([]value.Value, len(items))
	for i, item := range items {
		c, ok := item.(*constExpr)
		if !ok {
			return nil, false
		}
		values[i] = c.value
	}
	return values, true
}

func (p *parser) or() expr { return p.logical("or", p.and) }

func (p *parser) and() expr { return p.logical("and", p.not) }

func (p *parser) logical(word string, operand func() expr) expr {
	e := operand()
	for p.accept(word) {
		p.grow()
		e = &logicalExpr{word == "or", e, operand()}
	}
	return e
}

func (p *parser) not() expr {
	if p.accept("not") {
		p.grow()
		return &notExpr{p.not()}
	}
	return p.comparison()
}

func (p *parser) comparison() expr {
	first := p.sum()
	var links []comparisonLink
	for {
		t := p.peek()
		switch {
		case t.is("not") && p.peekSecond().is("in"):
			p.next()
			t.text = "not in"
		case t.is("in"), t.is("=="), t.is("!="), t.is("<"), t.is("<="), t.is(">"), t.is(">="):
		case links == nil:
			return first
		default:
			return &comparisonExpr{first, links}
		}
		p.next()
		links = append(links, comparisonLink{t.offset, t.text, p.sum()})
	}
}

func (p *parser) sum() expr { return p.binary(p.concatenation, "+", "-") }

func (p *parser) concatenation() expr {
	first := p.product()
	if !p.peek().is("~") {
		return first
	}
	c := &concatExpr{p.peek().offset, []expr{first}}
	for height := p.height; p.accept("~"); {
		c.parts = append(c.parts, p.sibling(height, p.product))
	}
	return c
}

func (p *parser) product() expr { return p.binary(p.power, "*", "/", "//", "%") }

func (p *parser) power() expr { return p.binary(p.filtered, "**") }

func (p *parser) binary(operand func() expr, operators ...string) expr {
	e := operand()
	for p.peek().kind == tokenOperator && slices.Contains(operators, p.peek().text) {
		p.grow()
		t := p.next()
		e = &binaryExpr{t.offset, t.text, e, operand()}
	}
	return e
}

func (p *parser) filtered() expr {
	e := p.unary()
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.peek().is("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) unary() expr {
	t := p.peek()
	if !t.is("-") && !t.is("+") {
		return p.postfix(p.primary())
	}
	p.next()
	p.grow()
	operand := p.unary()
	if c, ok := operand.(*constExpr); ok {
		if v, err := signed(t.text, c.value); err == nil {
			return &constExpr{v}
		}
	}
	return &signExpr{t.offset, t.text, operand}
}

func (p *parser) primary() expr {
	t := p.peek()
	if t.kind < tokenName || t.kind == tokenOperator && !strings.Contains("([{", t.text) {
		p.unexpected("an expression")
	}
	p.next()
	switch t.kind {
	case tokenName:
		if v := keywordConstant(t.text); v != nil {
			return &constExpr{v}
		}
		return p.variable(t)
	case tokenString:
		for p.peek().kind == tokenString {
			t.text += p.next().text
		}
		return &constExpr{value.String(t.text)}
	case tokenInteger:
		return &constExpr{ParseInt(t.text, 0)}
	case tokenFloat:
		f, _ := strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64) // Out of range is infinite, as in Python.
		return &constExpr{value.Float(f)}
	}
	p.grow()
	return p.bracketed(t)
}

func keywordConstant(name string) value.Value {
	switch name {
	case "true", "True":
		return value.True
	case "false", "False":
		return value.False
	case "none", "None":
		return value.None
	}
	return nil
}

func (p *parser) variable(t token) *nameExpr {
	n := &nameExpr{offset: t.offset, name: t.text, scope: p.scope}
	p.scope.read(t.text)
	p.names = append(p.names, n)
	return n
}

func (p *parser) bracketed(opener token) expr {
	switch opener.text {
	case "[":
		list := &sequenceExpr{offset: opener.offset}
		p.separated("]", func() { list.items = append(list.items, p.expression()) })
		return list
	case "{":
		dict := &dictExpr{offset: opener.offset}
		p.separated("}", func() {
			key := p.expression()
			p.expect(":")
			dict.pairs = append(dict.pairs, [2]expr{key, p.expression()})
		})
		return dict
	}
	if p.accept(")") {
		return &constExpr{value.Tuple{}}
	}
	e := p.tuple(p.expression)
	p.expect(")")
	return e
}
