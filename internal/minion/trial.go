package minion

import (
	"errors"
	"sync"

	"pinch/fileserver"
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

// ForTrials returns a context in which goroutines try states ahead of their
// turn. A change to its data, or a warning, ends the trial with a panic.
func (c *Context) ForTrials() *Context {
	pillar, _ := c.Pillar() // A run starts only once the pillar has compiled.
	trying := c.WithPillar(pillar.Frozen())
	trying.Minion, trying.Host, trying.Opts, trying.OnTrial = new(*c.Minion), new(*c.Host), c.Opts.Frozen(), true
	trying.Grains, trying.Log = c.Grains.Frozen(), c.Log.Diverted(func(error) { panic(ErrOnTrial) })
	trying.Host.Grain, trying.Host.Log = trying.Grains.Get, trying.Log
	trying.found = new(sync.Map)
	return trying
}

// FindFile looks in the fileserver. Trials change nothing, so they share what they find.
func (c *Context) FindFile(env, name string) (*fileserver.File, error) {
	if !c.OnTrial {
		return c.Files.Find(env, name)
	}
	key := [2]string{env, name}
	if file, ok := c.found.Load(key); ok {
		return file.(*fileserver.File), nil
	}
	file, err := c.Files.Find(env, name)
	if err == nil {
		c.found.Store(key, file)
	}
	return file, err
}
