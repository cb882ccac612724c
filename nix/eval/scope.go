package eval

import "pinch/internal/diag"

// env holds the variables of one function call, let, rec or with.
type env struct {
	up    *env
	slots []Value
}

type envOfOne struct {
	env
	room [1]Value
}

func (e *envOfOne) fill(up *env, v Value) *env {
	e.up, e.slots, e.room[0] = up, e.room[:], v
	return &e.env
}

// newEnv takes one allocation for the common sizes.
func newEnv(up *env, size int) *env {
	switch size {
	case 1:
		return new(envOfOne).fill(up, nil)
	case 2:
		block := new(struct {
			env
			room [2]Value
		})
		block.up, block.slots = up, block.room[:]
		return &block.env
	case 3, 4:
		block := new(struct {
			env
			room [4]Value
		})
		block.up, block.slots = up, block.room[:]
		return &block.env
	}
	return &env{up, make([]Value, size)}
}

func (e *env) above(levels int) *env {
	for range levels {
		e = e.up
	}
	return e
}

// scope is what the compiler knows of an env.
type scope struct {
	up *scope
	// names has each variable at the index of its slot. Their values play no part.
	names Attrs
	// whole names the whole argument of a function. Its slot follows the others.
	whole Symbol
	// sources are the sets of "inherit (e)". Their slots follow the names.
	sources Attrs
	// isWith says that the one slot holds the set of a "with".
	isWith bool
}

func (s *scope) slotOf(name Symbol) int {
	if name == s.whole {
		return len(s.names.Items)
	}
	if i := s.sources.Index(name); i >= 0 {
		return len(s.names.Items) + i
	}
	return s.names.Index(name)
}

// find returns how many levels up a variable is, and its slot there, or -1.
func (s *scope) find(name Symbol) (levels, slot int) {
	for ; s != nil; s, levels = s.up, levels+1 {
		if slot = s.slotOf(name); slot >= 0 {
			return levels, slot
		}
	}
	return 0, -1
}

func (c *compiler) variable(name string, at Pos, s *scope) *node {
	ev, symbol := c.ev, c.ev.Intern(name)
	if levels, slot := s.find(symbol); slot >= 0 {
		return &node{kind: variable, levels: levels, slot: slot, run: ev.readSlot(levels, slot, at)}
	}
	if global, ok := ev.globals[symbol]; ok {
		return constantNode(global)
	}
	var withs []int
	for outer, levels := s, 0; outer != nil; outer, levels = outer.up, levels+1 {
		if outer.isWith {
			withs = append(withs, levels)
		}
	}
	if withs == nil {
		panic(ev.undefined(name, at, s))
	}
	return &node{run: func(e *env) Value {
		for _, levels := range withs {
			if v := ev.asAttrs(ev.force(e.above(levels).slots[0], at), at).Get(symbol); v != nil {
				return ev.force(v, at)
			}
		}
		panic(ev.undefined(name, at, s))
	}}
}

func (ev *Evaluator) readSlot(levels, slot int, at Pos) code {
	switch levels {
	case 0:
		return func(e *env) Value { return ev.force(e.slots[slot], at) }
	case 1:
		return func(e *env) Value { return ev.force(e.up.slots[slot], at) }
	}
	return func(e *env) Value { return ev.force(e.above(levels).slots[slot], at) }
}

func (ev *Evaluator) undefined(name string, at Pos, s *scope) *Error {
	err := ev.errorAt(at, "undefined variable '%s'", name)
	if _, isBuiltin := ev.globals[ev.Known("__"+name)]; isBuiltin {
		return err.WithHint("did you mean 'builtins." + name + "'?")
	}
	visible := []string{"true", "false", "null", "builtins", "import", "toString"}
	for ; s != nil; s = s.up {
		for _, attr := range append([]Attr{{Name: s.whole}}, s.names.Items...) {
			visible = append(visible, ev.Name(attr.Name).Text)
		}
	}
	return err.WithHint(diag.DidYouMean(name, visible))
}
