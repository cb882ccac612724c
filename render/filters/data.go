package filters

import (
	"slices"
	"strings"

	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render/jinja"
)

func dataFilters() []*jinja.Filter {
	asBytes := jinja.NewPlainFilter("json_decode_dict", "The data, with its text as bytes.", func(v value.Value) (value.Value, error) { return encoded(v, 0) })
	return []*jinja.Filter{
		asBytes, asBytes.Alias("json_decode_list"), asBytes.Alias("json_encode_dict"), asBytes.Alias("json_encode_list"),
		jinja.NewFilter("traverse", "The part of nested data that a path such as `a:b:0` leads to.", traverseFilter),
		jinja.Predicate("to_bool", "True for yes, true and 1 in any case, for a positive number, and for a list or dictionary with items.", toBool),
		jinja.Predicate("is_list", "Whether the value is a list.", jinja.Is[*value.List]),
		jinja.NewPlainFilter("is_iter", "Whether the value can be looped over and is not text.", func(v value.Value) (value.Value, error) {
			return value.Bool(jinja.Is[value.Iterable](v) && !jinja.Is[value.String](jinja.Plain(v))), nil
		}),
		jinja.NewPlainFilter("sequence", "A list, tuple, set or dictionary as it is, and anything else in a list.", func(v value.Value) (value.Value, error) {
			if isMutable(v) || jinja.Is[value.Tuple](v) {
				return v, nil
			}
			return value.NewList(jinja.Plain(v)), nil
		}).Lenient(),
		jinja.NewPlainFilter("skip", "Nothing.", func(value.Value) (value.Value, error) { return value.String(""), nil }).Lenient(),
	}
}

func encoded(v value.Value, depth int) (value.Value, error) {
	if depth > value.MaxDepth {
		return nil, value.ErrTooDeep
	}
	inner := func(item value.Value) (value.Value, error) { return encoded(item, depth+1) }
	switch v := v.(type) {
	case value.String:
		return value.Bytes(v), nil
	case *value.List, value.Tuple:
		return oneOrEach(v, inner)
	case *value.Dict:
		dict := value.NewDict()
		for key, item := range v.All() {
			item, err := inner(item)
			if err != nil {
				return nil, err
			}
			if text, ok := key.(value.String); ok {
				key = value.Bytes(text)
			}
			dict.Put(key, item)
		}
		return dict, nil
	}
	return v, nil
}

func isMutable(v value.Value) bool {
	return jinja.Is[*value.List](v) || jinja.Is[*value.Dict](v) || jinja.Is[*value.Set](v)
}

func isUnhashable(v value.Value) bool {
	return isMutable(v) || v.TypeName() == "dict_keys" || v.TypeName() == "dict_items"
}

type traverseArgs struct {
	Key       value.Value `arg:"key" doc:"The path."`
	Fallback  value.Value `arg:"default=None" doc:"What to give where it leads nowhere."`
	Delimiter string      `arg:"delimiter=':'" doc:"What parts the steps of the path."`
}

func traverseFilter(_ *jinja.State, v value.Value, a *traverseArgs) (value.Value, error) {
	return nested.Traverse(v, jinja.Plain(a.Key), a.Fallback, a.Delimiter), jinja.Defined(a.Key)
}

func toBool(v value.Value) bool {
	if jinja.Is[value.String](v) || jinja.Is[jinja.Markup](v) {
		return slices.Contains([]string{"yes", "true", "1"}, strings.ToLower(value.Str(v)))
	}
	if n, whole := value.AsBig(v); whole {
		return n.Sign() > 0
	}
	return isUnhashable(v) && value.Truth(v)
}
