// Package blockdev holds the states for block devices.
package blockdev

import (
	"pinch/internal/state"
	"pinch/internal/system/blockdev"
	"pinch/internal/value"
)

// Functions returns the blockdev states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("blockdev.formatted", "Puts a file system on a device.", formatted),
		state.Declare("blockdev.tuned", "Sets the read-ahead of a device, and whether it takes writes.", tuned),
	}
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

type tunedArgs struct {
	Name string `arg:"name" doc:"The device."`
	blockdev.Tuning
}

func tuned(c *state.Context, a *tunedArgs) (state.Result, error) {
	have, err := blockdev.Dump(c.Host, a.Name, "getro", "getra", "getfra")
	changes := value.NewDict()
	for _, s := range a.Settings() {
		before, after := have.Text(s.Figure), s.Want
		if s.Figure == "getro" {
			on := map[string]string{"read-only": "1", "read-write": "0"}[s.Argument]
			before, after = value.Str(value.Bool(before == on)), value.Str(value.Bool(after == on))
		}
		if before != after {
			changes.Set(s.Argument, value.String("Changed from "+before+" to "+after))
		}
	}
	if err != nil || changes.Len() == 0 {
		return state.Done("Block device %s already in correct state", a.Name), err
	}
	return c.Act(blockdev.Tune(a.Name, a.Settings()), state.Done("Changes to %s will be applied ", a.Name),
		state.Done("Block device %s successfully modified ", a.Name).With(changes))
}
