package eval

// Equal compares two items of a list or a set. An item equals itself, even if
// it is a function.
func (ev *Evaluator) Equal(a, b Value) bool {
	x, y := ev.Force(a), ev.Force(b)
	switch a.(type) {
	case *Thunk, *Closure, *Builtin, *Attrs, *List:
		if a == b {
			return true
		}
	}
	return ev.equal(x, y, 0)
}

func (ev *Evaluator) equal(a, b Value, at Pos) bool {
	switch x := a.(type) {
	case *String:
		y, ok := b.(*String)
		return ok && x.Text == y.Text
	case Int:
		if y, ok := b.(Float); ok {
			return Float(x) == y
		}
		y, ok := b.(Int)
		return ok && x == y
	case Float:
		y, ok := asFloat(b)
		return ok && float64(x) == y
	case NullType, Bool, Path:
		return a == b
	case *List:
		y, ok := b.(*List)
		return ok && len(x.Items) == len(y.Items) && ev.equalLists(x, y, at)
	case *Attrs:
		y, ok := b.(*Attrs)
		return ok && ev.equalSets(x, y, at)
	}
	return false
}

func (ev *Evaluator) equalLists(a, b *List, at Pos) bool {
	ev.Enter(at)
	same := true
	for i := 0; same && i < len(a.Items); i++ {
		same = ev.Equal(a.Items[i], b.Items[i])
	}
	ev.Leave()
	return same
}

func (ev *Evaluator) equalSets(a, b *Attrs, at Pos) bool {
	ev.Enter(at)
	same := len(a.Items) == len(b.Items)
	if ev.IsDerivation(a) && ev.IsDerivation(b) && a.Get(SymOutPath) != nil && b.Get(SymOutPath) != nil {
		same = ev.Equal(a.Get(SymOutPath), b.Get(SymOutPath))
	} else {
		for i := 0; same && i < len(a.Items); i++ {
			same = a.Items[i].Name == b.Items[i].Name && ev.Equal(a.Items[i].Value, b.Items[i].Value)
		}
	}
	ev.Leave()
	return same
}

// IsDerivation reports whether a set says that it is one.
func (ev *Evaluator) IsDerivation(a *Attrs) bool {
	kind, ok := ev.Force(a.Get(SymType)).(*String)
	return ok && kind.Text == "derivation"
}

// Less is "a < b".
func (ev *Evaluator) Less(a, b Value) bool { return ev.less(ev.Force(a), ev.Force(b), 0) }

func (ev *Evaluator) less(a, b Value, at Pos) bool {
	switch x := a.(type) {
	case Int:
		if y, ok := b.(Int); ok {
			return x < y
		}
		if y, ok := b.(Float); ok {
			return Float(x) < y
		}
	case Float:
		if y, ok := asFloat(b); ok {
			return float64(x) < y
		}
	case *String:
		if y, ok := b.(*String); ok {
			return x.Text < y.Text
		}
	case Path:
		if y, ok := b.(Path); ok {
			return x < y
		}
	case *List:
		if y, ok := b.(*List); ok {
			return ev.lessList(x.Items, y.Items, at)
		}
	}
	panic(ev.errorAt(at, "cannot compare %s with %s", Describe(a), Describe(b)))
}

func (ev *Evaluator) lessList(a, b []Value, at Pos) bool {
	ev.Enter(at)
	less := len(a) < len(b)
	for i := range min(len(a), len(b)) {
		if !ev.Equal(a[i], b[i]) {
			less = ev.Less(a[i], b[i])
			break
		}
	}
	ev.Leave()
	return less
}
