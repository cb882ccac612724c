package jinja

import (
	"errors"
	"fmt"
	"slices"

	"pinch/internal/value"
)

// setOperation says whether an item is in the result, given which operands hold it.
type setOperation func(inFirst, inSecond bool) bool

func inEither(a, b bool) bool    { return a || b }
func inBoth(a, b bool) bool      { return a && b }
func onlyInFirst(a, b bool) bool { return a && !b }
func inJustOne(a, b bool) bool   { return a != b }

func setMethods() methodTable {
	isEmpty := func(operation setOperation) *method {
		return define("other", func(s *value.Set, m *methodCall) (value.Value, error) {
			result, err := combineSets(s, m.Positional, operation)
			return value.Bool(err == nil && result.Len() == 0), err
		})
	}
	table := methodTable{
		"issubset": isEmpty(onlyInFirst), "isdisjoint": isEmpty(inBoth),
		"issuperset": isEmpty(func(a, b bool) bool { return b && !a }),
		"copy":       define("", func(s *value.Set, _ *methodCall) (value.Value, error) { return toSet(s) }),
		"add": define("item", func(s *value.Set, m *methodCall) (value.Value, error) {
			s.Add(m.key(0))
			return value.None, nil
		}),
		"discard": define("item", func(s *value.Set, m *methodCall) (value.Value, error) {
			s.Remove(m.key(0))
			return value.None, nil
		}),
		"remove": define("item", func(s *value.Set, m *methodCall) (value.Value, error) {
			if !s.Remove(m.key(0)) {
				return nil, fmt.Errorf("%s is not in the set", value.Repr(m.key(0)))
			}
			return value.None, nil
		}),
		"clear": define("", func(s *value.Set, _ *methodCall) (value.Value, error) {
			s.Become(value.NewSet())
			return value.None, nil
		}),
		"pop": define("", func(s *value.Set, _ *methodCall) (value.Value, error) {
			for item := range s.Iterate() {
				s.Remove(item)
				return item, nil
			}
			return nil, errors.New("the set is empty")
		}),
	}
	combining := func(name, inPlaceName string, operation setOperation) {
		table[name] = define("*", func(s *value.Set, m *methodCall) (value.Value, error) { return combineSets(s, m.Positional, operation) })
		table[inPlaceName] = define("*", func(s *value.Set, m *methodCall) (value.Value, error) {
			result, err := combineSets(s, m.Positional, operation)
			if err == nil {
				s.Become(result)
			}
			return value.None, err
		})
	}
	combining("union", "update", inEither)
	combining("intersection", "intersection_update", inBoth)
	combining("difference", "difference_update", onlyInFirst)
	combining("symmetric_difference", "symmetric_difference_update", inJustOne)
	return table
}

func isSetLike(v value.Value) bool {
	view, isView := v.(*dictView)
	_, isSet := v.(*value.Set)
	return isSet || isView && view.kind != "values"
}

// toSet is Python's set(v).
func toSet(v value.Value) (*value.Set, error) {
	items, err := Items(v)
	set := value.NewSet()
	for _, item := range items {
		key, err := AsKey(item)
		if err != nil {
			return nil, err
		}
		set.Add(key)
	}
	return set, err
}

func combineSets(first value.Value, others []value.Value, keep setOperation) (*value.Set, error) {
	result, err := toSet(first)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		a := result
		b, err := toSet(other)
		if err != nil {
			return nil, err
		}
		result = value.NewSet()
		for _, item := range slices.AppendSeq(slices.Collect(a.Iterate()), b.Iterate()) {
			if keep(a.Contains(item), b.Contains(item)) {
				result.Add(item)
			}
		}
	}
	return result, nil
}
