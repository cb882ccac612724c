package value

import (
	"iter"
	"slices"
)

// List is a mutable sequence. Holders of the pointer see each other's changes.
type List struct {
	Items []Value
	// Aggregated marks what yamlex tagged !aggregate, for later merges.
	Aggregated bool
	frozen     bool
}

// Tuple is an immutable sequence.
type Tuple []Value

// NewList returns a list that keeps items.
func NewList(items ...Value) *List { return &List{Items: items} }

// StringList returns a list of Strings.
func StringList(texts ...string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return &List{Items: items}
}

func (*List) TypeName() string { return "list" }
func (Tuple) TypeName() string { return "tuple" }

// Len returns the number of items.
func (l *List) Len() int { return len(l.Items) }

// Len returns the number of items.
func (t Tuple) Len() int { return len(t) }

// Append adds items at the end.
func (l *List) Append(items ...Value) {
	l.WillChange()
	l.Items = append(l.Items, items...)
}

// Iterate yields each item, and also those appended meanwhile, as Python does.
func (l *List) Iterate() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := 0; i < len(l.Items); i++ { //nolint:intrange // The length may grow.
			if !yield(l.Items[i]) {
				return
			}
		}
	}
}

// Iterate yields each item.
func (t Tuple) Iterate() iter.Seq[Value] { return slices.Values(t) }

// AsSlice returns the items of a list or a tuple, without copying them.
func AsSlice(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Items reads v as Salt reads an argument that takes one thing or a list of
// them: None is no item, and any other single value is one.
func Items(v Value) []Value {
	if items, ok := AsSlice(v); ok {
		return items
	}
	if IsNone(v) {
		return nil
	}
	return []Value{v}
}

// Strings returns the str() of each of Items(v).
func Strings(v Value) []string {
	var texts []string
	for _, item := range Items(v) {
		texts = append(texts, Str(item))
	}
	return texts
}

// IndexOf returns the position of the first item equal to v, or -1.
func IndexOf(items []Value, v Value) int {
	return slices.IndexFunc(items, func(item Value) bool { return Equal(item, v) })
}
