package minion

import "pinch/internal/value"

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
