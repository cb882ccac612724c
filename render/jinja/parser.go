package jinja

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pinch/internal/diag"
)

type parser struct {
	source     *diag.Source
	library    *Library
	newline    string
	maxNesting int
	tokens     []token
	at         int

	top, scope *scope
	names      []*nameExpr
	blocks     map[string]*block
	imports    []expr
	// finish holds work that needs every scope complete.
	finish []func()
	// nesting counts open blocks and brackets, and height bounds the depth of the
	// expression being read.
	nesting, height int
	// unknown holds the errors for unknown filters and tests. An if drops those
	// inside it, since they count only if they run.
	unknown []*diag.Error
	// scopedBlocks counts the blocks that see the loop round them.
	scopedBlocks int
}

func (p *parser) template() *Template {
	p.top = &scope{function: &function{}}
	p.scope = p.top
	body, _ := p.body(token{})
	if len(p.unknown) > 0 {
		panic(syntaxError{p.unknown[0]})
	}
	for _, n := range p.names {
		n.addresses, n.hidesContext = n.scope.resolve(n.name)
	}
	for _, finish := range p.finish {
		finish()
	}
	return &Template{source: p.source, body: body, slots: p.top.function.slots, blocks: p.blocks, imports: p.imports}
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) peekSecond() token { return p.tokens[min(p.at+1, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.tokens[p.at]
	if t.kind != tokenEOF {
		p.at++
	}
	return t
}

// is reports whether the token is this operator or word.
func (t token) is(text string) bool {
	return (t.kind == tokenOperator || t.kind == tokenName) && t.text == text
}

func (t token) String() string {
	switch t.kind {
	case tokenEOF:
		return "the end of the template"
	case tokenString:
		return "a string"
	}
	return "'" + t.text + "'"
}

func (p *parser) accept(text string) bool {
	if !p.peek().is(text) {
		return false
	}
	p.at++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *parser) expectKind(kind tokenKind, what string) token {
	if p.peek().kind != kind {
		p.unexpected(what)
	}
	return p.next()
}

func (p *parser) name() token { return p.expectKind(tokenName, "a name") }

func (p *parser) endTag() { p.expectKind(tokenBlockEnd, "the end of the tag") }

func (p *parser) unexpected(expected string) {
	err := p.errorAt(p.peek(), "expected %s, not %s", expected, p.peek())
	for i := min(p.at+1, len(p.tokens)-1); i > 0 && p.tokens[i-1].kind >= tokenName; i-- {
		if p.tokens[i-1].is("{") && p.tokens[i].is("{") {
			err.Hint = "inside a tag, write a variable without {{ }}"
		}
	}
	panic(syntaxError{err})
}

func (p *parser) errorAt(t token, format string, args ...any) *diag.Error {
	return diag.Errorf(p.source.At(t.offset), format, args...)
}

func (p *parser) fail(t token, format string, args ...any) {
	panic(syntaxError{p.errorAt(t, format, args...)})
}

func (p *parser) nest() {
	if p.nesting++; p.nesting > p.maxNesting {
		p.fail(p.peek(), "the template is nested more than %d levels deep (jinja_max_nesting)", p.maxNesting)
	}
}

// grow counts one more node above the expression read so far.
func (p *parser) grow() {
	if p.height++; p.height > maxOperators {
		p.fail(p.peek(), "the expression has more than %d operators in a row", maxOperators)
	}
}

func (p *parser) openScope() *scope {
	p.scope = &scope{parent: p.scope, function: p.scope.function}
	return p.scope
}

func (p *parser) openFunction() *scope {
	p.scope = &scope{parent: p.scope, function: &function{depth: p.scope.function.depth + 1}}
	return p.scope
}

func (p *parser) closeScope() { p.scope = p.scope.parent }

// readSince reports whether a name is among those read after the first few.
func (p *parser) readSince(first int, name string) bool {
	return slices.ContainsFunc(p.names[first:], func(n *nameExpr) bool { return n.name == name })
}

// blockBody reads the rest of an opening tag, and then what body reads.
func (p *parser) blockBody(opener token, ends ...string) ([]statement, token) {
	p.accept(":")
	p.endTag()
	p.nest()
	defer func() { p.nesting-- }()
	return p.body(opener, ends...)
}

// body reads statements up to and including the name of one of the tags ends.
func (p *parser) body(opener token, ends ...string) (body []statement, end token) {
	for {
		p.height = 0
		switch t := p.next(); t.kind {
		case tokenText:
			if p.newline != "\n" {
				t.text = strings.ReplaceAll(t.text, "\n", p.newline)
			}
			body = append(body, &textStmt{t.offset, t.text})
		case tokenVariableStart:
			body = append(body, newPrint(p.peek().offset, p.tuple(p.expression)))
			p.expectKind(tokenVariableEnd, "the end of the expression")
		case tokenBlockStart:
			tag := p.expectKind(tokenName, "the name of a tag")
			if slices.Contains(ends, tag.text) {
				return body, tag
			}
			s := p.statement(tag)
			if s == nil {
				p.unknownTag(tag, opener, ends)
			}
			body = append(body, s)
			p.endTag()
		default:
			if len(ends) > 0 {
				p.fail(opener, "this '%s' has no '%s'", opener.text, ends[len(ends)-1])
			}
			return body, t
		}
	}
}

func (p *parser) unknownTag(tag, opener token, ends []string) {
	known := strings.Fields("if for set with macro call filter block extends include import from do break continue autoescape print raw")
	known = slices.Concat(ends, known, slices.Sorted(maps.Keys(p.library.Tags)))
	err := p.errorAt(tag, "unknown tag '%s'", tag.text).WithHint(diag.DidYouMean(tag.text, known))
	if strings.HasPrefix(tag.text, "end") || tag.text == "else" || tag.text == "elif" {
		err.Err = fmt.Errorf("'%s' does not belong here", tag.text)
		if len(ends) > 0 {
			err.Hint = fmt.Sprintf("the open '%s' needs '%s' first", opener.text, ends[len(ends)-1])
			err = err.WithNote("which starts at", p.source.At(opener.offset))
		}
	}
	panic(syntaxError{err})
}
