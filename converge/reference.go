package converge

import (
	"cmp"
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
	if kind == "sls" { // Salt calls "app" by the name "app." where it is included as ".".
		return reference{kind, strings.TrimSuffix(string(name), ".")}, nil
	}
	return reference{kind, string(name)}, nil
}

// index finds what a reference matches without a scan, unless it starts with a wildcard.
type index[T comparable] struct {
	// entries are in order, so that matches are too. Those of one name form a chain.
	entries []indexEntry[T]
	chains  map[string]chain
	globs   map[reference][]T
	// byName holds the positions of the entries, sorted by name once a glob needs them.
	byName []int
}

type indexEntry[T any] struct {
	reference
	thing T
	next  int32 // 0 at the end of a chain
}

type chain struct{ first, last int32 }

func newIndex[T comparable](size int) *index[T] {
	return &index[T]{entries: make([]indexEntry[T], 0, size), chains: make(map[string]chain, size*2/3), globs: map[reference][]T{}}
}

// add must get all the keys of one thing before those of the next. A key's
// kind is the thing's module, or "sls".
func (x *index[T]) add(key reference, thing T) {
	added := int32(len(x.entries))
	named, known := x.chains[key.name]
	if !known {
		named.first = added
	} else if last := &x.entries[named.last]; last.reference == key && last.thing == thing {
		return
	} else {
		last.next = added
	}
	x.entries, x.chains[key.name] = append(x.entries, indexEntry[T]{key, thing, 0}), chain{named.first, added}
}

func (r reference) covers(kind string) bool { return r.kind == kind || r.kind == "id" && kind != "sls" }

func appendNew[T comparable](found []T, thing T) []T {
	if len(found) > 0 && found[len(found)-1] == thing {
		return found
	}
	return append(found, thing)
}

// exactly takes the name as it is, even if it looks like a glob.
func (x *index[T]) exactly(ref reference) (found []T) {
	named, more := x.chains[ref.name]
	for i := named.first; more; i, more = x.entries[i].next, x.entries[i].next != 0 {
		if ref.covers(x.entries[i].kind) {
			found = appendNew(found, x.entries[i].thing)
		}
	}
	return found
}

// find also takes a name such as "a[1]" literally if there is such a state.
func (x *index[T]) find(ref reference) []T {
	if !glob.IsPattern(ref.name) {
		return x.exactly(ref)
	}
	found, cached := x.globs[ref]
	if !cached {
		for _, i := range x.startingWith(ref.name[:strings.IndexAny(ref.name, "*?[")]) {
			if e := x.entries[i]; ref.covers(e.kind) && (e.name == ref.name || glob.Match(ref.name, e.name)) {
				found = appendNew(found, e.thing)
			}
		}
		x.globs[ref] = found
	}
	return found
}

// startingWith returns the positions of the entries whose names have a prefix, in order.
func (x *index[T]) startingWith(prefix string) []int {
	if len(x.byName) < len(x.entries) {
		for i := len(x.byName); i < len(x.entries); i++ {
			x.byName = append(x.byName, i)
		}
		slices.SortFunc(x.byName, func(a, b int) int { return strings.Compare(x.entries[a].name, x.entries[b].name) })
	}
	first, _ := slices.BinarySearchFunc(x.byName, prefix, func(i int, prefix string) int { return strings.Compare(x.entries[i].name, prefix) })
	end := first
	for end < len(x.byName) && strings.HasPrefix(x.entries[x.byName[end]].name, prefix) {
		end++
	}
	return slices.Sorted(slices.Values(x.byName[first:end]))
}

// hint says what a reference that matches nothing may have meant.
func (x *index[T]) hint(ref reference) string {
	var names []string
	for _, e := range x.entries {
		if ref.covers(e.kind) {
			names = append(names, e.name)
		} else if e.name == ref.name {
			return fmt.Sprintf("did you mean '%s'?", e.reference)
		}
	}
	return cmp.Or(diag.DidYouMean(ref.name, names), "include the SLS that has it")
}
