package value

import "slices"

// DeepCopy returns a value that shares nothing mutable with v. As in Python,
// a container that v holds twice is copied once.
func DeepCopy(v Value) Value { return copier{}.copy(v) }

// DeepCopy is the function of that name, for a dict.
func (d *Dict) DeepCopy() *Dict { return copier{}.dict(d) }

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
	case *Set:
		return &Set{*v.members.Clone()}
	}
	return v
}

func (c copier) dict(d *Dict) *Dict {
	clone := d.Clone()
	c[d] = clone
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
