package eval

import (
	"cmp"
	"slices"
)

// Context is what a string needs from the store. nil is the empty one.
type Context struct{ needs []Need }

// Need is a store path. For a derivation it may mean one Output, or AllOutputs
// and everything that goes into them.
type Need struct {
	Path       string
	Output     string
	AllOutputs bool
}

func compareNeeds(a, b Need) int {
	if order := cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Output, b.Output)); order != 0 || a.AllOutputs == b.AllOutputs {
		return order
	}
	if a.AllOutputs {
		return 1
	}
	return -1
}

// NewContext takes over needs.
func NewContext(needs ...Need) *Context {
	if len(needs) == 0 {
		return nil
	}
	slices.SortFunc(needs, compareNeeds)
	return &Context{slices.Compact(needs)}
}

// Needs returns the items, sorted by path. The caller must not change them.
func (c *Context) Needs() []Need {
	if c == nil {
		return nil
	}
	return c.needs
}

// With returns the union of two contexts.
func (c *Context) With(other *Context) *Context {
	if other == nil || other == c {
		return c
	}
	return c.union(other)
}

func (c *Context) union(other *Context) *Context {
	if c == nil {
		return other
	}
	return NewContext(slices.Concat(c.needs, other.needs)...)
}
