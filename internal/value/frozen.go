package value

import "errors"

// ErrFrozen is the panic of a change to frozen data.
var ErrFrozen = errors.New("frozen data cannot change")

// Frozen returns a deep copy in which every change panics with ErrFrozen. Copies of it can change again.
func (d *Dict) Frozen() *Dict { return freeze(d.DeepCopy()).(*Dict) }

func freeze(v Value) Value {
	switch v := v.(type) {
	case *lazy:
		return newLazy(func() Value { return freeze(v.get()) })
	case *Dict:
		if !v.frozen {
			v.frozen = true
			for i := 0; i < len(v.entries) && !v.shared; i++ {
				v.entries[i].value = freeze(v.entries[i].value)
			}
		}
	case *List:
		if !v.frozen {
			v.frozen = true
			freeze(Tuple(v.Items))
		}
	case Tuple:
		for _, item := range v {
			freeze(item)
		}
	case *Set:
		v.members.frozen = true
	}
	return v
}

// WillChange must precede each change to the Items of a list that came from a template.
func (l *List) WillChange() {
	if l.frozen {
		panic(ErrFrozen)
	}
}

func (d *Dict) willChange() {
	if d.frozen {
		panic(ErrFrozen)
	}
	d.unshare()
}
