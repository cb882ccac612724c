package saltutil

import (
	"fmt"
	"path"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// kinds are the kinds of Python extension. A tree keeps each in a folder such as _modules.
func kinds() []string {
	return strings.Fields("tops clouds beacons modules states sdb grains renderers returners output utils log_handlers " +
		"executors proxymodules engines thorium serializers matchers resources pillar wrapper")
}

func syncFunctions() []*minion.Function {
	const doc = " pinch runs no Python, so this fails if there are any."
	functions := []*minion.Function{call.Declare("saltutil.sync_all", "Looks for Python extensions in the tree."+doc, syncAll)}
	for _, kind := range kinds() {
		functions = append(functions, call.Declare("saltutil.sync_"+kind, "Looks for Python extensions in `_"+kind+"`."+doc,
			func(c *minion.Context, a *syncArgs) (value.Value, error) {
				if err := a.refuse(c, kind); err != nil || kind != "grains" && kind != "pillar" {
					return value.NewList(), err
				}
				return value.NewList(), a.refresh(c)
			}))
	}
	return functions
}

type syncArgs struct {
	Saltenv string           `arg:"saltenv=None" doc:"The environments, with commas between them. With none, all."`
	Refresh bool             `arg:"refresh=True" doc:"After a sync of grains or pillar, read both again."`
	_       call.Unsupported `arg:"extmod_whitelist=None"`
	_       call.Unsupported `arg:"extmod_blacklist=None"`
	_       call.Ignored     `arg:"clean_pillar_cache=False"`
}

// refuse fails if the tree has an extension of a kind.
func (a *syncArgs) refuse(c *minion.Context, kind string) error {
	envs := c.Files.Envs()
	if a.Saltenv != "" {
		envs = strings.Split(a.Saltenv, ",")
	}
	for _, env := range envs {
		entries, err := c.Files.List(env, "_"+kind, true)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if path.Ext(entry.Path) == ".py" {
				return fmt.Errorf("pinch runs no Python, so it cannot load salt://%s in env '%s'", entry.Path, env)
			}
		}
	}
	return nil
}

func (a *syncArgs) refresh(c *minion.Context) error {
	if !a.Refresh {
		return nil
	}
	_, err := refreshGrains(c, &grainsArgs{Pillar: true})
	return err
}

func syncAll(c *minion.Context, a *syncArgs) (value.Value, error) {
	synced := value.NewDict()
	for _, kind := range kinds() {
		if err := a.refuse(c, kind); err != nil {
			return nil, err
		}
		synced.Set(kind, value.NewList())
	}
	return synced, a.refresh(c)
}
