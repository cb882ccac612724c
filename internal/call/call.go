// Package call declares a function once. One argument struct gives the names,
// order, types, defaults and documentation; binding, suggestions, sys.doc and
// the reference pages all read it. States, execution functions and template
// filters are all declared this way.
//
// A field's arg tag is spelled like a Python parameter:
//
//	type replaceArgs struct {
//		Name    string           `arg:"name" doc:"The file."`
//		Count   int              `arg:"count=0" doc:"At most this many; 0 is all."`
//		Backup  value.Value      `arg:"backup='.bak'" doc:"A suffix, or False."`
//		Rest    []value.Value    `arg:"*args" doc:"..."`
//		Options *value.Dict      `arg:"**kwargs" doc:"..."`
//		_       call.Unsupported `arg:"use_vt=False"`
//	}
//
// Embedded structs add their fields in place. See Unpack for the field types.
package call

import (
	"reflect"
	"sync"

	"pinch/internal/value"
)

// Args are the arguments of one call.
type Args struct {
	Positional []value.Value
	// Keywords has String keys, and may be nil.
	Keywords *value.Dict
	// Foreign, if set, tells the keywords that count only if the function declares them.
	Foreign func(name string) bool
	// Fleeting says that the call keeps nothing, so another may reuse its argument struct.
	Fleeting bool
}

// Mixed reads arguments as configuration files write them: a dict of keywords,
// or a list in which each dict holds keywords and any other item is positional.
func Mixed(written value.Value) Args {
	args := Args{Keywords: value.NewDict()}
	for _, item := range value.Items(written) {
		if keywords, ok := item.(*value.Dict); ok {
			args.Keywords.Update(keywords)
		} else {
			args.Positional = append(args.Positional, item)
		}
	}
	return args
}

// Callable is the ability of a value to be called from a template.
type Callable interface {
	value.Value
	Call(args Args) (value.Value, error)
}

// Caller is how a template reaches execution functions.
type Caller interface {
	// Call runs "module.function".
	Call(name string, args Args) (value.Value, error)
	// Resolve returns nil if "module.function" exists, and else an error with a suggestion.
	Resolve(name string) error
	// Modules lists the modules, and Names the "module.function" names in one.
	Modules() []string
	Names(module string) []string
}

// Func is a declared function that runs in a context C and returns an R.
type Func[C, R any] struct {
	Name string
	// Doc is a sentence or a few, in Markdown.
	Doc string
	// Signature reads the argument struct on first use.
	Signature func() *Signature
	// Available, if set, says why the host cannot run the function now.
	Available func() error
	// Pure says that it has no effect outside the data that it is given.
	Pure bool

	run func(C, Args) (R, error)
}

// Declare makes a Func of fn. A points to the struct that declares its parameters.
//
// A is the pointer, here and in what wraps this, because Go compiles one copy for
// all pointers but one for each struct. Those would add megabytes to the binary.
func Declare[C, A, R any](name, doc string, fn func(C, A) (R, error)) *Func[C, R] {
	signature := sync.OnceValue(func() *Signature { return signatureOf(name, reflect.TypeFor[A]().Elem()) })
	var spare sync.Pool
	run := func(c C, args Args) (R, error) {
		var bound any
		if args.Fleeting {
			defer func() { spare.Put(bound) }()
			bound = spare.Get()
		}
		if bound == nil {
			bound = reflect.New(signature().defaults.Type()).Interface()
		}
		if err := signature().bind(reflect.ValueOf(bound).Elem(), args); err != nil {
			var none R
			return none, err
		}
		return fn(c, bound.(A))
	}
	return &Func[C, R]{Name: name, Doc: doc, Signature: signature, run: run}
}

// Bind reads args into a new A, for options that are no function of their own.
// Errors call them name.
func Bind[A any](name string, args Args) (*A, error) {
	bound := new(A)
	return bound, signatureOf(name, reflect.TypeFor[A]()).bind(reflect.ValueOf(bound).Elem(), args)
}

// Call binds args and runs the function.
func (f *Func[C, R]) Call(c C, args Args) (R, error) { return f.run(c, args) }

// Declaration returns what is known of the function without running it.
func (f *Func[C, R]) Declaration() Declaration { return Declaration{f.Name, f.Doc, f.Signature} }

// Alias returns the same function under another name.
func (f *Func[C, R]) Alias(name string) *Func[C, R] {
	alias := *f
	alias.Name, alias.Doc = name, "Another name for `"+f.Name+"`."
	return &alias
}

// Declaration describes a function of any kind.
type Declaration struct {
	Name, Doc string
	Signature func() *Signature
}

// NoArgs is the argument struct of a function that takes none.
type NoArgs struct{}
