// Package aliases holds the execution functions for mail aliases.
package aliases

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/aliases"
	"pinch/internal/value"
)

// Functions returns the aliases module.
func Functions() []*minion.Function {
	return []*minion.Function{
		declare("aliases.list_aliases", "Gives the target of each alias.", func(f aliases.File, _ *call.NoArgs) (value.Value, error) {
			return f.Targets(), nil
		}),
		declare("aliases.get_target", "Gives the target of an alias, or ''.", func(f aliases.File, a *nameArgs) (value.Value, error) {
			return value.String(f.Targets().Text(a.Name)), nil
		}),
		declare("aliases.has_target", "Tells whether an alias has this target.", func(f aliases.File, a *targetArgs) (value.Value, error) {
			return value.Bool(f.Targets().Has(a.Name) && f.Targets().Text(a.Name) == strings.Join(a.Target, ", ")), nil
		}),
		declare("aliases.set_target", "Makes an alias lead to a target.", func(f aliases.File, a *targetArgs) (value.Value, error) {
			return value.True, f.SetTarget(a.Name, a.Target)
		}),
		declare("aliases.rm_alias", "Removes an alias.", func(f aliases.File, a *nameArgs) (value.Value, error) {
			f.Remove(a.Name)
			return value.True, nil
		}),
	}
}

func declare[A any](name, doc string, use func(aliases.File, A) (value.Value, error)) *minion.Function {
	open := func(c *minion.Context, _ A) (aliases.File, error) { return aliases.Open(c.Host, c.Option) }
	return minion.DeclareEdit(name, doc, open, use)
}

type (
	nameArgs struct {
		Name string `arg:"alias" doc:"The alias."`
	}
	targetArgs struct {
		nameArgs
		Target []string `arg:"target" doc:"A recipient, or a list."`
	}
)
