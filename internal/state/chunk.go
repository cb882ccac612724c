package state

import (
	"pinch/internal/value"
)

// Chunk is one state of the low state: one call of one function. States may
// read any chunk of their run, and must change none.
type Chunk struct {
	ID, Name         string
	Module, Function string
	SLS, Env         string
	// Args holds every argument as written, "name" and the requisites included.
	Args *value.Dict
	// Needs are the states that this one's requisites match, with the "_in"
	// forms turned around.
	Needs []Need
}

// Need is one state that a requisite matched.
type Need struct {
	// Kind is the requisite's name, such as "require" or "watch".
	Kind  string
	Chunk *Chunk
}

// Key is what Salt calls the state in a run's results.
func (c *Chunk) Key() string {
	return c.Module + "_|-" + c.ID + "_|-" + c.Name + "_|-" + c.Function
}

// FullFunction returns "module.function".
func (c *Chunk) FullFunction() string { return c.Module + "." + c.Function }
