package jinja

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// ListFilter declares a filter on the items of anything that can be looped over.
func ListFilter[A any](name, doc string, fn func(s *State, items []value.Value, args A) (value.Value, error)) *Filter {
	return NewFilter(name, doc, func(s *State, v value.Value, args A) (value.Value, error) {
		items, err := Items(v)
		if err != nil {
			return nil, err
		}
		return fn(s, items, args)
	})
}

func sequenceFilters() []*Filter {
	length := NewPlainFilter("length", "The number of items or characters.", func(v value.Value) (value.Value, error) {
		n, err := Length(v)
		return value.Int(n), err
	})
	return []*Filter{
		length, length.Alias("count"),
		NewPlainFilter("list", "The items as a list.", func(v value.Value) (value.Value, error) {
			items, err := Items(v)
			return value.NewList(slices.Clone(items)...), err
		}),
		NewFilter("first", "The first item.", firstFilter),
		picker("last", "The last item.", func(n int) int { return n - 1 }),
		picker("random", "An item, chosen by chance.", rand.IntN),
		NewPlainFilter("reverse", "The items or characters, from the last to the first.", reverseFilter),
		NewPlainFilter("items", "The pairs of a dictionary, or none for an undefined value.", itemsFilter).Lenient(),
		NewFilter("attr", "An attribute of the value, never an item.", attrFilter),
		ListFilter("join", "The items as one text.", joinFilter),
		ListFilter("sum", "The items added up.", sumFilter),
		ListFilter("batch", "The items in lists of a given length.", batchFilter),
		ListFilter("slice", "The items in a given number of lists.", sliceFilter),
		ListFilter("sort", "The items in order.", sortFilter),
		NewFilter("dictsort", "The pairs of a dictionary, in order.", dictsortFilter),
		ListFilter("unique", "The items without repeats.", uniqueFilter),
		ListFilter("min", "The smallest item.", extreme("<")),
		ListFilter("max", "The largest item.", extreme(">")),
		ListFilter("groupby", "Pairs of `grouper` and `list`, one for each value of an attribute.", groupbyFilter),
	}
}

func picker(name, doc string, choose func(length int) int) *Filter {
	return ListFilter(name, doc, func(s *State, items []value.Value, _ *call.NoArgs) (value.Value, error) {
		if len(items) == 0 {
			return s.absent("there is no " + name + " item, as the sequence is empty"), nil
		}
		return items[choose(len(items))], nil
	})
}

func firstFilter(s *State, v value.Value, _ *call.NoArgs) (value.Value, error) {
	if iterable, ok := v.(value.Iterable); ok {
		for item := range iterable.Iterate() {
			return item, nil
		}
	} else if _, err := Items(v); err != nil {
		return nil, err
	}
	return s.absent("there is no first item, as the sequence is empty"), nil
}

func reverseFilter(v value.Value) (value.Value, error) {
	if _, ok := asString(v); ok {
		return Slice(v, [3]value.Value{nil, nil, value.Int(-1)})
	}
	items, err := Items(v)
	items = slices.Clone(items)
	slices.Reverse(items)
	switch v.(type) {
	case *generator, *value.Set:
		return value.NewList(items...), err
	}
	return NewGenerator(items), err
}

func itemsFilter(v value.Value) (value.Value, error) {
	dict, ok := v.(*value.Dict)
	if _, undefined := v.(*Undefined); !ok && !undefined {
		return nil, wrongType("a dictionary", v)
	}
	return NewGenerator(pairs(dict)), nil
}

type attrArgs struct {
	Name string `arg:"name" doc:"The name of the attribute."`
}

func attrFilter(s *State, owner value.Value, a *attrArgs) (value.Value, error) {
	v, err := s.Attribute(owner, a.Name)
	if v == nil {
		return s.absent("this " + owner.TypeName() + " has no attribute '" + a.Name + "'"), err
	}
	return v, err
}

type joinArgs struct {
	Separator value.Value `arg:"d=''" doc:"What goes between the items."`
	Attribute value.Value `arg:"attribute=None" doc:"Join this attribute of each item."`
}

func joinFilter(s *State, items []value.Value, a *joinArgs) (value.Value, error) {
	items, err := MapItems(items, s.getter(a.Attribute, nil))
	if err != nil {
		return nil, err
	}
	return join(items, a.Separator, s.current.autoescape)
}

type sumArgs struct {
	Attribute value.Value `arg:"attribute=None" doc:"Add this attribute of each item."`
	Start     value.Value `arg:"start=0" doc:"What to add them to."`
}

func sumFilter(s *State, items []value.Value, a *sumArgs) (value.Value, error) {
	if _, isText := textual(a.Start); isText {
		return nil, errors.New("sum does not add text; use join")
	}
	items, err := MapItems(items, s.getter(a.Attribute, nil))
	total := a.Start
	for i := 0; i < len(items) && err == nil; i++ {
		total, err = Binary("+", total, items[i])
	}
	return total, err
}

type batchArgs struct {
	Length int         `arg:"linecount" doc:"The length of each list."`
	Fill   value.Value `arg:"fill_with=None" doc:"Fill up the last list with this."`
}

func batchFilter(_ *State, items []value.Value, a *batchArgs) (value.Value, error) {
	if a.Length <= 0 {
		return nil, errors.New("batch needs a length above 0")
	}
	var batches []value.Value
	for chunk := range slices.Chunk(items, a.Length) {
		batch := value.NewList(slices.Clone(chunk)...)
		if !value.IsNone(a.Fill) {
			if err := CheckItems(a.Length, 1); err != nil {
				return nil, err
			}
			batch.Append(slices.Repeat([]value.Value{a.Fill}, a.Length-len(chunk))...)
		}
		batches = append(batches, batch)
	}
	return NewGenerator(batches), nil
}

type sliceArgs struct {
	Count int         `arg:"slices" doc:"The number of lists."`
	Fill  value.Value `arg:"fill_with=None" doc:"Add this to each list that has no extra item."`
}

func sliceFilter(_ *State, items []value.Value, a *sliceArgs) (value.Value, error) {
	if a.Count == 0 {
		return nil, errZeroDivision
	}
	if err := CheckItems(a.Count, 1); err != nil {
		return nil, err
	}
	var columns []value.Value
	each, extra := len(items)/a.Count, len(items)%a.Count
	for i := range a.Count {
		start, end := i*each+min(i, extra), (i+1)*each+min(i+1, extra)
		column := value.NewList(slices.Clone(items[start:end])...)
		if i >= extra && !value.IsNone(a.Fill) {
			column.Append(a.Fill)
		}
		columns = append(columns, column)
	}
	return NewGenerator(columns), nil
}

// keyFunc gives the part of an item that a filter works on.
type keyFunc func(value.Value) (value.Value, error)

// getter follows a dotted path. A fallback other than None stands in for what is undefined.
func (s *State) getter(path, fallback value.Value) keyFunc {
	var steps []value.Value
	if text, ok := asString(path); ok {
		for name := range strings.SplitSeq(text, ".") {
			steps = append(steps, pathKey(name))
		}
	} else if !value.IsNone(path) {
		steps = append(steps, path)
	}
	return func(v value.Value) (_ value.Value, err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			v, err = s.item(v, steps[i])
			if _, undefined := v.(*Undefined); undefined && !value.IsNone(fallback) {
				v = fallback
			}
		}
		return v, err
	}
}

// MapItems returns each item changed, and stops at the first error.
func MapItems(items []value.Value, change func(value.Value) (value.Value, error)) (mapped []value.Value, err error) {
	mapped = make([]value.Value, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		mapped[i], err = change(items[i])
	}
	return mapped, err
}
