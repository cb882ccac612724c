package converge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/value"
)

// reference is one entry of a requisite, such as "file: /etc/motd". Its kind
// is a module, "sls", or "id" for a bare name.
type reference struct{ kind, name string }

func (r reference) String() string { return r.kind + ": " + r.name }

// parseReference returns an empty name for "module:" with no value, which Salt skips.
func parseReference(entry value.Value) (reference, error) {
	if name, ok := entry.(value.String); ok {
		return reference{"id", string(name)}, nil
	}
	dict, _ := entry.(*value.Dict)
	key, target, ok := dict.Only()
	if !ok {
		return reference{}, errors.New("each entry is an ID, or one 'module: name'")
	}
	kind := value.Str(key)
	if module, _, dotted := strings.Cut(kind, "."); dotted {
		return reference{}, fmt.Errorf("a requisite names the module alone; did you mean '%s'?", module)
	}
	name, isText := target.(value.String)
	if !isText && !value.IsNone(target) {
		return reference{}, fmt.Errorf("the name after '%s:' is read as %s; put quotes round it", kind, target.TypeName())
	}
	return reference{kind, string(name)}, nil
}

// index finds what a reference matches without a scan, unless it is a glob.
type index[T comparable] struct {
	matches map[reference][]T
	keys    []reference // in order, so that globs are repeatable
	globs   map[reference][]T
}

func newIndex[T comparable](size int) *index[T] {
	return &index[T]{matches: make(map[reference][]T, size), globs: map[reference][]T{}}
}

// add must get all the keys of one thing before those of the next.
func (x *index[T]) add(key reference, thing T) {
	list, known := x.matches[key]
	if !known {
		x.keys = append(x.keys, key)
	} else if list[len(list)-1] == thing {
		return
	}
	x.matches[key] = append(list, thing)
}

// find takes a name such as "a[1]" literally if there is such a state.
func (x *index[T]) find(ref reference) []T {
	exact := x.matches[ref]
	if !glob.IsPattern(ref.name) {
		return exact
	}
	found, cached := x.globs[ref]
	if cached {
		return found
	}
	seen := map[T]bool{}
	for _, key := range x.keys {
		if key.kind != ref.kind || key != ref && !glob.Match(ref.name, key.name) {
			continue
		}
		for _, thing := range x.matches[key] {
			if !seen[thing] {
				seen[thing] = true
				found = append(found, thing)
			}
		}
	}
	x.globs[ref] = found
	return found
}

// hint says what a reference that matches nothing may have meant.
func (x *index[T]) hint(ref reference) string {
	var names, modules []string
	for _, key := range x.keys {
		if key.kind == ref.kind {
			names = append(names, key.name)
		} else if key.name == ref.name && key.kind != "id" && !slices.Contains(modules, key.kind) {
			modules = append(modules, key.kind)
		}
	}
	if len(modules) > 0 {
		return fmt.Sprintf("did you mean '%s: %s'?", modules[0], ref.name)
	}
	if hint := diag.DidYouMean(ref.name, names); hint != "" {
		return hint
	}
	return "include the SLS that has it"
}
