package kmod

import (
	"slices"

	"pinch/internal/system"
)

// Wish says what is to become of a module.
type Wish struct {
	Name string
	Load bool
	// Persist also changes the list for the next boot, where Comment keeps the line of a module that goes.
	Persist, Comment bool
}

// Change is what it takes to meet a wish.
type Change struct {
	Wish
	boot BootList
	// settled says that the kernel is as wished, or is not this host's.
	settled bool
}

// Plan observes the kernel and the list.
func Plan(h *system.Host, wish Wish) (c Change, err error) {
	c.Wish, c.settled = wish, h.Unbooted
	c.boot, err = OpenBootList(h)
	switch {
	case err != nil || !wish.Persist:
	case wish.Load:
		err = c.boot.add(wish.Name)
	default:
		c.boot.remove(wish.Name, wish.Comment)
	}
	if err != nil || c.settled {
		return c, err
	}
	names, err := Loaded(h)
	c.settled = slices.Contains(names, Canonical(wish.Name)) == wish.Load || wish.Load && builtIn(h, wish.Name)
	return c, err
}

// Needed reports whether there is anything to do.
func (c Change) Needed() bool { return !c.settled || c.boot.Changed() }

// Make loads or unloads the module, and returns all that came or went.
func (c Change) Make(w system.Writer) (names []string, err error) {
	if !c.settled {
		names, err = toggle(w, c.Name, c.Load)
	} else if c.boot.Changed() {
		names = []string{c.Name}
	}
	if err != nil {
		return nil, err
	}
	return names, c.boot.Apply(w)
}
