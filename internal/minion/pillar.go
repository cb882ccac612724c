package minion

import (
	"cmp"
	"errors"
	"pinch/internal/diag"
	"pinch/internal/nested"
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
		if c.OnTrial {
			return nil, ErrOnTrial
		}
		seed := c.WithPillar(nested.Update(p.under.DeepCopy(), p.override.DeepCopy(), false))
		seed.Retcode, seed.Direct, seed.Early = nil, false, true
		p.compiling.Store(seed)
		defer p.compiling.Store(nil)
		if p.data, p.err = c.CompilePillar(seed, p.under, p.override); p.err != nil {
			c.hideSecretsOf(p.err)
			p.data, p.err = nil, &PillarError{p.err}
		}
		c.Secrets.AddByKey(p.data)
	}
	return p.data, p.err
}

func (c *Context) hideSecretsOf(err error) {
	for _, fault := range diag.Split(err) {
		if placed, ok := errors.AsType[*diag.Error](fault); ok && placed.Pos.Source != nil {
			c.Secrets.AddFromSource(placed.Pos.Source.Text)
			c.Secrets.AddFromSource(cmp.Or(placed.Pos.Written().Source, placed.Pos.Source).Text)
		}
	}
}

// WithPillar returns a context whose pillar is exactly data.
func (c *Context) WithPillar(data *value.Dict) *Context {
	within := *c
	within.pillar = &lazyPillar{data: data}
	return &within
}

// WithPillarOf returns a context whose pillar is that of an environment, with
// override on top.
// Where nothing differs, the pillar is shared. An unset pillarenv is the
// configured one, or saltenv under pillarenv_from_saltenv.
func (c *Context) WithPillarOf(saltenv string, pillarenv value.Value, override *value.Dict) *Context {
	if pillarenv == nil && saltenv != "" && value.Truth(c.Opts.Get("pillarenv_from_saltenv")) {
		pillarenv = value.String(saltenv)
	}
	if override.Len() == 0 && (pillarenv == nil || value.Equal(pillarenv, c.Opts.Get("pillarenv"))) {
		return c
	}
	within := *c
	// salt-call compiles the new pillar over the one that it started with. That
	// one may fail for want of the override.
	under, _ := c.Pillar()
	within.pillar = &lazyPillar{under: under, override: nested.Update(c.Config.Given.Dict("pillar_override").DeepCopy(), override, false)}
	if pillarenv != nil {
		within.Opts = c.Opts.Clone().Set("pillarenv", pillarenv)
	}
	return &within
}

// Decrypt returns data with its values decrypted by a renderer, or as it is if none is named.
func (c *Context) Decrypt(data *value.Dict, renderer string) (*value.Dict, error) {
	if renderer == "" {
		return data, nil
	}
	decrypted, err := c.DecryptValue(data, renderer)
	data, _ = decrypted.(*value.Dict)
	return data, err
}

// DecryptValue returns a copy of any value, with each text in it decrypted.
func (c *Context) DecryptValue(v value.Value, renderer string) (value.Value, error) {
	scope, err := c.Scope()
	if err != nil {
		return nil, err
	}
	return c.Renderer.Decrypt(scope, renderer, v)
}

// ReloadPillar makes the next use of the pillar compile it again.
func (c *Context) ReloadPillar() {
	p := c.pillar
	p.mu.Lock()
	defer p.mu.Unlock()
	p.data, p.err, p.under = nil, nil, c.Config.Given.Dict("pillar")
	c.Renderer.ForgetFiles()
}
