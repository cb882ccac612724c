// Package alias holds the states for mail aliases.
package alias

import (
	"pinch/internal/state"
	"pinch/internal/system/aliases"
	"pinch/internal/value"
)

// Functions returns the alias states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("alias.present", "Makes a mail alias lead to a target.", present),
		state.Declare("alias.absent", "Removes a mail alias.", absent),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The alias."`
	}
	presentArgs struct {
		nameArgs
		Target value.Value `arg:"target" doc:"A recipient, or a list."`
	}
)

func (a nameArgs) changes() *value.Dict { return value.NewDict().Set("alias", value.String(a.Name)) }

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	f, err := aliases.Open(c.Host, c.Option)
	if err == nil {
		err = f.SetTarget(a.Name, value.Strings(a.Target))
	}
	if err != nil || !f.Changed() {
		return state.Done("Alias %s already present", a.Name), err
	}
	pair := a.Name + " -> " + value.Str(a.Target)
	return c.Carry(f, state.Done("Alias %s is set to be added", pair), state.Done("Set email alias %s", pair).With(a.changes()))
}

func absent(c *state.Context, a *nameArgs) (state.Result, error) {
	f, err := aliases.Open(c.Host, c.Option)
	if err != nil || !f.Targets().Has(a.Name) {
		return state.Done("Alias %s already absent", a.Name), err
	}
	f.Remove(a.Name)
	return c.Carry(f, state.Done("Alias %s is set to be removed", a.Name), state.Done("Removed alias %s", a.Name).With(a.changes()))
}
