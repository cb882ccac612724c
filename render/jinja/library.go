package jinja

import (
	"maps"
	"slices"
	"sync"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// Library holds the filters, tests, global functions and extra tags of a
// dialect. Fill it before the first Parse.
type Library struct {
	Filters, Tests Table
	Globals        map[string]*Function
	Tags           map[string]Tag

	methods methodTables
}

// NewLibrary returns a library of what Jinja itself has.
func NewLibrary() *Library {
	l := &Library{Filters: make(Table, 192), Tests: make(Table, 48), Globals: map[string]*Function{}, Tags: map[string]Tag{}}
	l.methods = newMethodTables()
	l.Filters.Add(slices.Concat(textFilters(), numberFilters(), sequenceFilters(), selectionFilters(), htmlFilters())...)
	l.Tests.Add(tests()...)
	l.AddGlobals(globals()...)
	return l
}

// AddGlobals adds functions that every template sees.
func (l *Library) AddGlobals(functions ...*Function) {
	for _, f := range functions {
		l.Globals[f.Name] = f
	}
}

// Table holds filters or tests by name.
type Table map[string]*Filter

// Add stores filters, in place of any that have their names.
func (t Table) Add(filters ...*Filter) {
	for _, f := range filters {
		t[f.Name] = f
	}
}

func (t Table) unknown(kind, name string) *diag.Error {
	return diag.Errorf(diag.Pos{}, "no %s is named '%s'", kind, name).WithHint(diag.DidYouMean(name, slices.Sorted(maps.Keys(t))))
}

// Filter is a filter or a test. Its signature leaves out the value before the bar.
type Filter struct {
	call.Declaration

	lenient  bool
	shortcut func(out []byte, text string) []byte
	// Binding is apart from running, so that constant arguments are bound once.
	bind func(call.Args) (any, error)
	run  func(s *State, v value.Value, bound any) (value.Value, error)
}

// NewFilter declares a filter with the argument struct A, which fn must not change.
func NewFilter[A any](name, doc string, fn func(s *State, v value.Value, args A) (value.Value, error)) *Filter {
	binder := call.Declare(name, doc, func(_ struct{}, args A) (any, error) { return args, nil })
	return &Filter{
		Declaration: binder.Declaration(),
		bind:        func(args call.Args) (any, error) { return binder.Call(struct{}{}, args) },
		run:         func(s *State, v value.Value, bound any) (value.Value, error) { return fn(s, v, bound.(A)) },
	}
}

// NewPlainFilter declares a filter with no arguments.
func NewPlainFilter(name, doc string, fn func(v value.Value) (value.Value, error)) *Filter {
	return &Filter{
		Declaration: call.Declaration{Name: name, Doc: doc, Signature: func() *call.Signature { return noArguments().Signature() }},
		bind: func(args call.Args) (any, error) {
			if len(args.Positional)+args.Keywords.Len() > 0 {
				return nil, call.BadArgument("", "%s takes no arguments", name)
			}
			return struct{}{}, nil
		},
		run: func(_ *State, v value.Value, _ any) (value.Value, error) { return fn(v) },
	}
}

var noArguments = sync.OnceValue(func() *call.Func[struct{}, any] {
	return call.Declare("", "", func(struct{}, *call.NoArgs) (any, error) { return struct{}{}, nil })
})

// Lenient lets an undefined value reach the filter, and returns f.
func (f *Filter) Lenient() *Filter {
	f.lenient = true
	return f
}

// WithShortcut lets "{{ text | filter }}" append to the output without making a
// value, and returns f. The function gives nil for text that it leaves to the filter.
func (f *Filter) WithShortcut(appendResult func(out []byte, text string) []byte) *Filter {
	f.shortcut = appendResult
	return f
}

// Alias returns the same filter under another name.
func (f *Filter) Alias(name string) *Filter {
	alias := *f
	alias.Name, alias.Doc = name, "Another name for `"+f.Name+"`."
	return &alias
}

// WithoutArguments returns the filter with another meaning for when it has no arguments.
func (f *Filter) WithoutArguments(fn func(value.Value) (value.Value, error)) *Filter {
	changed := *f
	changed.bind = func(args call.Args) (any, error) {
		if len(args.Positional)+args.Keywords.Len() == 0 {
			return struct{}{}, nil
		}
		return f.bind(args)
	}
	changed.run = func(s *State, v value.Value, bound any) (value.Value, error) {
		if _, bare := bound.(struct{}); bare {
			return fn(v)
		}
		return f.run(s, v, bound)
	}
	return &changed
}

// Apply binds args and runs the filter. The state may be nil for one that does not use it.
func (f *Filter) Apply(s *State, v value.Value, args call.Args) (value.Value, error) {
	bound, err := f.bind(args)
	if err != nil {
		return nil, err
	}
	return f.apply(s, v, bound)
}

func (f *Filter) apply(s *State, v value.Value, bound any) (value.Value, error) {
	if !f.lenient {
		if err := Defined(v); err != nil {
			return nil, err
		}
	}
	result, err := f.run(s, v, bound)
	return value.OrNone(result), err
}

// Function is a global function.
type Function struct {
	*call.Func[*State, value.Value]
}

// NewFunction declares a global function with the argument struct A.
func NewFunction[A any](name, doc string, fn func(s *State, args A) (value.Value, error)) *Function {
	return &Function{call.Declare(name, doc, fn)}
}

// TypeName makes a Function a value.
func (*Function) TypeName() string { return "function" }

// Repr names the function.
func (f *Function) Repr() string { return "<function " + f.Name + ">" }
