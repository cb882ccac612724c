package jinja

import (
	"pinch/internal/call"
	"pinch/internal/value"
)

// Predicate declares a test or filter with no arguments, which an undefined
// value may reach.
func Predicate(name, doc string, holds func(value.Value) bool) *Filter {
	return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) { return value.Bool(holds(v)), nil }).Lenient()
}

// Is reports whether a value has the type T.
func Is[T any](v value.Value) bool {
	_, ok := v.(T)
	return ok
}

func tests() []*Filter {
	textTest := func(name, doc string, holds func(string) bool) *Filter {
		return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) {
			text, err := Text(v)
			return value.Bool(holds(text)), err
		})
	}
	parity := func(name, doc string, remainder int64) *Filter {
		return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) { return leaves(v, value.Int(2), remainder) })
	}
	return append(comparisonTests(),
		Predicate("defined", "The value exists.", func(v value.Value) bool { return !Is[*Undefined](v) }),
		Predicate("undefined", "The value does not exist.", Is[*Undefined]),
		Predicate("none", "The value is None.", value.IsNone),
		Predicate("boolean", "The value is True or False.", Is[value.Bool]),
		Predicate("true", "The value is True itself.", func(v value.Value) bool { return same(v, value.True) }),
		Predicate("false", "The value is False itself.", func(v value.Value) bool { return same(v, value.False) }),
		Predicate("integer", "The value is a whole number.", func(v value.Value) bool { return Is[value.Int](v) || Is[value.BigInt](v) }),
		Predicate("float", "The value is a floating-point number.", Is[value.Float]),
		Predicate("number", "The value is a number, True or False.", value.IsNumber),
		Predicate("string", "The value is text.", func(v value.Value) bool { return Is[value.String](v) || isMarkup(v) }),
		Predicate("mapping", "The value is a dictionary.", Is[*value.Dict]),
		Predicate("escaped", "The value is marked safe.", isMarkup),
		Predicate("sequence", "The value has a length and items; text and dictionaries do too.", isSequence),
		Predicate("callable", "The value can be called.", func(v value.Value) bool {
			return Is[frameCallable](v) || Is[*Function](v) || Is[call.Callable](v) || Is[*Undefined](v)
		}),
		NewPlainFilter("iterable", "The value can be looped over.", func(v value.Value) (value.Value, error) {
			return value.Bool(Is[value.Iterable](v) || Is[*Undefined](v)), nil
		}),
		textTest("lower", "The text is in lower case.", isLower),
		textTest("upper", "The text is in upper case.", isUpper),
		parity("even", "The number is even.", 0),
		parity("odd", "The number is odd.", 1),
		NewFilter("divisibleby", "The number is a multiple of another.", func(_ *State, v value.Value, a *divisorArgs) (value.Value, error) {
			return leaves(v, a.Divisor, 0)
		}),
		NewFilter("sameas", "The value is the very same object as another.", func(_ *State, v value.Value, a *otherArgs) (value.Value, error) {
			return value.Bool(same(v, a.Other)), nil
		}).Lenient(),
		NewFilter("in", "The value is in a sequence.", func(_ *State, v value.Value, a *containerArgs) (value.Value, error) {
			found, err := Contains(a.Container, v)
			return value.Bool(found), err
		}).Lenient(),
		NewFilter("filter", "A filter has this name.", func(s *State, v value.Value, _ *call.NoArgs) (value.Value, error) { return s.Library.Filters.has(v) }),
		NewFilter("test", "A test has this name.", func(s *State, v value.Value, _ *call.NoArgs) (value.Value, error) { return s.Library.Tests.has(v) }),
	)
}

type otherArgs struct {
	Other value.Value `arg:"other" doc:"The value to compare with."`
}

type divisorArgs struct {
	Divisor value.Value `arg:"num" doc:"The divisor."`
}

type containerArgs struct {
	Container value.Value `arg:"seq" doc:"Where to look."`
}

func comparisonTests() (all []*Filter) {
	for _, names := range [][]string{{"==", "eq", "equalto"}, {"!=", "ne"}, {"<", "lt", "lessthan"}, {"<=", "le"}, {">", "gt", "greaterthan"}, {">=", "ge"}} {
		test := NewFilter(names[0], "The comparison `"+names[0]+"` holds.", func(_ *State, v value.Value, a *otherArgs) (value.Value, error) {
			holds, err := compare(names[0], v, a.Other)
			return value.Bool(holds), err
		})
		all = append(all, test)
		for _, alias := range names[1:] {
			all = append(all, test.Alias(alias))
		}
	}
	return all
}

func (t Table) has(name value.Value) (value.Value, error) {
	text, _ := asString(name)
	return value.Bool(t[text] != nil), value.Hashable(name)
}

func leaves(dividend, divisor value.Value, remainder int64) (value.Value, error) {
	result, err := Binary("%", dividend, divisor)
	return value.Bool(err == nil && value.Equal(result, value.Int(remainder))), err
}

func isSequence(v value.Value) bool {
	switch v := v.(type) {
	case value.String, Markup, value.Bytes, *value.List, value.Tuple, *value.Dict, rangeValue, *group:
		return true
	case *Undefined:
		return v.lenient
	}
	return Is[value.Sized](v) && Is[value.Indexable](v)
}

// same is Python's "is". Values that cannot change are the same when they are equal.
func same(a, b value.Value) bool {
	switch a.(type) {
	case *value.List, *value.Dict, *value.Set, *Undefined, *dictView:
		return a == b
	}
	return a.TypeName() == b.TypeName() && value.Equal(a, b)
}
