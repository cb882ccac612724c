package minion

import (
	"pinch/internal/diag"
	"pinch/internal/value"
)

// Option returns a module's setting, such as "hosts.file", from the
// configuration, the grains or the pillar.
func (c *Context) Option(name, fallback string) (string, error) {
	pillar, err := c.Pillar()
	for _, layer := range []*value.Dict{c.Opts, c.Grains, pillar.Dict("master"), pillar} {
		if text := layer.Text(name); text != "" {
			return text, nil
		}
	}
	return fallback, err
}

// Merged returns a dictionary, such as "mine_functions", to which the pillar,
// the grains and the configuration may all add. Of an entry, the last of those wins.
func (c *Context) Merged(name string) (*value.Dict, error) {
	pillar, err := c.Pillar()
	for _, v := range []value.Value{pillar.Get(name), c.Opts.Get(name)} {
		if _, isDict := v.(*value.Dict); !isDict && value.Truth(v) {
			err = diag.Errorf(c.Config.Pos(name), "%s must be a dictionary, not %s", name, v.TypeName())
		}
	}
	return pillar.Dict(name).Clone().Update(c.Grains.Dict(name)).Update(c.Opts.Dict(name)), err
}

// Setting returns an argument, or if it was not given the Option that stands in for it.
func (c *Context) Setting(name, given string) string {
	if given == "" {
		given, _ = c.Option(name, "") // A run reports a broken pillar before any state starts.
	}
	return given
}
