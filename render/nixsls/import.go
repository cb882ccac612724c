package nixsls

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/nix/eval"
	"pinch/render/json"
)

// toNix converts Salt's data as JSON would. What a container holds is converted
// when it is read, so a slow grain costs nothing until then.
func toNix(ev *eval.Evaluator, v value.Value) eval.Value {
	switch v := v.(type) {
	case nil, value.NoneType:
		return eval.Null
	case value.Bool:
		return eval.Bool(v)
	case value.Int:
		return eval.Int(v)
	case value.BigInt:
		panic(ev.Errorf("the integer %s does not fit in Nix's 64 bits", value.Str(v)))
	case value.Float:
		return eval.Float(v)
	case value.String:
		return eval.NewString(string(v))
	case value.Bytes:
		return eval.NewString(string(v))
	case *value.Dict:
		return lazySet(ev, v.Keys(), func(key value.Value) (value.Value, error) { return v.Lookup(key), nil })
	case tree:
		return lazySet(ev, slices.Collect(v.Iterate()), v.Index)
	case value.Iterable:
		var items []eval.Value
		for item := range v.Iterate() {
			items = append(items, ev.Lazy(func() eval.Value { return toNix(ev, item) }))
		}
		return eval.NewList(items...)
	case call.Callable:
		return &eval.Builtin{Unary: func(argument eval.Value) eval.Value {
			data, _ := newExporter(ev, "the argument").export(argument, 0)
			result, err := v.Call(call.Args{Positional: []value.Value{data}})
			ev.Check(err)
			return toNix(ev, result)
		}}
	}
	return eval.NewString(value.Str(v))
}

// tree is a mapping that is no dict, such as "capable".
type tree interface {
	value.Iterable
	value.Indexable
}

func lazySet(ev *eval.Evaluator, keys []value.Value, lookup func(value.Value) (value.Value, error)) eval.Value {
	fields := make(eval.Fields, len(keys))
	for _, key := range keys {
		fields[attributeName(key)] = ev.Lazy(func() eval.Value {
			v, err := lookup(key)
			ev.Check(err)
			return toNix(ev, v)
		})
	}
	return ev.Record(fields)
}

func attributeName(key value.Value) string {
	switch key.(type) {
	case value.Bool, value.NoneType:
		name, _ := json.Dump(key, json.Options{}) // These cannot fail.
		return name
	}
	return value.Str(key)
}
