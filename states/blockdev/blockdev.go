// Package blockdev holds the state that puts a file system on a device.
package blockdev

import (
	"pinch/internal/state"
	"pinch/internal/system/blockdev"
	"pinch/internal/value"
)

// Functions returns the blockdev state.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("blockdev.formatted", "Puts a file system on a device.", formatted)}
}

type args struct {
	Name string `arg:"name" doc:"The device."`
	blockdev.Format
}

func formatted(c *state.Context, a *args) (state.Result, error) {
	have, err := blockdev.Content(c.Host, a.Name)
	if err != nil || have == a.Type {
		return state.Done("%s already formatted with %s", a.Name, a.Type), err
	}
	format, err := a.Over(a.Name, have)
	if err != nil {
		return state.Result{}, err
	}
	return c.Act(format, state.Done("Changes to %s will be applied ", a.Name), // Salt gives the new type as the old one too.
		state.Done("%s has been formatted with %s", a.Name, a.Type).With(state.OldNew(value.String(a.Type), value.String(a.Type))))
}
