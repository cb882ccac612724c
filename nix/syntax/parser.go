package syntax

import "strings"

// MaxDepth is how deep expressions may nest.
const MaxDepth = 10_000

type parser struct {
	scanner
	depth int
}

// Parse returns the tree of a source, or an *Error.
func Parse(text string) (tree Expr, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			fault, ok := thrown.(*Error)
			if !ok {
				panic(thrown)
			}
			tree, err = nil, fault
		}
	}()
	if i := strings.IndexByte(text, 0); i >= 0 {
		fail(At(i), "Nix source cannot hold a null byte")
	}
	p := &parser{scanner: scanner{text: text}}
	p.next()
	tree = p.expression()
	p.require(tokenEnd, "the end of the file")
	return tree, nil
}

func (p *parser) unexpected(wanted string) {
	switch p.token {
	case tokenEnd:
		fail(At(len(strings.TrimRight(p.text, " \t\r\n"))), "syntax error: unexpected end of file, expecting %s", wanted)
	case tokenPipe:
		fail(p.here(), "the operator '%s' is an experimental feature of Nix, which pinch does not have", p.word())
	case tokenPath:
		fail(p.here(), "syntax error: unexpected path, expecting %s", wanted)
	}
	fail(p.here(), "syntax error: unexpected '%s', expecting %s", p.word(), wanted)
}

func (p *parser) require(token Token, spelled string) {
	if p.token != token {
		p.unexpected(spelled)
	}
}

func (p *parser) expect(token Token, spelled string) {
	p.require(token, spelled)
	p.next()
}

func (p *parser) accept(token Token) bool {
	found := p.token == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth {
		fail(p.here(), "expressions are nested more than %d levels deep", MaxDepth)
	}
}

func (p *parser) expression() Expr {
	p.descend()
	e := p.form()
	p.depth--
	return e
}

// form reads what cannot be an operand without parentheses.
func (p *parser) form() Expr {
	at := p.here()
	switch p.token {
	case tokenName:
		if after := p.ahead().token; after == tokenColon || after == tokenAt {
			return p.lambda()
		}
	case tokenOpenBrace:
		if p.startsPattern() {
			return p.lambda()
		}
	case tokenAssert:
		p.next()
		start := p.start
		condition := p.expression()
		text := p.text[start:p.start]
		p.expect(tokenSemicolon, "';'")
		return &Assert{at, condition, p.expression(), text}
	case tokenWith:
		p.next()
		set := p.expression()
		p.expect(tokenSemicolon, "';'")
		return &With{at, set, p.expression()}
	case tokenLet:
		if p.ahead().token != tokenOpenBrace {
			return p.let()
		}
	case tokenIf:
		p.next()
		condition := p.expression()
		p.expect(tokenThen, "'then'")
		then := p.expression()
		p.expect(tokenElse, "'else'")
		return &If{at, condition, then, p.expression()}
	}
	return p.operation(0)
}

func (p *parser) let() Expr {
	set := &Set{At: p.here(), Rec: true}
	p.next()
	p.bindings(set, tokenIn, "'in'")
	if len(set.Dynamic) > 0 {
		fail(set.Dynamic[0].At, "dynamic attributes are not allowed in let")
	}
	return &Let{set.At, set, p.expression()}
}

// startsPattern tells "{ a, b }:" from "{ a = b; }".
func (p *parser) startsPattern() bool {
	switch first := p.ahead(); first.token {
	case tokenCloseBrace:
		second := first.ahead().token
		return second == tokenColon || second == tokenAt
	case tokenName:
		second := first.ahead().token
		return second == tokenComma || second == tokenQuestion || second == tokenCloseBrace
	default:
		return first.token == tokenEllipsis
	}
}

func (p *parser) name() string {
	name := p.word()
	p.expect(tokenName, "a name")
	return name
}

func (p *parser) lambda() Expr {
	lambda := &Lambda{At: p.here()}
	if p.token == tokenName {
		if lambda.Param = p.name(); p.accept(tokenAt) {
			lambda.Pattern = p.pattern()
		}
	} else if lambda.Pattern = p.pattern(); p.accept(tokenAt) {
		lambda.Param = p.name()
	}
	if lambda.Pattern != nil {
		seen := map[string]bool{lambda.Param: true}
		for _, formal := range lambda.Pattern.Formals {
			if seen[formal.Name] {
				fail(formal.At, "duplicate formal function argument '%s'", formal.Name)
			}
			seen[formal.Name] = true
		}
	}
	p.expect(tokenColon, "':'")
	lambda.Body = p.expression()
	return lambda
}

func (p *parser) pattern() *Pattern {
	pattern := &Pattern{}
	p.expect(tokenOpenBrace, "'{'")
	for p.token != tokenCloseBrace {
		if pattern.Ellipsis = p.accept(tokenEllipsis); pattern.Ellipsis {
			break
		}
		formal := &Binding{Key: Key{At: p.here()}}
		if formal.Name = p.name(); p.accept(tokenQuestion) {
			formal.Value = p.expression()
		}
		if pattern.Formals = append(pattern.Formals, formal); !p.accept(tokenComma) {
			break
		}
	}
	p.expect(tokenCloseBrace, "'}'")
	return pattern
}
