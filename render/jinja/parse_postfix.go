package jinja

import (
	"pinch/internal/call"
	"pinch/internal/value"
)

func (p *parser) postfix(e expr) expr {
	for {
		switch t := p.peek(); {
		case p.accept("."):
			p.grow()
			if p.peek().kind == tokenInteger {
				e = &itemExpr{t.offset, e, p.primary()}
			} else {
				name := p.name()
				e = &attrExpr{name.offset, e, name.text, p.library.methods.dict()[name.text] != nil}
			}
		case p.accept("["):
			p.grow()
			e = p.subscript(t, e)
		case t.is("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) subscript(bracket token, owner expr) expr {
	var bounds [3]expr
	if p.accept("]") {
		return &itemExpr{bracket.offset, owner, &constExpr{value.Tuple{}}}
	}
	if !p.peek().is(":") {
		if bounds[0] = p.tuple(p.expression); !p.peek().is(":") {
			p.expect("]")
			return &itemExpr{bracket.offset, owner, bounds[0]}
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.peek().is(":") && !p.peek().is("]") {
			bounds[i] = p.expression()
		}
	}
	p.expect("]")
	return &sliceExpr{bracket.offset, owner, bounds}
}

func (p *parser) call(callee expr) *callExpr {
	p.grow()
	c := &callExpr{offset: p.peek().offset, callee: callee}
	switch callee := callee.(type) {
	case *nameExpr:
		c.offset = callee.offset
	case *attrExpr:
		c.offset = callee.offset
	case *itemExpr:
		c.offset = callee.offset
	}
	c.arguments = p.arguments()
	return c
}

func (p *parser) arguments() (a arguments) {
	p.expect("(")
	p.separated(")", func() {
		switch t := p.peek(); {
		case a.moreKeywords != nil:
			p.fail(t, "no argument can follow **")
		case p.accept("**"):
			a.moreKeywords = p.expression()
		case a.morePositional == nil && p.accept("*"):
			a.morePositional = p.expression()
		case t.kind == tokenName && p.peekSecond().is("="):
			for _, earlier := range a.keywords {
				if value.Str(earlier.name) == t.text {
					p.fail(t, "the argument '%s' is given twice", t.text)
				}
			}
			p.at += 2
			a.keywords = append(a.keywords, keyword{value.String(t.text), p.expression()})
		case a.morePositional != nil || a.keywords != nil:
			p.fail(t, "an argument without a name cannot follow a named one or *")
		default:
			a.positional = append(a.positional, p.expression())
		}
	})
	return a
}

// filter reads what follows a bar.
func (p *parser) filter(subject expr) *filterExpr {
	f := p.filterName(subject, "filter", p.library.Filters)
	if p.peek().is("(") {
		f.arguments = p.arguments()
	}
	f.bindConstants()
	return f
}

// test reads what follows "is".
func (p *parser) test(subject expr) expr {
	negated := p.accept("not")
	f := p.filterName(subject, "test", p.library.Tests)
	switch t := p.peek(); {
	case t.is("("):
		f.arguments = p.arguments()
	case t.is("is"):
		p.fail(t, "tests cannot be chained with 'is'")
	case t.is("else"), t.is("or"), t.is("and"):
	case t.is("["), t.is("{"), t.kind >= tokenName && t.kind != tokenOperator:
		f.arguments.positional = []expr{p.postfix(p.primary())}
	}
	f.bindConstants()
	if negated {
		return &notExpr{f}
	}
	return f
}

func (p *parser) filterName(subject expr, kind string, table Table) *filterExpr {
	p.grow()
	name := p.name()
	for p.accept(".") {
		name.text += "." + p.name().text
	}
	f := &filterExpr{offset: name.offset, subject: subject, filter: table[name.text]}
	if f.filter == nil {
		err := table.unknown(kind, name.text)
		err.Pos = p.source.At(name.offset)
		p.unknown = append(p.unknown, err)
		f.filter = &Filter{bind: func(call.Args) (any, error) { return nil, err }}
	}
	return f
}

// bindConstants binds arguments that are the same in every render. A failure
// is left for the render to meet again, as the filter may never run.
func (e *filterExpr) bindConstants() {
	positional, constant := constants(e.arguments.positional)
	if !constant || e.arguments.morePositional != nil || e.arguments.moreKeywords != nil {
		return
	}
	args := call.Args{Positional: positional}
	for _, k := range e.arguments.keywords {
		c, constant := k.value.(*constExpr)
		if !constant {
			return
		}
		if args.Keywords == nil {
			args.Keywords = value.NewDict()
		}
		args.Keywords.Put(k.name, c.value)
	}
	if bound, err := e.filter.bind(args); err == nil {
		e.bound = bound
	}
}
