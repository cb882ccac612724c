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

// Alike reports whether a deep copy is still just as its original is, in types
// and order too. It computes no lazy entry, and gives up on data that holds itself.
func Alike(copied, original Value) bool { return alike(copied, original, MaxDepth) }

func alike(copied, original Value, depth int) bool {
	each := func(a, b Value) bool { return depth > 0 && alike(a, b, depth-1) }
	switch a := copied.(type) {
	case *lazy:
		b, ok := original.(*lazy)
		return ok && (!a.used.Load() || each(a.get(), b.get()))
	case *Dict:
		b, ok := original.(*Dict)
		return ok && (a == b || slices.EqualFunc(a.entries, b.entries, func(x, y entry) bool { return each(x.key, y.key) && each(x.value, y.value) }))
	case *List:
		b, ok := original.(*List)
		return ok && slices.EqualFunc(a.Items, b.Items, each)
	case Tuple:
		b, ok := original.(Tuple)
		return ok && slices.EqualFunc(a, b, each)
	case String:
		b, ok := original.(String)
		return ok && a == b
	}
	return TypeName(copied) == TypeName(original) && Equal(copied, original)
}
