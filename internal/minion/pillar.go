package minion

import (
	"pinch/internal/value"
)

// PillarError says that the pillar does not render.
type PillarError struct{ Err error }

func (e *PillarError) Error() string { return "Pillar failed to render:\n" + e.Err.Error() }
func (e *PillarError) Unwrap() error { return e.Err }

// Pillar returns the pillar, and compiles it on first use. Templates may change it.
func (c *Context) Pillar() (*value.Dict, error) {
	p := c.pillar
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.data == nil && p.err == nil {
		seed := c.WithPillar(p.override.DeepCopy())
		seed.Retcode = nil
		if p.data, p.err = c.CompilePillar(seed); p.err != nil {
			p.data, p.err = nil, &PillarError{p.err}
		}
	}
	return p.data, p.err
}

// WithPillar returns a context whose pillar is exactly data.
func (c *Context) WithPillar(data *value.Dict) *Context {
	nested := *c
	nested.pillar = &lazyPillar{data: data}
	return &nested
}

// WithFreshPillar returns a context that compiles the pillar anew, with
// override on top. CompilePillar finds the override as its context's pillar.
func (c *Context) WithFreshPillar(override *value.Dict) *Context {
	nested := *c
	nested.pillar = &lazyPillar{override: override}
	return &nested
}

// PillarOverride returns the data given with "pillar=", or nil.
func (c *Context) PillarOverride() *value.Dict { return c.pillar.override }

// ReloadPillar makes the next use of the pillar compile it again.
func (c *Context) ReloadPillar() {
	p := c.pillar
	p.mu.Lock()
	defer p.mu.Unlock()
	p.data, p.err = nil, nil
}
