package minion

import (
	"errors"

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

// WithPillarOf returns a context whose pillar is that of an environment, with
// override on top; CompilePillar finds the override as its context's pillar.
// Where nothing differs, the pillar is shared. An unset pillarenv is the
// configured one, or saltenv under pillarenv_from_saltenv.
func (c *Context) WithPillarOf(saltenv string, pillarenv value.Value, override *value.Dict) *Context {
	if pillarenv == nil && saltenv != "" && value.Truth(c.Opts.Get("pillarenv_from_saltenv")) {
		pillarenv = value.String(saltenv)
	}
	if override.Len() == 0 && (pillarenv == nil || value.Equal(pillarenv, c.Opts.Get("pillarenv"))) {
		return c
	}
	nested := *c
	nested.pillar = &lazyPillar{override: override}
	if pillarenv != nil {
		nested.Opts = c.Opts.Clone().Set("pillarenv", pillarenv)
	}
	return &nested
}

// Decrypt returns data with its values decrypted by a renderer, or as it is if none is named.
func (c *Context) Decrypt(data *value.Dict, renderer string) (*value.Dict, error) {
	if renderer == "" {
		return data, nil
	}
	return nil, errors.New("pinch does not implement pillar_enc")
}

// ReloadPillar makes the next use of the pillar compile it again.
func (c *Context) ReloadPillar() {
	p := c.pillar
	p.mu.Lock()
	defer p.mu.Unlock()
	p.data, p.err = nil, nil
}
