package minion

import (
	"errors"

	"pinch/internal/value"
)

// ErrOnTrial ends a trial that comes to something with an effect.
var ErrOnTrial = errors.New("this must wait for its turn")

// Pure marks a function that works only on its arguments, the pillar and the
// grains, so that a template may call it on trial.
func Pure(f *Function) *Function {
	f.Pure = true
	return f
}

// CanTry reports whether a Jinja template can reach the tree's Python only by calling a function.
func (c *Context) CanTry() bool {
	own, _ := c.Extensions.Renderer(c, "jinja")
	return own == nil && !c.Config.IsProxy()
}

// ForTrials returns a context in which one goroutine tries states ahead of their turn.
func (c *Context) ForTrials() *Context {
	trying := c.Isolated()
	trying.OnTrial = true
	return trying
}

// IsStillLike reports whether templates have left an isolated context's data as the original has it.
func (c *Context) IsStillLike(original *Context) bool {
	ours, _ := c.Pillar() // Both have compiled.
	theirs, _ := original.Pillar()
	return value.Alike(ours, theirs) && value.Alike(c.Grains, original.Grains) && value.Alike(c.Opts, original.Opts)
}
