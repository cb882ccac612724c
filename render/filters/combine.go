package filters

import (
	"errors"
	"slices"

	"pinch/internal/value"
	"pinch/render/jinja"
)

func combiningFilters() []*jinja.Filter {
	return []*jinja.Filter{
		itemsFilter("zip", "Tuples of the first items of some lists, of the second, and so on, as long as all last.", zipShortest),
		itemsFilter("zip_longest", "Like `zip`, but as long as any list lasts.", zipLongest),
		itemsFilter("compress", "The items whose partner in another list is true.", compress),
		itemsFilter("product", "Every tuple that has one item of each of some lists.", product),
		chooser("permutations", "Every ordered choice of items.", func(chosen []int, next int) bool { return !slices.Contains(chosen, next) }),
		chooser("combinations", "Every unordered choice of items.", func(chosen []int, next int) bool { return next > chosen[len(chosen)-1] }),
		chooser("combinations_with_replacement", "Every unordered choice in which an item may repeat.",
			func(chosen []int, next int) bool { return next >= chosen[len(chosen)-1] }),
	}
}

// itemsFilter is a dataFilter on the items of anything that can be looped over.
func itemsFilter[A any](name, doc string, fn func(*jinja.State, []value.Value, A) (value.Value, error)) *jinja.Filter {
	return dataFilter(name, doc, func(s *jinja.State, v value.Value, args A) (value.Value, error) {
		items, err := jinja.Items(v)
		if err != nil {
			return nil, err
		}
		return fn(s, items, args)
	})
}

type moreLists struct {
	Others []value.Value `arg:"*iterables" doc:"The other lists."`
}

func (a *moreLists) after(first []value.Value) (lists [][]value.Value, err error) {
	lists = [][]value.Value{first}
	for _, other := range a.Others {
		items, err := jinja.Items(other)
		if err != nil {
			return nil, err
		}
		lists = append(lists, items)
	}
	return lists, nil
}

func byLength(a, b []value.Value) int { return len(a) - len(b) }

func zip(lists [][]value.Value, length int, fill value.Value) value.Value {
	rows := make([]value.Value, length)
	for i := range rows {
		row := slices.Repeat(value.Tuple{fill}, len(lists))
		for j, list := range lists {
			if i < len(list) {
				row[j] = list[i]
			}
		}
		rows[i] = row
	}
	return jinja.NewGenerator(rows)
}

type zipArgs struct {
	moreLists
	Strict bool `arg:"strict=False" doc:"Fail if the lengths differ."`
}

func zipShortest(_ *jinja.State, first []value.Value, a *zipArgs) (value.Value, error) {
	lists, err := a.after(first)
	if err != nil {
		return nil, err
	}
	shortest := len(slices.MinFunc(lists, byLength))
	if a.Strict && shortest != len(slices.MaxFunc(lists, byLength)) {
		return nil, errors.New("the lists to zip differ in length")
	}
	return zip(lists, shortest, value.None), nil
}

type zipLongestArgs struct {
	moreLists
	Fill value.Value `arg:"fillvalue=None" doc:"What stands in for the items that a short list lacks."`
}

func zipLongest(_ *jinja.State, first []value.Value, a *zipLongestArgs) (value.Value, error) {
	lists, err := a.after(first)
	if err != nil {
		return nil, err
	}
	return zip(lists, len(slices.MaxFunc(lists, byLength)), a.Fill), nil
}

type compressArgs struct {
	Selectors value.Value `arg:"selectors" doc:"The other list."`
}

func compress(_ *jinja.State, items []value.Value, a *compressArgs) (value.Value, error) {
	selectors, err := jinja.Items(a.Selectors)
	var kept []value.Value
	for i := range min(len(items), len(selectors)) {
		if value.Truth(selectors[i]) {
			kept = append(kept, items[i])
		}
	}
	return jinja.NewGenerator(kept), err
}

type productArgs struct {
	moreLists
	Repeat int `arg:"repeat=1" doc:"Use the lists so many times."`
}

const longestChoice = 1000

var errChoiceLength = errors.New("the length of a tuple must be from 0 to 1000")

func product(_ *jinja.State, first []value.Value, a *productArgs) (value.Value, error) {
	lists, err := a.after(first)
	if err != nil {
		return nil, err
	}
	if a.Repeat < 0 || a.Repeat > longestChoice {
		return nil, errChoiceLength
	}
	return choices(slices.Repeat(lists, a.Repeat), func([]int, int) bool { return true })
}

type choiceArgs struct {
	Length *int `arg:"r=None" doc:"How many items each choice has; all if unset."`
}

func chooser(name, doc string, mayFollow func(chosen []int, next int) bool) *jinja.Filter {
	return itemsFilter(name, doc, func(_ *jinja.State, items []value.Value, a *choiceArgs) (value.Value, error) {
		length := len(items)
		if a.Length != nil {
			length = *a.Length
		}
		if length < 0 || length > longestChoice {
			return nil, errChoiceLength
		}
		return choices(slices.Repeat([][]value.Value{items}, length), mayFollow)
	})
}

// choices returns each tuple of one item from every list, whose positions mayFollow allows.
func choices(lists [][]value.Value, mayFollow func(chosen []int, next int) bool) (value.Value, error) {
	partial := [][]int{nil}
	for _, list := range lists {
		var longer [][]int
		for _, chosen := range partial {
			for next := range list {
				if len(chosen) == 0 || mayFollow(chosen, next) {
					longer = append(longer, append(slices.Clip(chosen), next))
				}
			}
			if err := jinja.CheckItems(len(longer), len(lists)); err != nil {
				return nil, err
			}
		}
		partial = longer
	}
	tuples := make([]value.Value, len(partial))
	for i, chosen := range partial {
		tuple := make(value.Tuple, len(chosen))
		for j, position := range chosen {
			tuple[j] = lists[j][position]
		}
		tuples[i] = tuple
	}
	return jinja.NewGenerator(tuples), nil
}
