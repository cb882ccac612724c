package extension

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/python"
	"pinch/internal/system"
	"pinch/internal/value"
)

// catalogs returns the functions of a kind with the tree's, and pinch's alone.
func (k *caller) catalogs(kind Kind) (all, builtIn call.Catalog) {
	switch kind {
	case Modules:
		return k.c.Functions, k.c.Functions.BuiltIn()
	case States:
		return k.states, k.states.BuiltIn()
	}
	none := call.NewRegistry[*call.Func[struct{}, struct{}]]("", nil)
	none.Overlay = overlay[*call.Func[struct{}, struct{}]]{tree: k.Tree, kind: kind}
	return none, none.BuiltIn()
}

// resolve answers __salt__[name]: where the function is, or why there is none.
func (k *caller) resolve(kind Kind, name string) value.Value {
	_, builtIn := k.catalogs(kind)
	module, short, _ := strings.Cut(name, ".")
	isOurs := len(builtIn.Names(module)) > 0
	if kind != Proxies || k.device != nil {
		if f := k.find(k.c, kind, name, isOurs); f != nil {
			return value.Tuple{value.String("tree"), value.Tuple{value.Int(f.number), value.String(f.attribute)}}
		}
	}
	if declared, ok := builtIn.Describe(name); ok || isOurs && kind == States && short == "mod_watch" {
		return value.Tuple{value.String("built-in"), value.String(declared.Doc)}
	}
	missing := &call.NotFoundError{Kind: kind.traits().noun, Name: name, Hint: k.explain(k.c, kind, module)}
	if kind == Proxies && k.device == nil {
		missing.Hint = "this run is for no device; name one with --proxyid"
	}
	return value.Tuple{value.String("missing"), value.String(missing.Error())}
}

// list returns the names of one module's functions, or with None of all.
func (k *caller) list(kind Kind, module value.Value) value.Value {
	if kind == Proxies && k.device == nil {
		return value.Tuple{}
	}
	all, _ := k.catalogs(kind)
	if !value.IsNone(module) {
		return value.StringList(all.Names(value.Str(module))...)
	}
	var names []string
	for _, module := range all.Modules() {
		names = append(names, all.Names(module)...)
	}
	return value.StringList(names...)
}

func (k *caller) builtInDocs(kind Kind, module string) value.Value {
	_, builtIn := k.catalogs(kind)
	docs := value.NewDict()
	for _, name := range builtIn.Names(module) {
		declared, _ := builtIn.Describe(name)
		docs.Set(name, value.String(declared.Doc))
	}
	return docs
}

// callBuiltIn returns the result, the arguments if the function changed them, and any new environment.
func (k *caller) callBuiltIn(s *python.Session, kind Kind, name string, args call.Args) (value.Value, error) {
	// Salt's functions drop the keywords that its engine adds, and modules pass them along.
	for _, key := range args.Keywords.Keys() {
		if strings.HasPrefix(value.Str(key), "__") {
			args.Keywords.Remove(key)
		}
	}
	given := value.Tuple(flatten(args))
	before, err := s.Pack(given)
	if err != nil {
		return nil, err
	}
	// Python may have changed the host since anything was last observed.
	result, err := system.Write(k.c.Host, func(system.Writer) (value.Value, error) {
		if kind == States {
			return k.callState(name, args)
		}
		function, err := k.c.Functions.BuiltIn().Lookup(name)
		if err != nil {
			return nil, err
		}
		result, _, err := k.c.CallFunction(function, args)
		return result, err
	})
	if err != nil {
		return nil, err
	}
	var changed value.Value
	if after, err := s.Pack(given); err == nil && after != before {
		changed = given
	}
	return value.Tuple{result, changed, s.Environment()}, nil
}
