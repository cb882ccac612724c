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
	// firsts has the start of each name's chain, and sorted the same by name once a glob needs it.
	firsts map[string]int32
	sorted []chain
	globs  map[reference][]T
}

type indexEntry[T any] struct {
	reference
	thing T
	next  int32 // 0 at the end of a chain
	last  int32 // set at the start of a chain
}

type chain struct {
	name  string
	first int32
}

func newIndex[T comparable](size int) *index[T] {
	return &index[T]{entries: make([]indexEntry[T], 0, size), firsts: make(map[string]int32, size*2/3), globs: map[reference][]T{}}
}

// add must get all the keys of one thing before those of the next. A key's
// kind is the thing's module, or "sls".
func (x *index[T]) add(key reference, thing T) {
	added := int32(len(x.entries))
	if first, known := x.firsts[key.name]; !known {
		x.firsts[key.name] = added
	} else if last := &x.entries[x.entries[first].last]; last.reference == key && last.thing == thing {
		return
	} else {
		last.next, x.entries[first].last = added, added
	}
	x.entries = append(x.entries, indexEntry[T]{key, thing, 0, added})
}

func (r reference) covers(kind string) bool { return r.kind == kind || r.kind == "id" && kind != "sls" }

// appendCovered adds the positions of those entries of a chain that are of the reference's kind.
func (x *index[T]) appendCovered(positions []int32, ref reference, first int32) []int32 {
	for i, more := first, true; more; i, more = x.entries[i].next, x.entries[i].next != 0 {
		if ref.covers(x.entries[i].kind) {
			positions = append(positions, i)
		}
	}
	return positions
}

// thingsAt takes positions in order, and gives each thing once.
func (x *index[T]) thingsAt(positions []int32) []T {
	found := make([]T, len(positions))
	for n, i := range positions {
		found[n] = x.entries[i].thing
	}
	return slices.Compact(found)
}

// exactly takes the name as it is, even if it looks like a glob.
func (x *index[T]) exactly(ref reference) []T {
	first, known := x.firsts[ref.name]
	if !known {
		return nil
	}
	return x.thingsAt(x.appendCovered(make([]int32, 0, fewMatches), ref, first))
}

// fewMatches are found again faster than they are remembered.
const fewMatches = 8

// find also takes a name such as "a[1]" literally if there is such a state.
func (x *index[T]) find(ref reference) []T {
	if !glob.IsPattern(ref.name) {
		return x.exactly(ref)
	}
	if found, cached := x.globs[ref]; cached {
		return found
	}
	positions, candidates := make([]int32, 0, fewMatches), x.startingWith(ref.name[:strings.IndexAny(ref.name, "*?[")])
	for _, c := range candidates {
		if c.name == ref.name || glob.Match(ref.name, c.name) {
			positions = x.appendCovered(positions, ref, c.first)
		}
	}
	slices.Sort(positions)
	found := x.thingsAt(positions)
	if max(len(candidates), len(found)) > fewMatches {
		x.globs[ref] = found
	}
	return found
}

func (x *index[T]) startingWith(prefix string) []chain {
	if len(x.sorted) < len(x.firsts) {
		x.sorted = make([]chain, 0, len(x.firsts))
		for name, first := range x.firsts {
			x.sorted = append(x.sorted, chain{name, first})
		}
		slices.SortFunc(x.sorted, func(a, b chain) int { return strings.Compare(a.name, b.name) })
	}
	start, _ := slices.BinarySearchFunc(x.sorted, prefix, func(c chain, prefix string) int { return strings.Compare(c.name, prefix) })
	end := start
	for end < len(x.sorted) && strings.HasPrefix(x.sorted[end].name, prefix) {
		end++
	}
	return x.sorted[start:end]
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
