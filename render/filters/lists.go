package filters

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// listFilters also replaces three of Jinja's, which Salt hides. Jinja's
// arguments still work, where Salt would fail.
func listFilters(builtin jinja.Table) []*jinja.Filter {
	return []*jinja.Filter{
		builtin["unique"].WithoutArguments(unique),
		builtin["min"].WithoutArguments(extreme(value.Less)),
		builtin["max"].WithoutArguments(extreme(value.Greater)),
		jinja.NewPlainFilter("avg", "The mean of the numbers.", average),
		setFilter("union", "in either list", func(a, b bool) bool { return a || b }),
		setFilter("intersect", "in both lists", func(a, b bool) bool { return a && b }),
		setFilter("difference", "only in the first list", func(a, b bool) bool { return a && !b }),
		setFilter("symmetric_difference", "in just one of two lists", func(a, b bool) bool { return a != b }),
		jinja.ListFilter("flatten", "The items of nested lists, in one list.", func(_ *jinja.State, items []value.Value, a *flattenArgs) (value.Value, error) {
			flat := value.NewList()
			return flat, a.flatten(flat, items, 0)
		}),
		jinja.ListFilter("compare_lists", "The items that are `new` in a second list, and those that are `old`.", compareLists),
		jinja.ListFilter("exactly_n_true", "Whether just so many items are true.", func(_ *jinja.State, items []value.Value, a *amountArgs) (value.Value, error) {
			return value.Bool(countTrue(items) == a.Amount), nil
		}),
		jinja.ListFilter("exactly_one_true", "Whether just one item is true.", func(_ *jinja.State, items []value.Value, _ *call.NoArgs) (value.Value, error) {
			return value.Bool(countTrue(items) == 1), nil
		}),
		jinja.ListFilter("sorted_ignorecase", "The texts in order, whatever their case.", func(_ *jinja.State, items []value.Value, _ *call.NoArgs) (value.Value, error) {
			items = slices.Clone(items)
			return value.NewList(items...), value.SortBy(items, func(v value.Value) value.Value { return value.String(strings.ToLower(value.Str(v))) })
		}),
		jinja.NewFilter("substring_in_list", "Whether the text is a part of any item of a list.", substringInList),
	}
}

// distinct drops repeats, also of items that cannot be in a set.
func distinct(items []value.Value) (kept []value.Value) {
	seen := value.NewSet()
	for _, item := range items {
		if value.Hashable(item) != nil {
			if value.IndexOf(kept, item) < 0 {
				kept = append(kept, item)
			}
		} else if !seen.Contains(item) {
			seen.Add(item)
			kept = append(kept, item)
		}
	}
	return kept
}

// collect gives a set if no input can change, as Salt does, and else a list.
func collect(items []value.Value, inputs ...value.Value) value.Value {
	if slices.ContainsFunc(inputs, isUnhashable) || value.Hashable(value.Tuple(items)) != nil {
		return value.NewList(distinct(items)...)
	}
	return value.NewSet(items...)
}

func unique(v value.Value) (value.Value, error) {
	items, err := jinja.Items(v)
	return collect(items, v), err
}

func extreme(wanted value.Order) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) {
		items, err := jinja.Items(v)
		if len(items) == 0 {
			return nil, cmp.Or(err, errors.New("an empty sequence has no smallest or largest item"))
		}
		best := items[0]
		for _, item := range items[1:] {
			order, err := value.Compare(item, best)
			if err != nil {
				return nil, err
			} else if order == wanted {
				best = item
			}
		}
		return best, nil
	}
}

func average(v value.Value) (value.Value, error) {
	if f, ok := jinja.ToFloat(v); ok {
		return value.Float(f), nil
	}
	items, err := jinja.Items(v)
	var sum value.Value = value.Int(0)
	for i := 0; i < len(items) && err == nil; i++ {
		sum, err = jinja.Binary("+", sum, items[i])
	}
	if err != nil {
		return nil, err
	}
	return jinja.Binary("/", sum, value.Int(len(items)))
}

type secondListArgs struct {
	Other value.Value `arg:"lst2" doc:"The second list."`
}

func setFilter(name, where string, keep func(inFirst, inSecond bool) bool) *jinja.Filter {
	return jinja.NewFilter(name, "The items that are "+where+", without repeats.", func(_ *jinja.State, v value.Value, a *secondListArgs) (value.Value, error) {
		first, err := jinja.Items(v)
		if err != nil {
			return nil, err
		}
		second, err := jinja.Items(a.Other)
		return collect(slices.DeleteFunc(slices.Concat(first, second), func(item value.Value) bool {
			return !keep(value.IndexOf(first, item) >= 0, value.IndexOf(second, item) >= 0)
		}), v, a.Other), err
	})
}

type flattenArgs struct {
	Levels    *int `arg:"levels=None" doc:"Undo only so many levels."`
	KeepNulls bool `arg:"preserve_nulls=False" doc:"Keep None, and the texts None and null."`
}

func (a *flattenArgs) flatten(flat *value.List, items []value.Value, depth int) error {
	if depth > value.MaxDepth {
		return value.ErrTooDeep
	}
	for _, item := range items {
		text, isText := item.(value.String)
		if !a.KeepNulls && (value.IsNone(item) || text == "None" || text == "null") {
			continue
		}
		inner, err := jinja.Items(item)
		if isText || err != nil || a.Levels != nil && depth >= *a.Levels {
			flat.Append(item)
		} else if err := a.flatten(flat, inner, depth+1); err != nil {
			return err
		}
	}
	return jinja.CheckItems(flat.Len(), 1)
}

type newerArgs struct {
	Newer value.Value `arg:"new=None" doc:"What to compare it with."`
}

func compareLists(_ *jinja.State, older []value.Value, a *newerArgs) (value.Value, error) {
	newer, err := jinja.Items(a.Newer)
	changes := value.NewDict()
	note := func(label string, items, others []value.Value) {
		if only := slices.DeleteFunc(slices.Clone(items), func(item value.Value) bool { return value.IndexOf(others, item) >= 0 }); len(only) > 0 {
			changes.Set(label, value.NewList(only...))
		}
	}
	note("new", newer, older)
	note("old", older, newer)
	return changes, err
}

type amountArgs struct {
	Amount int `arg:"amount=1" doc:"How many."`
}

func countTrue(items []value.Value) (count int) {
	for _, item := range items {
		if value.Truth(item) {
			count++
		}
	}
	return count
}

type haystackArgs struct {
	Items value.Value `arg:"list_to_search" doc:"The list."`
}

func substringInList(_ *jinja.State, v value.Value, a *haystackArgs) (value.Value, error) {
	items, err := jinja.Items(a.Items)
	found := false
	for i := 0; i < len(items) && err == nil && !found; i++ {
		found, err = jinja.Contains(items[i], v)
	}
	return value.Bool(found), err
}
