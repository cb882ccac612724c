package jmespath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/json"
)

// expression is an argument written with "&".
type expression struct{ node }

func (*expression) TypeName() string { return "expref" }

func kind(v value.Value) string {
	if isNumber(v) {
		return "number"
	}
	kinds := map[string]string{"str": "string", "bool": "boolean", "list": "array", "tuple": "array", "dict": "object", "NoneType": "null"}
	if name, ok := kinds[v.TypeName()]; ok {
		return name
	}
	return v.TypeName()
}

// signature gives the kinds of a function's arguments; "..." repeats the last.
func signature(name string) string {
	return map[string]string{
		"abs": "number", "ceil": "number", "floor": "number", "avg": "array", "sum": "array", "max": "array", "min": "array",
		"sort": "array", "reverse": "array|string", "length": "array|string|object", "keys": "object", "values": "object",
		"merge": "object ...", "not_null": "any ...", "contains": "array|string any", "join": "string array",
		"starts_with": "string string", "ends_with": "string string", "map": "expref array",
		"max_by": "array expref", "min_by": "array expref", "sort_by": "array expref",
		"to_array": "any", "to_string": "any", "to_number": "any", "type": "any",
	}[name]
}

func checkArguments(name string, args []value.Value) error {
	fixed, variadic := strings.CutSuffix(signature(name), " ...")
	kinds := strings.Fields(fixed)
	if len(kinds) == 0 {
		return fmt.Errorf("JMESPath has no function %s()", name)
	}
	if len(args) < len(kinds) || len(args) > len(kinds) && !variadic {
		return fmt.Errorf("JMESPath's %s() takes %d arguments, not %d", name, len(kinds), len(args))
	}
	for i, arg := range args {
		if wanted := kinds[min(i, len(kinds)-1)]; wanted != "any" && !slices.Contains(strings.Split(wanted, "|"), kind(arg)) {
			return fmt.Errorf("JMESPath's %s() expects %s, not %s", name, wanted, kind(arg))
		}
	}
	return nil
}

func (s *search) function(n node, v value.Value) value.Value {
	name, args := n.Value.(string), s.each(n.Children, v)
	if err := checkArguments(name, args); err != nil {
		return s.fail(err)
	}
	switch first := args[0]; name {
	case "sort", "max", "min", "sort_by", "max_by", "min_by":
		return s.ordered(name, args)
	case "abs", "ceil", "floor", "sum", "avg":
		return s.arithmetic(name, first)
	case "to_array", "to_string", "to_number", "type":
		return s.convert(name, first)
	case "length":
		length, err := jinja.Length(first)
		return s.checked(value.Int(length), err)
	case "reverse":
		return s.checked(jinja.Slice(first, [3]value.Value{nil, nil, value.Int(-1)}))
	case "keys":
		return value.NewList(first.(*value.Dict).Keys()...)
	case "values":
		return value.NewList(values(first.(*value.Dict))...)
	case "contains":
		found, err := jinja.Contains(first, args[1])
		return s.checked(value.Bool(found), err)
	case "starts_with":
		return value.Bool(strings.HasPrefix(value.Str(first), value.Str(args[1])))
	case "ends_with":
		return value.Bool(strings.HasSuffix(value.Str(first), value.Str(args[1])))
	case "join":
		return value.String(strings.Join(value.Strings(args[1]), value.Str(first)))
	case "map":
		return value.NewList(s.mapped(first, value.Items(args[1]))...)
	case "merge":
		merged := value.NewDict()
		for _, arg := range args {
			merged.Update(arg.(*value.Dict))
		}
		return merged
	}
	return args[max(slices.IndexFunc(args, func(arg value.Value) bool { return !value.IsNone(arg) }), 0)] // not_null
}

func (s *search) mapped(by value.Value, items []value.Value) (results []value.Value) {
	for _, item := range items {
		results = append(results, s.eval(by.(*expression).node, item))
	}
	return results
}

func (s *search) ordered(name string, args []value.Value) value.Value {
	items := value.Items(args[0])
	keys := items
	if len(args) > 1 {
		keys = s.mapped(args[1], items)
	}
	pairs := make([][2]value.Value, len(items))
	for i, key := range keys {
		if pairs[i] = [2]value.Value{key, items[i]}; kind(key) != kind(keys[0]) || !isNumber(key) && kind(key) != "string" {
			return s.fail(fmt.Errorf("JMESPath's %s() orders only numbers or strings", name))
		}
	}
	if strings.HasPrefix(name, "max") {
		slices.Reverse(pairs) // The first of equals wins.
	}
	s.checked(nil, value.SortBy(pairs, func(pair [2]value.Value) value.Value { return pair[0] }))
	switch {
	case strings.HasPrefix(name, "sort"):
		sorted := value.NewList()
		for _, pair := range pairs {
			sorted.Append(pair[1])
		}
		return sorted
	case len(pairs) == 0:
		return value.None
	case strings.HasPrefix(name, "max"):
		return pairs[len(pairs)-1][1]
	}
	return pairs[0][1]
}

func (s *search) arithmetic(name string, v value.Value) value.Value {
	switch f, _ := value.AsFloat(v); {
	case name == "abs" && f < 0:
		return s.checked(jinja.Binary("*", v, value.Int(-1)))
	case name == "ceil":
		return value.Int(math.Ceil(f))
	case name == "floor":
		return value.Int(math.Floor(f))
	case name == "abs":
		return v
	}
	var sum value.Value = value.Int(0)
	items := value.Items(v)
	for _, item := range items {
		if !isNumber(item) {
			return s.fail(errors.New("JMESPath adds only numbers"))
		}
		sum = s.checked(jinja.Binary("+", sum, item))
	}
	if name == "sum" {
		return sum
	} else if len(items) == 0 {
		return value.None
	}
	return s.checked(jinja.Binary("/", sum, value.Int(len(items))))
}

func (s *search) convert(name string, v value.Value) value.Value {
	switch {
	case name == "type":
		return value.String(kind(v))
	case name == "to_"+kind(v):
		return v
	case name == "to_array":
		return value.NewList(v)
	case name == "to_string":
		text, err := json.Dump(v, json.Options{ItemSeparator: ",", KeySeparator: ":", ASCII: true})
		return s.checked(value.String(text), err)
	case kind(v) == "string":
		return value.OrNone(jinja.ParseNumber(value.Str(v)))
	}
	return value.None
}
