package jinja

import (
	"fmt"

	"pinch/internal/value"
)

// statement is text, a {{ }} or a tag. Its errors have a place.
type statement interface {
	exec(f *frame) error
}

type textStmt struct {
	offset int
	text   string
}

func (s *textStmt) exec(f *frame) error { return f.write(s.offset, s.text, true) }

type printStmt struct {
	offset int
	value  expr
}

func (s *printStmt) exec(f *frame) error {
	if f.out.muted {
		return nil
	}
	v, err := s.value.eval(f)
	if err != nil {
		return err
	}
	return s.print(f, v)
}

func (s *printStmt) print(f *frame, v value.Value) error {
	text, err := f.printed(v)
	if err != nil {
		return f.place(s.offset, err)
	}
	if f.autoescape && !isMarkup(v) {
		text = escapeHTML(text)
	}
	return f.write(s.offset, text, false)
}

func newPrint(offset int, e expr) statement {
	if last, ok := e.(*filterExpr); ok && last.filter.shortcut != nil && last.arguments.isEmpty() {
		return &shortcutStmt{printStmt{offset, e}, last}
	}
	return &printStmt{offset, e}
}

// shortcutStmt prints an expression whose last filter has a shortcut.
type shortcutStmt struct {
	printStmt

	last *filterExpr
}

func (s *shortcutStmt) exec(f *frame) error {
	out := f.out
	if out.muted || out.tracked || f.autoescape {
		return s.printStmt.exec(f)
	}
	v, err := s.last.subject.eval(f)
	if err != nil {
		return err
	}
	if text, ok := v.(value.String); ok && len(out.text)+len(text) < f.maxOutput {
		if longer := s.last.filter.shortcut(out.text, string(text)); longer != nil {
			out.text = longer
			return nil
		}
	}
	if v, err = s.last.applyTo(f, v); err != nil {
		return err
	}
	return s.print(f, v)
}

func (f *frame) printed(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.String:
		return string(v), nil
	case *value.Dict, *value.List, value.Tuple:
		if f.Print != nil {
			if err := CheckPrintable(v); err != nil {
				return "", err
			}
			return f.Print(v)
		}
	}
	return Text(v)
}

type doStmt struct{ value expr }

func (s *doStmt) exec(f *frame) error {
	_, err := s.value.eval(f)
	return err
}

type ifStmt struct {
	branches  []branch
	otherwise []statement
}

type branch struct {
	test expr
	body []statement
}

func (s *ifStmt) exec(f *frame) error {
	for _, b := range s.branches {
		if holds, err := f.truth(b.test); err != nil {
			return err
		} else if holds {
			return f.run(b.body)
		}
	}
	return f.run(s.otherwise)
}

type scopeStmt struct {
	scope *scope
	body  []statement
}

func (s *scopeStmt) exec(f *frame) error {
	f.reset(s.scope)
	return f.run(s.body)
}

func (f *frame) reset(s *scope) {
	for _, slot := range s.owned {
		f.slots[slot] = nil
	}
}

type autoescapeStmt struct {
	enabled expr
	body    *scopeStmt
}

func (s *autoescapeStmt) exec(f *frame) error {
	enabled, err := f.truth(s.enabled)
	if err != nil {
		return err
	}
	before := f.autoescape
	f.autoescape = enabled
	err = s.body.exec(f)
	f.autoescape = before
	return err
}

type setStmt struct {
	target *target
	value  expr
}

func (s *setStmt) exec(f *frame) error {
	v, err := s.value.eval(f)
	if err != nil {
		return err
	}
	return s.target.assign(f, v)
}

// target is a variable, a namespace's attribute, or a tuple of targets.
type target struct {
	offset int
	name   string
	slot   int
	// A topLevel variable is also in the context. Importers see it unless it is
	// itself imported.
	topLevel, imported bool
	owner              *nameExpr
	parts              []*target
}

func (t *target) clone() *target {
	clone := &target{offset: t.offset, name: t.name}
	for _, part := range t.parts {
		clone.parts = append(clone.parts, part.clone())
	}
	return clone
}

func (t *target) assign(f *frame, v value.Value) error {
	switch {
	case t.parts != nil:
		return f.place(t.offset, t.unpack(f, v))
	case t.owner != nil:
		return f.place(t.offset, t.setAttribute(f, v))
	case t.topLevel:
		f.context.set(t.name, v, !t.imported)
	}
	f.slots[t.slot] = v
	return nil
}

func (t *target) unpack(f *frame, v value.Value) error {
	items, err := Items(v)
	if err != nil {
		return err
	}
	if len(items) != len(t.parts) {
		return fmt.Errorf("cannot unpack a %s of length %d into %d variables", v.TypeName(), len(items), len(t.parts))
	}
	for i, part := range t.parts {
		if err := part.assign(f, items[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) setAttribute(f *frame, v value.Value) error {
	owner, err := t.owner.eval(f)
	if err != nil {
		return err
	}
	ns, ok := owner.(*namespace)
	if !ok {
		return wrongType("a namespace() to set an attribute of", owner)
	}
	ns.attributes.Set(t.name, v)
	return nil
}
