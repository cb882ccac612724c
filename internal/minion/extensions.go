package minion

import (
	"pinch/internal/value"
	"pinch/render"
)

// Extensions is the tree's own Python. Its execution and state functions need
// none of this, since they appear in the registries.
type Extensions interface {
	// Use adds the modules of an environment to those of the configured one.
	// Modules that load from now on see c.
	Use(c *Context, env string) error
	// MissingGrains says why functions of _grains gave nothing. Salt would have
	// run those of ours, which failed for want of Python or of a part of Salt.
	MissingGrains() (ours, theirs []error)
	// Unloadable loads every other module, and says why some did not load.
	Unloadable(c *Context) []error
	// Reload makes the next use of each module read and load it again.
	Reload()
	// Renderer returns "py" or one of _renderers, and nil for any other name.
	Renderer(c *Context, name string) (render.Foreign, error)
	// Returner returns the function that hands a job to one of _returners.
	Returner(c *Context, name string) (func(job *value.Dict) error, error)
	// Proxy returns the template variable of that name, or nil on an ordinary host.
	Proxy(c *Context) value.Value
}

// Unblocked returns c, or while c's pillar compiles the context that compiles
// it. It is for code that a pillar file may have called, and that lacks that
// file's context: asking c for its pillar would wait for ever.
func (c *Context) Unblocked() *Context {
	if seed := c.pillar.compiling.Load(); seed != nil {
		return seed
	}
	return c
}

// ForGrains returns the context of code that adds to grains. It has no pillar.
func (c *Context) ForGrains(grains *value.Dict) *Context {
	early := c.WithPillar(value.NewDict())
	early.Minion, early.Host, early.Early = new(*c.Minion), new(*c.Host), true
	early.Grains, early.Host.Grain, early.Retcode = grains, grains.Get, nil
	return early
}
