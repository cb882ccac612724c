package jinja

import (
	"fmt"
	"iter"
	"slices"

	"pinch/internal/call"
	"pinch/internal/value"
)

// generator is the result of a filter such as map. As in Python it is always
// true, has no length, and gives its items once.
type generator struct{ rest []value.Value }

// NewGenerator returns a value that gives items once.
func NewGenerator(items []value.Value) value.Value { return &generator{items} }

func (*generator) TypeName() string { return "generator" }
func (*generator) Repr() string     { return "<generator object>" }

func (g *generator) drain() []value.Value {
	items := g.rest
	g.rest = nil
	return items
}

func (g *generator) Iterate() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for len(g.rest) > 0 {
			item := g.rest[0]
			if g.rest = g.rest[1:]; !yield(item) {
				return
			}
		}
	}
}

// dictView is the result of keys(), values() or items().
type dictView struct {
	dict *value.Dict
	kind string
}

func (v *dictView) TypeName() string               { return "dict_" + v.kind }
func (v *dictView) Len() int                       { return v.dict.Len() }
func (v *dictView) Iterate() iter.Seq[value.Value] { return slices.Values(v.items()) }

func (v *dictView) Repr() string {
	items := value.NewList(v.items()...)
	if isEndless(items) {
		return v.TypeName() + "(...)"
	}
	return v.TypeName() + "(" + value.Repr(items) + ")"
}

// isEndless reports whether printing data would take too long, or never end.
// value.Repr notices only the cycles that lead through no view or namespace.
func isEndless(v value.Value) bool {
	budget := MaxItems
	var exceeds func(v value.Value, depth int) bool
	exceeds = func(v value.Value, depth int) bool {
		switch inner := v.(type) {
		case *dictView:
			v = inner.dict
		case *namespace:
			v = inner.attributes
		}
		items, _ := sequenceItems(v)
		if dict, ok := v.(*value.Dict); ok {
			items = pairs(dict)
		}
		budget -= len(items)
		return budget < 0 || depth > maxPrintedDepth || slices.ContainsFunc(items, func(item value.Value) bool { return exceeds(item, depth+1) })
	}
	return exceeds(v, 0) || CheckPrintable(v) != nil
}

func (v *dictView) items() []value.Value {
	switch v.kind {
	case "keys":
		return v.dict.Keys()
	case "items":
		return pairs(v.dict)
	}
	items := make([]value.Value, 0, v.dict.Len())
	for _, item := range v.dict.All() {
		items = append(items, item)
	}
	return items
}

func pairs(dict *value.Dict) []value.Value {
	items, cells := make([]value.Value, 0, dict.Len()), make(value.Tuple, 0, 2*dict.Len())
	for key, v := range dict.All() {
		cells = append(cells, key, v)
		items = append(items, cells[len(cells)-2:len(cells):len(cells)])
	}
	return items
}

func (v *dictView) Equal(other value.Value) bool {
	if v.kind == "values" || !isSetLike(other) {
		return false
	}
	mine, err := toSet(v)
	theirs, otherErr := toSet(other)
	return err == nil && otherErr == nil && value.Equal(mine, theirs)
}

// rangeValue is the result of range().
type rangeValue struct{ start, stop, step int }

func (rangeValue) TypeName() string { return "range" }

func (r rangeValue) Len() int {
	if r.step < 0 {
		return max(0, (r.start-r.stop-r.step-1)/-r.step)
	}
	return max(0, (r.stop-r.start+r.step-1)/r.step)
}

func (r rangeValue) Repr() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

func (r rangeValue) Iterate() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for i := range r.Len() {
			if !yield(value.Int(r.start + i*r.step)) {
				return
			}
		}
	}
}

func (r rangeValue) Equal(other value.Value) bool {
	o, ok := other.(rangeValue)
	return ok && r.Len() == o.Len() && (r.Len() == 0 || r.start == o.start && (r.Len() == 1 || r.step == o.step))
}

// namespace is the one kind of value whose attributes "set" can assign.
type namespace struct{ attributes *value.Dict }

func (*namespace) TypeName() string                        { return "Namespace" }
func (n *namespace) Attr(name string) (value.Value, error) { return n.attributes.Get(name), nil }

func (n *namespace) Repr() string {
	if isEndless(n.attributes) {
		return "<Namespace {...}>"
	}
	return "<Namespace " + value.Repr(n.attributes) + ">"
}

// group is an item of groupby: a pair whose parts also have names.
type group struct{ pair value.Tuple }

func (*group) TypeName() string                 { return "tuple" }
func (*group) Len() int                         { return 2 }
func (g *group) Iterate() iter.Seq[value.Value] { return g.pair.Iterate() }

func (g *group) Repr() string {
	if isEndless(g.pair) {
		return "(...)"
	}
	return value.Repr(g.pair)
}

func (g *group) Attr(name string) (v value.Value, _ error) {
	if i := slices.Index([]string{"grouper", "list"}, name); i >= 0 {
		v = g.pair[i]
	}
	return v, nil
}

// builtin is a function that takes its arguments as they come.
type builtin struct {
	name string
	run  func(call.Args) (value.Value, error)
}

func (*builtin) TypeName() string { return "function" }
func (b *builtin) Repr() string   { return "<function " + b.name + ">" }

func (b *builtin) callFrom(_ *frame, args call.Args) (value.Value, error) { return b.run(args) }
