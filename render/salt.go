package render

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// saltFunctions is the variable "salt".
type saltFunctions struct{ scope *Scope }

// SaltVariable returns what templates know as "salt", for use under another name.
func SaltVariable(functions call.Caller) value.Value { return saltFunctions{&Scope{Salt: functions}} }

func (saltFunctions) TypeName() string { return "LazyLoader" }
func (saltFunctions) Truth() bool      { return true }

func (s saltFunctions) Index(key value.Value) (v value.Value, _ error) {
	if s.Contains(key) {
		v = &saltFunction{s.scope.Salt, value.Str(key)}
	}
	return v, nil
}

func (s saltFunctions) Contains(key value.Value) bool {
	name, ok := key.(value.String)
	return ok && s.scope.Salt.Resolve(string(name)) == nil
}

func (s saltFunctions) Attr(name string) (v value.Value, _ error) {
	switch {
	case name == "get":
		v = saltMethod(s.get)
	case name == "keys":
		v = saltMethod(func(call.Args) (value.Value, error) { return value.NewList(slices.Collect(s.Iterate())...), nil })
	case len(s.scope.Salt.Names(name)) > 0:
		v = &saltModule{s, name}
	}
	return v, nil
}

func (s saltFunctions) get(args call.Args) (value.Value, error) {
	if len(args.Positional) == 0 || len(args.Positional) > 2 {
		return nil, errors.New("salt.get takes the name of a function, and perhaps a default")
	}
	if s.Contains(args.Positional[0]) {
		return s.Index(args.Positional[0])
	}
	if len(args.Positional) == 2 {
		return args.Positional[1], nil
	}
	return args.Keywords.Get("default"), nil
}

func (s saltFunctions) Iterate() iter.Seq[value.Value] {
	var names []string
	for _, module := range s.scope.Salt.Modules() {
		names = append(names, s.scope.Salt.Names(module)...)
	}
	return value.StringList(names...).Iterate()
}

func (s saltFunctions) Explain(key value.Value) error {
	name := value.Str(key)
	if nearest := diag.DidYouMean(name, s.scope.Salt.Modules()); nearest != "" {
		return fmt.Errorf("the module '%s' is not available; %s", name, nearest)
	}
	if err := s.scope.Salt.Resolve(name); err != nil {
		return err
	}
	return fmt.Errorf("salt has no attribute '%s'", name)
}

// saltModule is the "salt.pillar" of "salt.pillar.get".
type saltModule struct {
	all  saltFunctions
	name string
}

func (*saltModule) TypeName() string { return "module" }

func (m *saltModule) Attr(name string) (value.Value, error) {
	return m.all.Index(value.String(m.name + "." + name))
}

func (m *saltModule) Explain(key value.Value) error {
	return m.all.Explain(value.String(m.name + "." + value.Str(key)))
}

type saltFunction struct {
	caller call.Caller
	name   string
}

func (*saltFunction) TypeName() string { return "function" }
func (f *saltFunction) Repr() string   { return "<function " + f.name + ">" }

func (f *saltFunction) Call(args call.Args) (value.Value, error) { return f.caller.Call(f.name, args) }

type saltMethod func(call.Args) (value.Value, error)

func (saltMethod) TypeName() string                           { return "method" }
func (m saltMethod) Call(args call.Args) (value.Value, error) { return m(args) }
