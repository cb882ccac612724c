package system

import (
	"reflect"
	"sync"
)

// Forecast is what a dry run would have changed so far. Each package under
// internal/system keeps facts of its own type in it, by name: a file by its
// path, a user by its name. A nil *Forecast is empty.
type Forecast struct {
	mu     sync.Mutex
	facts  map[factKey]any
	opaque bool
}

type factKey struct {
	kind reflect.Type
	name string
}

// NewForecast returns an empty forecast.
func NewForecast() *Forecast { return &Forecast{facts: map[factKey]any{}} }

// Expect records that the thing of this name would be as fact says.
func Expect[T any](f *Forecast, name string, fact T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.facts[factKey{reflect.TypeFor[T](), name}] = fact
}

// Expected returns what Expect last recorded for this type and name.
func Expected[T any](f *Forecast, name string) (fact T, ok bool) {
	if f == nil {
		return fact, false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	fact, ok = f.facts[factKey{reflect.TypeFor[T](), name}].(T)
	return fact, ok
}

// ExpectAnything records a change whose effects cannot be known beforehand,
// such as a command or the installation of a package.
func (f *Forecast) ExpectAnything() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opaque = true
}

// Opaque reports whether ExpectAnything was called.
func (f *Forecast) Opaque() bool {
	if f == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.opaque
}

// empty reports whether no earlier state would change anything that it knows of.
func (f *Forecast) empty() bool {
	if f == nil {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.opaque && len(f.facts) == 0
}
