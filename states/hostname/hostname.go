// Package hostname holds the state for the host's name.
package hostname

import (
	"pinch/internal/state"
	"pinch/internal/system/hostname"
	"pinch/internal/value"
)

// Functions returns the hostname states.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("hostname.system", "Gives the host a name, now and for the next boot. Salt has no such state.", system)}
}

type systemArgs struct {
	Name string `arg:"name" doc:"The name."`
}

func system(c *state.Context, a *systemArgs) (state.Result, error) {
	plan, err := hostname.Set(c.Host, a.Name)
	if err != nil || !plan.Changed() {
		return state.Done("Hostname is already set to '%s'", a.Name), err
	}
	changes := value.NewDict().Set("hostname", state.OldNew(value.String(plan.Old), value.String(a.Name)))
	return c.Carry(plan, state.Done("Hostname will be set to '%s'", a.Name).With(changes), state.Done("Hostname set to '%s'", a.Name).With(changes))
}
