package value

import (
	"iter"
	"slices"
	"sync"
)

// Dict is a mutable mapping that keeps the order of insertion. Get, Set and
// Delete take a string key; Lookup, Put and Remove take any Hashable one.
// A nil *Dict reads as empty. Concurrent reads are safe.
type Dict struct {
	entries []entry
	// Most dicts are small, and a scan beats a map: this stays nil until needed.
	index *dictIndex
	// marks has the markOf each string that is or was a key, so most searches for an absent one need no scan.
	marks   uint64
	removed int32 // entries whose key is nil
	// shared says that other dicts may have the same entries and index, so
	// that a change must copy them first. Such a dict holds only scalars.
	shared bool
	frozen bool

	// Ordered marks what Salt holds as an OrderedDict: the data of an SLS or a
	// pillar file. The YAML writer sorts the keys of every other dict.
	Ordered bool
	// Aggregated marks what yamlex tagged !aggregate, for later merges.
	Aggregated bool
}

type entry struct{ key, value Value }

const largestScannedDict = 48

// lazy is an entry's value that is computed on first use.
type lazy struct{ get func() Value }

func newLazy(compute func() Value) *lazy { return &lazy{sync.OnceValue(compute)} }

func (*lazy) TypeName() string { return "lazy" }

func (e entry) resolved() Value {
	if l, ok := e.value.(*lazy); ok {
		return l.get()
	}
	return e.value
}

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// NewDictSized returns an empty dict with room for n entries.
func NewDictSized(n int) *Dict {
	if n != 1 {
		return &Dict{entries: make([]entry, 0, n)}
	}
	// Each argument of each state is such a dict, and this is one allocation.
	single := &struct {
		Dict
		room [1]entry
	}{}
	single.entries = single.room[:0]
	return &single.Dict
}

func (*Dict) TypeName() string { return "dict" }

// Len returns the number of entries.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries) - int(d.removed)
}

// Get returns the value under key, or nil.
func (d *Dict) Get(key string) Value { return d.at(d.findString(key)) }

// Lookup returns the value under key, or nil.
func (d *Dict) Lookup(key Value) Value { return d.at(d.find(key)) }

// Has reports whether key is present.
func (d *Dict) Has(key string) bool { return d.findString(key) >= 0 }

// Contains reports whether key is present.
func (d *Dict) Contains(key Value) bool { return d.find(key) >= 0 }

// Text returns the str() of the value under key, or "" if it is absent or None.
func (d *Dict) Text(key string) string {
	if v := d.Get(key); !IsNone(v) {
		return Str(v)
	}
	return ""
}

// Dict returns the dict under key, or nil if there is none.
func (d *Dict) Dict(key string) *Dict {
	child, _ := d.Get(key).(*Dict)
	return child
}

// Set stores v under key and returns d, so that calls chain.
func (d *Dict) Set(key string, v Value) *Dict { return d.Put(String(key), v) }

// SetLazy stores a value that compute gives on first use, once for all copies.
func (d *Dict) SetLazy(key string, compute func() Value) *Dict {
	return d.Set(key, newLazy(compute))
}

// IsLazy reports whether an entry was made by SetLazy.
func (d *Dict) IsLazy(key Value) bool {
	i := d.find(key)
	if i < 0 {
		return false
	}
	_, is := d.entries[i].value.(*lazy)
	return is
}

// Put stores v under key and returns d. An unset v is stored as None.
func (d *Dict) Put(key, v Value) *Dict {
	v = OrNone(v)
	d.willChange()
	if i := d.find(key); i >= 0 {
		d.entries[i].value = v
		return d
	}
	d.entries = append(d.entries, entry{OrNone(key), v})
	d.mark(key)
	switch {
	case int(d.removed) > len(d.entries)/2, d.index == nil && len(d.entries) > largestScannedDict:
		d.reindex()
	case d.index != nil:
		d.index.add(OrNone(key), len(d.entries)-1)
	}
	return d
}

// Delete removes key and returns its value, or nil.
func (d *Dict) Delete(key string) Value { return d.Remove(String(key)) }

// Remove removes key and returns its value, or nil.
func (d *Dict) Remove(key Value) Value {
	i := d.find(key)
	if i < 0 {
		return nil
	}
	old := d.entries[i].resolved()
	if d.willChange(); d.index != nil {
		d.index.remove(key)
	}
	d.entries[i] = entry{}
	d.removed++
	return old
}

// Clear removes every entry.
func (d *Dict) Clear() {
	d.willChange()
	*d = Dict{Ordered: d.Ordered}
}

// Update stores every entry of other in d, and returns d.
func (d *Dict) Update(other *Dict) *Dict {
	for e := range other.live() {
		d.Put(e.key, e.value)
	}
	return d
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return NewDict()
	}
	clone := *d
	if clone.frozen = false; !d.shared {
		clone.entries, clone.index = slices.Clone(d.entries), d.index.clone()
	}
	return &clone
}

func (d *Dict) unshare() {
	if d.shared {
		d.entries, d.index, d.shared = slices.Clone(d.entries), d.index.clone(), false
	}
}

// All yields each key and value, in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for e := range d.live() {
			if !yield(e.key, e.resolved()) {
				return
			}
		}
	}
}

// Iterate yields each key, in order.
func (d *Dict) Iterate() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for e := range d.live() {
			if !yield(e.key) {
				return
			}
		}
	}
}

// Keys returns the keys, in order.
func (d *Dict) Keys() []Value { return slices.AppendSeq(make([]Value, 0, d.Len()), d.Iterate()) }

// Only returns the entry of a dict that has exactly one, such as an item of a
// state's argument list.
func (d *Dict) Only() (key, v Value, ok bool) {
	if d.Len() != 1 {
		return nil, nil, false
	}
	e := d.first()
	return e.key, e.resolved(), true
}

// FirstKey returns the oldest key, or nil.
func (d *Dict) FirstKey() Value {
	if d.Len() == 0 {
		return nil
	}
	return d.first().key
}

func (d *Dict) first() entry {
	i := 0
	for d.entries[i].key == nil {
		i++
	}
	return d.entries[i]
}

// live ends even if the loop's body adds entries.
func (d *Dict) live() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		if d == nil {
			return
		}
		for i, n := 0, len(d.entries); i < min(n, len(d.entries)); i++ {
			if e := d.entries[i]; e.key != nil && !yield(e) {
				return
			}
		}
	}
}

func (d *Dict) at(i int) Value {
	if i < 0 {
		return nil
	}
	return d.entries[i].resolved()
}
