package eval

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/diag"
)

// Attr is an attribute. Pos is where it was defined, if anywhere.
type Attr struct {
	Name  Symbol
	Pos   Pos
	Value Value
}

// Attrs is an attribute set. Its items are sorted by symbol.
type Attrs struct{ Items []Attr }

func (*Attrs) TypeOf() string { return "set" }

// EmptyAttrs returns a set with room for n items, which the caller must append
// in order. A small one takes one allocation.
func EmptyAttrs(n int) *Attrs {
	switch n {
	case 1:
		block := new(struct {
			Attrs
			room [1]Attr
		})
		block.Items = block.room[:0]
		return &block.Attrs
	case 2:
		block := new(struct {
			Attrs
			room [2]Attr
		})
		block.Items = block.room[:0]
		return &block.Attrs
	case 3:
		block := new(struct {
			Attrs
			room [3]Attr
		})
		block.Items = block.room[:0]
		return &block.Attrs
	}
	return &Attrs{make([]Attr, 0, n)}
}

// NewAttrs takes over items in any order. Of those that share a name, the first wins.
func NewAttrs(items []Attr) *Attrs {
	SortAttrs(items)
	return &Attrs{slices.CompactFunc(items, func(a, b Attr) bool { return a.Name == b.Name })}
}

// SortAttrs sorts by symbol, and keeps the order of those that share one.
func SortAttrs(items []Attr) {
	bySymbol := func(a, b Attr) int { return cmp.Compare(a.Name, b.Name) }
	if len(items) <= 20 {
		slices.SortStableFunc(items, bySymbol)
		return
	}
	if slices.IsSortedFunc(items, bySymbol) {
		return
	}
	// Sorting plain numbers is several times faster than a stable sort in place.
	order := make([]uint64, len(items))
	for i, item := range items {
		order[i] = uint64(item.Name)<<32 | uint64(i)
	}
	slices.Sort(order)
	unsorted := slices.Clone(items)
	for i, key := range order {
		items[i] = unsorted[uint32(key)]
	}
}

// Fields is a small set in the making.
type Fields map[string]Value

// Record returns a set of fields.
func (ev *Evaluator) Record(fields Fields) *Attrs {
	items := make([]Attr, 0, len(fields))
	for name, v := range fields {
		items = append(items, Attr{Name: ev.Intern(name), Value: v})
	}
	return NewAttrs(items)
}

// Index returns the place of a name in Items, or -1.
func (a *Attrs) Index(name Symbol) int {
	items := a.Items
	low, high := 0, len(items)
	for high-low > 4 {
		if middle := int(uint(low+high) / 2); items[middle].Name <= name {
			low = middle
		} else {
			high = middle
		}
	}
	for ; low < high; low++ {
		if items[low].Name == name {
			return low
		}
	}
	return -1
}

// Get returns the value of a name, which may be a thunk, or nil.
func (a *Attrs) Get(name Symbol) Value {
	if i := a.Index(name); i >= 0 {
		return a.Items[i].Value
	}
	return nil
}

// Update is "a // b".
func (a *Attrs) Update(b *Attrs) *Attrs {
	left, right := a.Items, b.Items
	if len(left) == 0 {
		return b
	}
	if len(right) == 0 {
		return a
	}
	result := EmptyAttrs(len(left) + len(right))
	merged := result.Items
	for _, attr := range right {
		n := 0
		for n < len(left) && left[n].Name < attr.Name {
			n++
		}
		merged = append(append(merged, left[:n]...), attr)
		if left = left[n:]; len(left) > 0 && left[0].Name == attr.Name {
			left = left[1:]
		}
	}
	result.Items = append(merged, left...)
	return result
}

// Sorted returns the attributes in the order of their names. The caller must not change them.
func (ev *Evaluator) Sorted(a *Attrs) []Attr {
	byName := func(a, b Attr) int { return strings.Compare(ev.names[a.Name].Text, ev.names[b.Name].Text) }
	if slices.IsSortedFunc(a.Items, byName) {
		return a.Items
	}
	sorted := slices.Clone(a.Items)
	slices.SortFunc(sorted, byName)
	return sorted
}

// Require is Get for a name that must be there.
func (ev *Evaluator) Require(a *Attrs, name Symbol) Value {
	v := a.Get(name)
	if v == nil {
		panic(ev.missing(0, a, ev.Name(name).Text))
	}
	return v
}

func (ev *Evaluator) missing(at Pos, a *Attrs, name string) *Error {
	return ev.errorAt(at, "attribute '%s' missing", name).WithHint(ev.didYouMean(name, a))
}

func (ev *Evaluator) didYouMean(name string, among *Attrs) string {
	var names []string
	for _, attr := range ev.Sorted(among) {
		names = append(names, ev.Name(attr.Name).Text)
	}
	return diag.DidYouMean(name, names)
}
