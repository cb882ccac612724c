package synced

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Args are the arguments of the functions and the states that sync.
type Args struct {
	Saltenv   shell.CommaList `arg:"saltenv=None" doc:"The environments, with commas between them. With none, those of the top file."`
	Refresh   bool            `arg:"refresh=True" doc:"Then load the modules again, and after a sync of grains or pillar read both again."`
	Whitelist value.Value     `arg:"extmod_whitelist=None" doc:"Report only these modules."`
	Blacklist value.Value     `arg:"extmod_blacklist=None" doc:"Do not report these modules."`
	_         call.Ignored    `arg:"clean_pillar_cache=False"`
}

// Plan returns what has changed of each kind, and the step that completes the
// sync. topEnvs gives the environments of the top file.
func (a *Args) Plan(c *minion.Context, kinds []string, topEnvs func(*minion.Context) []string) (*value.Dict, func(system.Writer) error, error) {
	envs := []string(a.Saltenv)
	if len(envs) == 0 {
		envs = topEnvs(c)
	}
	filters := value.NewDict()
	for name, given := range map[string]value.Value{"extmod_whitelist": a.Whitelist, "extmod_blacklist": a.Blacklist} {
		if filters.Set(name, given); value.IsNone(given) {
			filters.Set(name, c.Opts.Get(name))
		}
	}
	s, err := compare(c, kinds, envs, filters)
	if err != nil {
		return nil, nil, err
	}
	return s.changed, func(system.Writer) error {
		if err := s.save(c); err != nil || !a.Refresh {
			return err
		}
		for _, env := range envs {
			if err := c.Extensions.Use(c, env); err != nil {
				return err
			}
		}
		if c.Extensions.Reload(); c.Early || !slices.Contains(kinds, "grains") && !slices.Contains(kinds, "pillar") {
			return nil
		}
		defer c.ReloadPillar()
		return c.ReloadGrains()
	}, nil
}
