package jinja

import "slices"

// function is code that gets a frame each time it runs: a template, a macro,
// a block or a recursive loop.
type function struct {
	depth, slots int
	// loops counts the loops round the parser's position, for break and continue.
	loops int
}

// scope is a region whose assignments end with it. Its variables are slots in
// the frame of its function. An empty slot lets the scopes round it show through.
type scope struct {
	parent   *scope
	function *function
	symbols  []symbol
	// branches counts the ifs round the parser's position in this scope.
	branches int
	// owned are the slots to empty when the scope starts again.
	owned []int
}

type symbol struct {
	name string
	slot int // -1 for a name that is only read
	// hidesContext says that the scope starts by assigning the name. Jinja then
	// does not look in the context, even before the assignment.
	hidesContext bool
}

// address finds a slot: so many frames up, and then an index.
type address struct{ up, slot int }

func (s *scope) find(name string) *symbol {
	for i := range s.symbols {
		if s.symbols[i].name == name {
			return &s.symbols[i]
		}
	}
	return nil
}

func (s *scope) read(name string) {
	if s.find(name) == nil {
		s.symbols = append(s.symbols, symbol{name: name, slot: -1})
	}
}

// store returns the slot that an assignment to name fills.
func (s *scope) store(name string) int {
	if s.find(name) == nil {
		s.symbols = append(s.symbols, symbol{name, -1, s.branches == 0})
	}
	sym := s.find(name)
	if sym.slot < 0 {
		sym.slot = s.function.slots
		s.function.slots++
		s.owned = append(s.owned, sym.slot)
	}
	return sym.slot
}

// resolve lists the slots that may hold a name, the innermost first. It needs
// the whole template, since a macro sees what is assigned below it.
func (s *scope) resolve(name string) (addresses []address, hidesContext bool) {
	for outer := s; outer != nil; outer = outer.parent {
		if sym := outer.find(name); sym != nil {
			hidesContext = sym.hidesContext
			if sym.slot >= 0 {
				addresses = append(addresses, address{s.function.depth - outer.function.depth, sym.slot})
			}
		}
	}
	return addresses, hidesContext
}

// locals returns the variables that a with-context import made here passes on,
// beyond the top-level ones, which the context holds itself.
func (s *scope) locals(top *scope) []*nameExpr {
	var names []*nameExpr
	for outer := s; outer != nil && outer != top; outer = outer.parent {
		for _, sym := range outer.symbols {
			if sym.slot >= 0 && !slices.ContainsFunc(names, func(n *nameExpr) bool { return n.name == sym.name }) {
				n := &nameExpr{name: sym.name}
				n.addresses, _ = s.resolve(sym.name)
				names = append(names, n)
			}
		}
	}
	return names
}
