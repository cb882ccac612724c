package value

import "slices"

// DeepCopy returns a value that shares nothing mutable with v. As in Python,
// a container that v holds twice is copied once.
func DeepCopy(v Value) Value { return copier{}.copy(v) }

// DeepCopy is the function of that name, for a dict.
func (d *Dict) DeepCopy() *Dict { return copier{}.dict(d) }

// ForCopying makes copies of v cheap, and returns it: those of a dict of
// scalars share its entries until either changes. Call it before another
// goroutine sees v, and only on data that does not hold itself.
func ForCopying(v Value) Value {
	switch v := v.(type) {
	case *List:
		for _, item := range v.Items {
			ForCopying(item)
		}
	case *Dict:
		onlyScalars := true
		for _, e := range v.entries {
			switch ForCopying(e.value).(type) {
			case *Dict, *List, *Set, Tuple, *lazy:
				onlyScalars = false
			}
		}
		v.shared = onlyScalars
	}
	return v
}

type copier map[Value]Value

func (c copier) copy(v Value) Value {
	switch v := v.(type) {
	case *Dict:
		if done, ok := c[v]; ok {
			return done
		}
		return c.dict(v)
	case *List:
		if done, ok := c[v]; ok {
			return done
		}
		list := &List{Aggregated: v.Aggregated}
		c[v] = list
		list.Items = c.items(v.Items)
		return list
	case Tuple:
		return Tuple(c.items(v))
	case *lazy:
		return newLazy(func() Value { return DeepCopy(v.get()) })
	case *Set:
		return &Set{*v.members.Clone()}
	}
	return v
}

func (c copier) dict(d *Dict) *Dict {
	clone := d.Clone()
	if c[d] = clone; clone.shared {
		return clone
	}
	for i := range clone.entries {
		clone.entries[i].value = c.copy(clone.entries[i].value)
	}
	return clone
}

func (c copier) items(items []Value) []Value {
	items = slices.Clone(items)
	for i := range items {
		items[i] = c.copy(items[i])
	}
	return items
}
