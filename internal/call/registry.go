package call

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"pinch/internal/diag"
)

// Declared is a function of any kind.
type Declared interface{ Declaration() Declaration }

// Registry finds functions by "module.function". A module declares its
// functions when one is first asked for, so the others cost nothing.
type Registry[F Declared] struct {
	// Overlay, if set, holds more functions, which win. Set it before the registry is shared.
	Overlay Overlay[F]

	*builtIn[F]
}

// Overlay is the functions that a tree adds to a Registry. It may be slow to
// answer for all modules, but not for one. builtIn says that the registry has a
// module of that name.
type Overlay[F Declared] interface {
	Find(name string, builtIn bool) (F, bool)
	Modules() []string
	Names(module string, builtIn bool) []string
	// Explain says why a module is missing, or is "".
	Explain(module string) string
}

type builtIn[F Declared] struct {
	kind    string
	modules map[string]func() []F

	mu     sync.Mutex
	loaded map[string]map[string]F
}

// NewRegistry returns a registry of modules. Errors call its functions a kind,
// such as "state".
func NewRegistry[F Declared](kind string, modules map[string]func() []F) *Registry[F] {
	return &Registry[F]{builtIn: &builtIn[F]{kind: kind, modules: modules, loaded: map[string]map[string]F{}}}
}

// BuiltIn returns the registry without its overlay.
func (r *Registry[F]) BuiltIn() *Registry[F] { return &Registry[F]{builtIn: r.builtIn} }

// NotFoundError says that there is no such function.
type NotFoundError struct{ Kind, Name, Hint string }

func (e *NotFoundError) Error() string {
	message := e.Kind + " '" + e.Name + "' is not available"
	if e.Hint != "" {
		message += "; " + e.Hint
	}
	return message
}

// Lookup returns a function, or a NotFoundError with a suggestion.
func (r *Registry[F]) Lookup(name string) (F, error) {
	f, ok := r.Find(name)
	if ok {
		return f, nil
	}
	module, _, _ := strings.Cut(name, ".")
	own, hint := r.BuiltIn(), ""
	if r.Overlay != nil {
		hint = r.Overlay.Explain(module)
	}
	if hint == "" {
		hint = diag.DidYouMean(name, append(r.Names(module), own.Names(diag.Nearest(module, own.Modules()))...))
	}
	return f, &NotFoundError{r.kind, name, hint}
}

// Find returns a function, if it exists.
func (r *Registry[F]) Find(name string) (F, bool) {
	module, _, _ := strings.Cut(name, ".")
	if r.Overlay != nil {
		if f, ok := r.Overlay.Find(name, r.modules[module] != nil); ok {
			return f, true
		}
	}
	f, ok := r.functions(module)[name]
	return f, ok
}

// Describe returns the declaration of a function, if it exists.
func (r *Registry[F]) Describe(name string) (Declaration, bool) {
	if f, ok := r.Find(name); ok {
		return f.Declaration(), true
	}
	return Declaration{}, false
}

// Modules returns the names of the modules, sorted.
func (r *Registry[F]) Modules() []string {
	names := slices.Collect(maps.Keys(r.modules))
	if r.Overlay != nil {
		names = append(names, r.Overlay.Modules()...)
	}
	return sortedSet(names)
}

// Names returns the full names of a module's functions, sorted.
func (r *Registry[F]) Names(module string) []string {
	names := slices.Collect(maps.Keys(r.functions(module)))
	if r.Overlay != nil {
		names = append(names, r.Overlay.Names(module, r.modules[module] != nil)...)
	}
	return sortedSet(names)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *builtIn[F]) functions(module string) map[string]F {
	r.mu.Lock()
	defer r.mu.Unlock()
	functions, ok := r.loaded[module]
	if declare := r.modules[module]; !ok && declare != nil {
		functions = map[string]F{}
		for _, f := range declare() {
			functions[f.Declaration().Name] = f
		}
		r.loaded[module] = functions
	}
	return functions
}

// Catalog is a Registry of any kind, for those that only read declarations.
type Catalog interface {
	Modules() []string
	Names(module string) []string
	Describe(name string) (Declaration, bool)
}
