package jinja

import (
	"errors"
	"fmt"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// block is a named part of a template that one which extends it may replace.
type block struct {
	offset           int
	name             string
	source           *diag.Source
	scoped, required bool
	function         *function
	superSlot        int
	body             []statement
	locals           []*nameExpr
}

func (p *parser) blockTag(tag token) statement {
	name := p.name()
	b := &block{offset: name.offset, name: name.text, source: p.source, function: &function{}}
	b.scoped = p.accept("scoped")
	b.required = p.accept("required")
	if p.blocks[b.name] != nil {
		p.fail(name, "the block '%s' is defined twice", b.name)
	}
	if p.blocks == nil {
		p.blocks = map[string]*block{}
	}
	p.blocks[b.name] = b
	outer := p.scope
	if b.scoped {
		p.scopedBlocks++
		p.finish = append(p.finish, func() { b.locals = outer.locals(p.top) })
	}
	p.scope = &scope{function: b.function}
	b.superSlot = p.scope.store("super")
	b.body, _ = p.blockBody(tag, "endblock")
	p.scope = outer
	p.accept(b.name)
	if b.required && slices.ContainsFunc(b.body, isNotBlank) {
		p.fail(name, "a required block can hold only comments and whitespace")
	}
	return b
}

func isNotBlank(s statement) bool {
	text, ok := s.(*textStmt)
	return !ok || !all(text.text, isSpace)
}

func (p *parser) extendsTag(tag token) statement {
	if p.scope != p.top {
		p.fail(tag, "'extends' must be at the top level of a template")
	}
	return &extendsStmt{p.reference()}
}

type extendsStmt struct{ *reference }

func (s *extendsStmt) exec(f *frame) error {
	name, err := s.name.eval(f)
	if err != nil {
		return err
	}
	if f.context.extended != nil {
		return f.place(s.offset, errors.New("a template can extend only one other"))
	}
	t, err := f.load(name)
	if err != nil {
		return s.via(f, "extended by", err)
	}
	f.context.extended, f.out.muted = t.Template, true
	return nil
}

// runTemplate runs a template, and then the one that it extends.
func (s *State) runTemplate(t *Template, context *templateContext) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.leave()
	for name, b := range t.blocks {
		if context.blocks == nil {
			context.blocks = map[string][]*block{}
		}
		context.blocks[name] = append(context.blocks[name], b)
	}
	f := &frame{State: s, source: t.source, context: context, slots: make([]value.Value, t.slots)}
	muted := s.out.muted
	s.out.muted, context.extended = false, nil
	err := f.run(t.body)
	if err == nil && context.extended != nil {
		err = f.place(0, s.runTemplate(context.extended, context))
	}
	s.out.muted = muted
	return err
}

func (b *block) exec(f *frame) error {
	if f.out.muted {
		return nil
	}
	context := f.context
	if b.required && len(context.blocks[b.name]) < 2 {
		return f.place(b.offset, fmt.Errorf("no template fills the required block '%s'", b.name))
	}
	if b.scoped {
		context = &templateContext{given: f.snapshot(b.locals), blocks: context.blocks}
	}
	return f.place(b.offset, (&blockReference{context, context.blocks[b.name]}).run(f.State))
}

// blockReference is "super" or "self.name": a block and those that it replaces.
type blockReference struct {
	context *templateContext
	stack   []*block
}

func (*blockReference) TypeName() string { return "BlockReference" }

func (r *blockReference) run(s *State) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.leave()
	b := r.stack[0]
	f := &frame{State: s, source: b.source, context: r.context, slots: make([]value.Value, b.function.slots)}
	if f.slots[b.superSlot], _ = r.Attr("super"); f.slots[b.superSlot] == nil {
		f.slots[b.superSlot] = f.undefined(b.offset, "there is no parent block named '"+b.name+"'")
	}
	return f.run(b.body)
}

func (r *blockReference) Attr(name string) (v value.Value, _ error) {
	if name == "super" && len(r.stack) > 1 {
		v = &blockReference{r.context, r.stack[1:]}
	}
	return v, nil
}

func (r *blockReference) callFrom(f *frame, _ call.Args) (value.Value, error) {
	return f.capture(func() error { return r.run(f.State) })
}

// templateSelf is the variable "self".
type templateSelf struct{ frame *frame }

func (*templateSelf) TypeName() string { return "TemplateReference" }

func (t *templateSelf) Attr(name string) (v value.Value, _ error) {
	if stack := t.frame.context.blocks[name]; stack != nil {
		v = &blockReference{t.frame.context, stack}
	}
	return v, nil
}
