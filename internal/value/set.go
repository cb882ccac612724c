package value

import "iter"

// Set is a mutable set. Python leaves its order open; here it is the order of
// insertion, so that a run is repeatable.
type Set struct{ members Dict }

// NewSet returns a set of items, which must be Hashable.
func NewSet(items ...Value) *Set {
	s := &Set{}
	for _, item := range items {
		s.Add(item)
	}
	return s
}

func (*Set) TypeName() string { return "set" }

// Len returns the number of members.
func (s *Set) Len() int { return s.members.Len() }

// Add inserts an item, which must be Hashable.
func (s *Set) Add(item Value) { s.members.Put(item, None) }

// Remove deletes an item and reports whether it was there.
func (s *Set) Remove(item Value) bool { return s.members.Remove(item) != nil }

// Become replaces the members by those of other, which must not be used again.
func (s *Set) Become(other *Set) {
	s.members.willChange()
	*s = *other
}

// Contains reports whether item is a member.
func (s *Set) Contains(item Value) bool { return s.members.Contains(item) }

// Iterate yields each member.
func (s *Set) Iterate() iter.Seq[Value] { return s.members.Iterate() }

func (s *Set) subsetOf(other *Set) bool {
	for item := range s.Iterate() {
		if !other.Contains(item) {
			return false
		}
	}
	return true
}
