package eval

import (
	"strconv"
	"strings"

	"pinch/nix/syntax"
)

// Coercion says which values become strings, and how.
type Coercion uint8

const (
	// KeepPaths takes strings, paths as they are, and sets with __toString or outPath.
	KeepPaths Coercion = 0
	// CopyPaths copies a path to the store, and gives the path there.
	CopyPaths Coercion = 1
	// Loosely also takes null, Booleans, numbers and lists.
	Loosely Coercion = 2
)

// Coerce forces v and makes a string of it.
func (ev *Evaluator) Coerce(v Value, how Coercion) *String { return ev.coerce(ev.Force(v), how, 0) }

func (ev *Evaluator) coerce(v Value, how Coercion, at Pos) *String {
	if s, ok := v.(*String); ok {
		return s
	}
	ev.Enter(at)
	s := ev.coerceOther(v, how)
	if s == nil {
		err := ev.Errorf("cannot coerce %s to a string: %s", Describe(v), ev.Preview(v))
		if _, isNumber := asFloat(v); isNumber {
			err.Hint = "use toString"
		}
		panic(err)
	}
	ev.Leave()
	return s
}

func (ev *Evaluator) coerceOther(v Value, how Coercion) *String {
	switch v := v.(type) {
	case Path:
		if how&CopyPaths != 0 {
			return ev.copyToStore(v)
		}
		return NewString(string(v))
	case *Attrs:
		if method := v.Get(SymToString); method != nil {
			return ev.Coerce(ev.Call(method, v), how)
		}
		if path := v.Get(SymOutPath); path != nil {
			return ev.Coerce(path, how)
		}
	}
	if how&Loosely == 0 {
		return nil
	}
	switch v := v.(type) {
	case NullType:
		return NewString("")
	case Bool:
		if v {
			return NewString("1")
		}
		return NewString("")
	case Int:
		return NewString(strconv.FormatInt(int64(v), 10))
	case Float:
		return NewString(FormatFloat(v, 'f'))
	case *List:
		return ev.coerceList(v.Items, how)
	}
	return nil
}

func (ev *Evaluator) coerceList(items []Value, how Coercion) *String {
	parts, space := make([]*String, 0, 2*len(items)), NewString(" ")
	for i, item := range items {
		parts = append(parts, ev.Coerce(item, how))
		// Nix puts no space after an empty list.
		if inner, ok := ev.Force(item).(*List); i < len(items)-1 && (!ok || len(inner.Items) > 0) {
			parts = append(parts, space)
		}
	}
	return ev.Join("", parts...)
}

// Join concatenates strings and their contexts.
func (ev *Evaluator) Join(separator string, parts ...*String) *String {
	if len(parts) == 1 {
		return parts[0]
	}
	size := len(separator) * len(parts)
	var needs []Need
	for _, part := range parts {
		size += len(part.Text)
		needs = append(needs, part.Context.Needs()...)
	}
	ev.CheckStringLength(size)
	var b strings.Builder
	b.Grow(size)
	for i, part := range parts {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(part.Text)
	}
	return &String{b.String(), NewContext(needs...)}
}

// template is the parts of a string or a path, compiled.
type template []templatePart

type templatePart struct {
	run code
	at  Pos
}

func (c *compiler) template(parts []syntax.Expr, s *scope) template {
	t := make(template, len(parts))
	for i, part := range parts {
		t[i] = templatePart{c.compile(part, s).run, c.pos(part)}
	}
	return t
}

func (ev *Evaluator) fill(t template, e *env, how Coercion) *String {
	texts := make([]*String, 0, 8)
	for _, part := range t {
		texts = append(texts, ev.coerce(part.run(e), how, part.at))
	}
	return ev.Join("", texts...)
}

func (c *compiler) interpolation(e *syntax.Interpolation, s *scope) *node {
	ev, t := c.ev, c.template(e.Parts, s)
	return &node{run: func(e *env) Value { return ev.fill(t, e, CopyPaths) }}
}
