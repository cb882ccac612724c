package jinja

import (
	"strings"

	"pinch/internal/value"
)

// expr is a part of an expression. Its errors have a place.
type expr interface {
	eval(f *frame) (value.Value, error)
}

func (f *frame) truth(e expr) (bool, error) {
	v, err := e.eval(f)
	if err != nil {
		return false, err
	}
	return Truth(v)
}

type constExpr struct{ value value.Value }

func (e *constExpr) eval(*frame) (value.Value, error) { return e.value, nil }

type nameExpr struct {
	offset       int
	name         string
	scope        *scope
	addresses    []address
	hidesContext bool
}

func (e *nameExpr) local(f *frame) value.Value {
	for _, a := range e.addresses {
		holder := f
		for range a.up {
			holder = holder.parent
		}
		if v := holder.slots[a.slot]; v != nil {
			return v
		}
	}
	return nil
}

func (e *nameExpr) eval(f *frame) (value.Value, error) {
	if len(e.addresses) > 0 && e.addresses[0].up == 0 {
		if v := f.slots[e.addresses[0].slot]; v != nil {
			return v, nil
		}
	}
	v := e.local(f)
	if v == nil && !e.hidesContext {
		v = f.lookup(e.name)
	}
	if v == nil {
		return &Undefined{pos: f.at(e.offset), lenient: f.AllowUndefined, variable: e, frame: f}, nil
	}
	return v, nil
}

type sequenceExpr struct {
	offset  int
	items   []expr
	isTuple bool
}

func (e *sequenceExpr) eval(f *frame) (value.Value, error) {
	items := make([]value.Value, len(e.items))
	for i, item := range e.items {
		v, err := item.eval(f)
		if err != nil {
			return nil, err
		}
		items[i] = f.storable(v)
	}
	if e.isTuple {
		return value.Tuple(items), nil
	}
	return value.NewList(items...), nil
}

// storable keeps Markup out of containers, where the rest of pinch would meet
// it, unless escaping is on and the mark matters.
func (f *frame) storable(v value.Value) value.Value {
	if f.autoescape {
		return v
	}
	return unmarked(v)
}

type dictExpr struct {
	offset int
	pairs  [][2]expr
}

func (e *dictExpr) eval(f *frame) (value.Value, error) {
	dict := value.NewDictSized(len(e.pairs))
	for _, pair := range e.pairs {
		key, err := pair[0].eval(f)
		if err != nil {
			return nil, err
		}
		v, err := pair[1].eval(f)
		if err != nil {
			return nil, err
		}
		if key, err = AsKey(key); err != nil {
			return nil, f.place(e.offset, err)
		}
		dict.Put(key, f.storable(v))
	}
	return dict, nil
}

type conditionalExpr struct {
	offset                int
	test, then, otherwise expr
}

func (e *conditionalExpr) eval(f *frame) (value.Value, error) {
	holds, err := f.truth(e.test)
	switch {
	case err != nil:
		return nil, err
	case holds:
		return e.then.eval(f)
	case e.otherwise != nil:
		return e.otherwise.eval(f)
	}
	return &Undefined{pos: f.at(e.offset), lenient: true, reason: "this 'if' is false and has no 'else'"}, nil
}

type logicalExpr struct {
	isOr        bool
	left, right expr
}

func (e *logicalExpr) eval(f *frame) (value.Value, error) {
	left, err := e.left.eval(f)
	if err != nil {
		return nil, err
	}
	if holds, err := Truth(left); err != nil || holds == e.isOr {
		return left, err
	}
	return e.right.eval(f)
}

type notExpr struct{ operand expr }

func (e *notExpr) eval(f *frame) (value.Value, error) {
	holds, err := f.truth(e.operand)
	return value.Bool(!holds), err
}

type signExpr struct {
	offset  int
	sign    string
	operand expr
}

func (e *signExpr) eval(f *frame) (value.Value, error) {
	v, err := e.operand.eval(f)
	if err == nil {
		v, err = signed(e.sign, v)
	}
	return v, f.place(e.offset, err)
}

type binaryExpr struct {
	offset      int
	operator    string
	left, right expr
}

func (e *binaryExpr) eval(f *frame) (value.Value, error) {
	left, err := e.left.eval(f)
	if err != nil {
		return nil, err
	}
	right, err := e.right.eval(f)
	if err != nil {
		return nil, err
	}
	result, err := Binary(e.operator, left, right)
	return result, f.place(e.offset, err)
}

type concatExpr struct {
	offset int
	parts  []expr
}

func (e *concatExpr) eval(f *frame) (value.Value, error) {
	parts := make([]value.Value, 0, 8)
	for _, part := range e.parts {
		v, err := part.eval(f)
		if err != nil {
			return nil, err
		}
		parts = append(parts, v)
	}
	joined, err := join(parts, value.String(""), f.autoescape)
	return joined, f.place(e.offset, err)
}

// join puts separator between the texts of parts. With autoescape, one that is
// Markup makes the whole so.
func join(parts []value.Value, separator value.Value, autoescape bool) (value.Value, error) {
	marked := autoescape && isMarkup(separator)
	for _, part := range parts {
		marked = marked || autoescape && isMarkup(part)
	}
	textOf := Text
	if marked {
		textOf = escapedText
	}
	between, err := textOf(separator)
	if err != nil {
		return nil, err
	}
	texts, size := make([]string, 0, 8), 0
	for _, part := range parts {
		text, err := textOf(part)
		if size += len(text) + len(between); err == nil {
			err = checkText(size, 1)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	if marked {
		return Markup(strings.Join(texts, between)), nil
	}
	return value.String(strings.Join(texts, between)), nil
}

type comparisonExpr struct {
	first expr
	links []comparisonLink
}

type comparisonLink struct {
	offset   int
	operator string
	operand  expr
}

func (e *comparisonExpr) eval(f *frame) (value.Value, error) {
	left, err := e.first.eval(f)
	if err != nil {
		return nil, err
	}
	for _, link := range e.links {
		right, err := link.operand.eval(f)
		if err != nil {
			return nil, err
		}
		if holds, err := compare(link.operator, left, right); !holds || err != nil {
			return value.False, f.place(link.offset, err)
		}
		left = right
	}
	return value.True, nil
}

type captureExpr struct{ body *scopeStmt }

func (e *captureExpr) eval(f *frame) (value.Value, error) {
	return f.capture(func() error { return e.body.exec(f) })
}
