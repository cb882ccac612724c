// Package stateconf holds the states whose arguments the renderer of that name reads.
package stateconf

import (
	"pinch/internal/state"
	"pinch/internal/value"
)

type args struct {
	Name     string      `arg:"name" doc:"A label."`
	Settings *value.Dict `arg:"**kwargs" doc:"The settings."`
}

// Functions returns the stateconf states.
func Functions() []*state.Function {
	set := state.Declare("stateconf.set", "Does nothing. Under the renderer `stateconf`, the rest of the file can read its arguments.",
		func(*state.Context, *args) (state.Result, error) { return state.Result{}, nil })
	return []*state.Function{set, set.Alias("stateconf.context")}
}
