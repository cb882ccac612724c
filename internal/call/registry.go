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
	kind    string
	modules map[string]func() []F

	mu     sync.Mutex
	loaded map[string]map[string]F
}

// NewRegistry returns a registry of modules. Errors call its functions a kind,
// such as "state".
func NewRegistry[F Declared](kind string, modules map[string]func() []F) *Registry[F] {
	return &Registry[F]{kind: kind, modules: modules, loaded: map[string]map[string]F{}}
}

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
	candidates := append(r.Names(module), r.Names(diag.Nearest(module, r.Modules()))...)
	return f, &NotFoundError{r.kind, name, diag.DidYouMean(name, candidates)}
}

// Find returns a function, if it exists.
func (r *Registry[F]) Find(name string) (F, bool) {
	module, _, _ := strings.Cut(name, ".")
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
func (r *Registry[F]) Modules() []string { return slices.Sorted(maps.Keys(r.modules)) }

// Names returns the full names of a module's functions, sorted.
func (r *Registry[F]) Names(module string) []string {
	return slices.Sorted(maps.Keys(r.functions(module)))
}

func (r *Registry[F]) functions(module string) map[string]F {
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
