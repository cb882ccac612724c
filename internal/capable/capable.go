// Package capable is the template variable of that name: a tree in which a
// template looks up what this host can do. Nothing is read until it is asked
// for, and no path through it fails.
package capable

import (
	"iter"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// New returns the root of the tree.
func New(functions, states call.Catalog, config, pillar *value.Dict) value.Value {
	names := func() []string { return []string{"modules", "states", "config", "pillars"} }
	return &branch{names, func(name string) value.Value {
		switch name {
		case "modules":
			return catalog(functions)
		case "states":
			return catalog(states)
		case "config":
			return data(config)
		case "pillars":
			return data(pillar)
		}
		return nil
	}}
}

// branch is an inner node. child returns nil for a name that it lacks.
type branch struct {
	names func() []string
	child func(name string) value.Value
}

func (*branch) TypeName() string { return "capable" }
func (b *branch) Len() int       { return len(b.names()) }
func (b *branch) Repr() string   { return value.Repr(value.StringList(b.names()...)) }

func (b *branch) Iterate() iter.Seq[value.Value] { return value.StringList(b.names()...).Iterate() }
func (b *branch) Contains(name value.Value) bool { return b.child(value.Str(name)) != nil }

func (b *branch) Index(key value.Value) (value.Value, error) { return b.Attr(value.Str(key)) }
func (*branch) Call(call.Args) (value.Value, error)          { return nothing{}, nil }

func (b *branch) Attr(name string) (value.Value, error) {
	if found := b.child(name); found != nil {
		return found, nil
	}
	return nothing{}, nil
}

// nothing is a wrong branch: false, empty, and the result of whatever is done to it.
type nothing struct{}

func (nothing) TypeName() string                       { return "capable" }
func (nothing) Len() int                               { return 0 }
func (nothing) Repr() string                           { return "" }
func (nothing) Iterate() iter.Seq[value.Value]         { return value.Tuple{}.Iterate() }
func (nothing) Attr(string) (value.Value, error)       { return nothing{}, nil }
func (nothing) Index(value.Value) (value.Value, error) { return nothing{}, nil }
func (nothing) Call(call.Args) (value.Value, error)    { return nothing{}, nil }

func (nothing) Equal(other value.Value) bool {
	return other == value.Value(nothing{}) || other == value.Value(value.False)
}

// data makes a branch of a dict, so that a missing key is a wrong branch.
func data(v value.Value) value.Value {
	dict, ok := v.(*value.Dict)
	if !ok {
		return v
	}
	return &branch{
		names: func() []string { return value.Strings(value.Tuple(dict.Keys())) },
		child: func(name string) value.Value { return data(dict.Get(name)) },
	}
}

// catalog also takes "module.function" as one name.
func catalog(c call.Catalog) value.Value {
	return &branch{c.Modules, func(name string) value.Value {
		if strings.Contains(name, ".") {
			return function(c, name)
		}
		functions := c.Names(name)
		if len(functions) == 0 {
			return nil
		}
		for i := range functions {
			functions[i] = strings.TrimPrefix(functions[i], name+".")
		}
		return &branch{func() []string { return functions }, func(short string) value.Value { return function(c, name+"."+short) }}
	}}
}

func function(c call.Catalog, name string) value.Value {
	declaration, ok := c.Describe(name)
	if !ok {
		return nil
	}
	// A parameter that only fails is no capability.
	params, args, kwargs, defaults := value.NewList(), value.NewList(), value.NewDict(), value.NewList()
	for _, p := range declaration.Signature().Params {
		if call.Is[call.Unsupported](p) {
			continue
		}
		if params.Append(value.String(p.Name)); p.Default == nil {
			args.Append(value.String(p.Name))
		} else {
			kwargs.Set(p.Name, p.Default)
			defaults.Append(p.Default)
		}
	}
	signature := value.NewDict().Set("params", params).Set("args", args).Set("kwargs", kwargs).
		Set("defaults", defaults).Set("spec", declaration.Signature().Spec())
	doc := value.NewDict().
		Set("has_parameter", &question{func(name string) bool { return slices.Contains(value.Strings(params), name) }}).
		Set("contains", &question{func(text string) bool { return strings.Contains(normalised(declaration.Text()), normalised(text)) }})
	return data(value.NewDict().Set("name", value.String(name)).Set("signature", signature).Set("doc", doc))
}

// normalised keeps a phrase from depending on case, or on where a line breaks.
func normalised(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// question is a method that takes a text and answers yes or no.
type question struct{ answer func(string) bool }

func (*question) TypeName() string { return "method" }

func (q *question) Call(args call.Args) (value.Value, error) {
	return value.Bool(len(args.Positional) == 1 && q.answer(value.Str(args.Positional[0]))), nil
}
