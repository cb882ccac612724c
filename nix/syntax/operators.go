package syntax

import "strconv"

// How tightly each operator binds.
const (
	levelImplies = iota + 1
	levelOr
	levelAnd
	levelEquality
	levelOrder
	levelUpdate
	levelNot
	levelSum
	levelProduct
	levelConcat
	levelHas
	levelNegation
)

func levelOf(token Token) int {
	switch token {
	case Implies:
		return levelImplies
	case Or:
		return levelOr
	case And:
		return levelAnd
	case Equal, NotEqual:
		return levelEquality
	case Less, LessOrEqual, Greater, GreaterOrEqual:
		return levelOrder
	case Update:
		return levelUpdate
	case Add, Subtract:
		return levelSum
	case Multiply, Divide:
		return levelProduct
	case Concat:
		return levelConcat
	case tokenQuestion:
		return levelHas
	}
	return 0
}

// operation reads operators that bind more tightly than above.
func (p *parser) operation(above int) Expr {
	left := p.prefixed()
	for {
		op, at, level := p.token, p.here(), levelOf(p.token)
		if level <= above {
			return left
		}
		p.next()
		switch level {
		case levelHas:
			left = &Has{at, left, p.keys()}
		case levelImplies, levelUpdate, levelConcat:
			left = &Binary{at, op, left, p.operand(level - 1)}
		default:
			left = &Binary{at, op, left, p.operand(level)}
		}
		if (level == levelEquality || level == levelOrder) && levelOf(p.token) == level {
			fail(p.here(), "syntax error: comparisons cannot be chained without parentheses")
		}
	}
}

func (p *parser) operand(above int) Expr {
	p.descend()
	e := p.operation(above)
	p.depth--
	return e
}

func (p *parser) prefixed() Expr {
	at := p.here()
	switch {
	case p.accept(tokenNot):
		return &Not{at, p.operand(levelNot)}
	case p.accept(Subtract):
		return &Binary{at, Subtract, &Int{at, 0}, p.operand(levelNegation)}
	}
	function := p.selection()
	var args []Expr
	for p.startsAtom() {
		args = append(args, p.selection())
	}
	if args == nil {
		return function
	}
	return &Call{at, function, args}
}

func (p *parser) startsAtom() bool {
	switch p.token {
	case tokenName, tokenInt, tokenFloat, tokenURL, tokenSearchPath, tokenPath, tokenQuote, tokenIndentedQuote,
		tokenOpenParen, tokenOpenBracket, tokenOpenBrace, tokenRec:
		return true
	}
	return p.token == tokenLet && p.ahead().token == tokenOpenBrace
}

func (p *parser) selection() Expr {
	at := p.here()
	atom := p.atom()
	if or := p.here(); p.accept(tokenOrKeyword) { // Old code passes a function named "or".
		return &Call{at, atom, []Expr{&Var{or, "or"}}}
	}
	if !p.accept(tokenDot) {
		return atom
	}
	selected := &Select{At: at, From: atom, Keys: p.keys()}
	if p.accept(tokenOrKeyword) {
		p.descend()
		selected.Default = p.selection()
		p.depth--
	}
	return selected
}

func (p *parser) atom() Expr {
	at := p.here()
	switch p.token {
	case tokenQuote:
		return p.quoted()
	case tokenIndentedQuote:
		return p.indented()
	case tokenPath:
		return p.path()
	case tokenOpenParen:
		p.next()
		inner := p.expression()
		p.expect(tokenCloseParen, "')'")
		return inner
	case tokenOpenBracket:
		return p.list()
	case tokenOpenBrace, tokenRec:
		return p.set(at, p.accept(tokenRec))
	case tokenLet:
		p.next()
		return &Select{At: at, From: p.set(at, true), Keys: []Key{{At: at, Name: "body"}}}
	}
	literal := p.literal()
	p.next()
	return literal
}

func (p *parser) literal() Expr {
	at, word := p.here(), p.word()
	switch p.token {
	case tokenName:
		return &Var{at, word}
	case tokenInt:
		n, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			fail(at, "the integer %s does not fit in 64 bits", word)
		}
		return &Int{at, n}
	case tokenFloat:
		f, err := strconv.ParseFloat(word, 64)
		if err != nil {
			fail(at, "the float %s is out of range", word)
		}
		return &Float{at, f}
	case tokenSearchPath:
		return &Call{at, &Var{at, "__findFile"}, []Expr{&Var{at, "__nixPath"}, &String{at, word[1 : len(word)-1]}}}
	}
	p.require(tokenURL, "an expression")
	return &String{at, word}
}

func (p *parser) list() Expr {
	list := &List{At: p.here()}
	p.next()
	p.descend()
	for p.startsAtom() {
		list.Items = append(list.Items, p.selection())
	}
	p.depth--
	p.expect(tokenCloseBracket, "']'")
	return list
}
