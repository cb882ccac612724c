package event

import (
	"os"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Payload are the arguments that make an event's data. Embed them.
type Payload struct {
	Data    *value.Dict      `arg:"data=None" doc:"What the event says."`
	_       call.Unsupported `arg:"preload=None"`
	Environ value.Value      `arg:"with_env=False" doc:"Add the environment as 'environ': all of it, or a list of names."`
	Grains  value.Value      `arg:"with_grains=False" doc:"Add the grains, likewise."`
	Pillar  value.Value      `arg:"with_pillar=False" doc:"Add the pillar, likewise."`
	EnvOpts bool             `arg:"with_env_opts=False" doc:"Add saltenv and pillarenv."`
	More    *value.Dict      `arg:"**kwargs" doc:"More data."`
}

// Build returns the data.
func (p *Payload) Build(c *minion.Context) (*value.Dict, error) {
	data := value.NewDict()
	add := func(name string, wanted value.Value, all *value.Dict) {
		names, isList := value.AsSlice(wanted)
		if isList {
			some := value.NewDict()
			for _, key := range names {
				if all.Contains(key) {
					some.Put(key, all.Lookup(key))
				}
			}
			all = some
		}
		if value.Truth(wanted) {
			data.Set(name, all)
		}
	}
	environ := value.NewDict()
	for _, setting := range os.Environ() {
		name, text, _ := strings.Cut(setting, "=")
		environ.Set(name, value.String(text))
	}
	add("environ", p.Environ, environ)
	add("grains", p.Grains, c.Grains)
	if value.Truth(p.Pillar) {
		pillar, err := c.Pillar()
		if err != nil {
			return nil, err
		}
		add("pillar", p.Pillar, pillar)
	}
	if p.EnvOpts {
		data.Set("saltenv", value.String(c.Saltenv)).Set("pillarenv", c.Opts.Get("pillarenv"))
	}
	return data.Update(p.More).Update(p.Data), nil
}
