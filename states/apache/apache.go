// Package apache holds the states of apache, apache_module, apache_site, apache_conf and webutil.
package apache

import (
	"pinch/internal/state"
	"pinch/internal/system/apache"
	"pinch/internal/value"
)

// Module returns the apache_module states.
func Module() []*state.Function { return switches(apache.Module, "module") }

// Site returns the apache_site states.
func Site() []*state.Function { return switches(apache.Site, "site") }

// Conf returns the apache_conf states.
func Conf() []*state.Function { return switches(apache.Conf, "conf") }

type nameArgs struct {
	Name string `arg:"name" doc:"Its name."`
}

func switches(kind apache.Kind, noun string) []*state.Function {
	declare := func(goal string, on bool) *state.Function {
		doc := "Keeps a " + noun + " of Debian's Apache " + goal + "."
		return state.Declare("apache_"+noun+"."+goal, doc, func(c *state.Context, a *nameArgs) (state.Result, error) {
			if kind.IsEnabled(c.Host, a.Name) == on {
				return state.Done("%s already %s.", a.Name, goal), nil
			}
			changes := state.OldNew(value.String(a.Name), value.None)
			if on {
				changes = state.OldNew(value.None, value.String(a.Name))
			}
			return c.Act(kind.Switch(a.Name, on), state.Done("Apache %s %s is set to be %s.", noun, a.Name, goal).With(changes), state.Result{Changes: changes})
		})
	}
	return []*state.Function{declare("enabled", true), declare("disabled", false)}
}
