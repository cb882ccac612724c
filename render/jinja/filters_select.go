package jinja

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/value"
)

func selectionFilters() []*Filter {
	return []*Filter{
		eachFilter("map", "A filter applied to each item, or with `attribute` and `default` an attribute of each.", mapFilter),
		eachFilter("select", "The items that pass a test, or that are true.", selector(false, true)),
		eachFilter("reject", "The items that fail a test, or that are false.", selector(false, false)),
		eachFilter("selectattr", "The items of which an attribute passes a test, or is true.", selector(true, true)),
		eachFilter("rejectattr", "The items of which an attribute fails a test, or is false.", selector(true, false)),
	}
}

type eachArgs struct {
	Positional []value.Value `arg:"*args" doc:"The attribute if one is needed, the name of the filter or test, and its arguments."`
	Keywords   *value.Dict   `arg:"**kwargs" doc:"More arguments for the filter or test."`
}

// eachFilter reads any false value, such as None, as having no items.
func eachFilter(name, doc string, fn func(*State, []value.Value, *eachArgs) ([]value.Value, error)) *Filter {
	return NewFilter(name, doc, func(s *State, v value.Value, a *eachArgs) (value.Value, error) {
		if !value.Truth(v) {
			return NewGenerator(nil), nil
		}
		items, err := Items(v)
		if err == nil {
			items, err = fn(s, items, a)
		}
		return NewGenerator(items), err
	})
}

// named returns the filter or test that the first argument names, bound to the others.
func (s *State) named(table Table, kind string, positional []value.Value, keywords *value.Dict) (keyFunc, error) {
	name, err := AsText(positional[0])
	if err != nil {
		return nil, err
	}
	filter := table[name]
	if filter == nil {
		return nil, table.unknown(kind, name)
	}
	bound, err := filter.bind(call.Args{Positional: positional[1:], Keywords: keywords})
	return func(item value.Value) (value.Value, error) {
		if err := s.enter(); err != nil {
			return nil, err
		}
		defer s.leave()
		result, err := filter.apply(s, item, bound)
		return s.current.storable(result), err
	}, err
}

func mapFilter(s *State, items []value.Value, a *eachArgs) ([]value.Value, error) {
	if len(a.Positional) > 0 {
		change, err := s.named(s.Library.Filters, "filter", a.Positional, a.Keywords)
		if err != nil {
			return nil, err
		}
		return MapItems(items, change)
	}
	rest := a.Keywords.Clone()
	attribute, fallback := rest.Delete("attribute"), rest.Delete("default")
	if attribute == nil || rest.Len() > 0 {
		return nil, errors.New("map takes the name of a filter, or 'attribute' and perhaps 'default'")
	}
	return MapItems(items, s.getter(attribute, fallback))
}

func selector(byAttribute, keep bool) func(*State, []value.Value, *eachArgs) ([]value.Value, error) {
	return func(s *State, items []value.Value, a *eachArgs) (kept []value.Value, err error) {
		verdicts, rest := items, a.Positional
		if byAttribute {
			if len(rest) == 0 {
				return nil, errors.New("the name of the attribute is missing")
			}
			verdicts, err = MapItems(items, s.getter(rest[0], nil))
			rest = rest[1:]
		}
		if len(rest) > 0 && err == nil {
			var test keyFunc
			if test, err = s.named(s.Library.Tests, "test", rest, a.Keywords); err == nil {
				verdicts, err = MapItems(verdicts, test)
			}
		}
		for i := 0; i < len(items) && err == nil; i++ {
			var holds bool
			if holds, err = Truth(verdicts[i]); holds == keep {
				kept = append(kept, items[i])
			}
		}
		return kept, err
	}
}
