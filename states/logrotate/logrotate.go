// Package logrotate holds the state for logrotate's configuration.
package logrotate

import (
	"pinch/internal/state"
	"pinch/internal/system/logrotate"
	"pinch/internal/value"
)

// Functions returns the logrotate states.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("logrotate.set", "Sets a directive of logrotate.", set)}
}

type setArgs struct {
	Name string `arg:"name" doc:"A name for the state."`
	logrotate.Args
}

func set(c *state.Context, a *setArgs) (state.Result, error) {
	f, err := logrotate.Open(c.Host, a.Path, a.Key)
	if err != nil {
		return state.Result{}, err
	}
	name, setting := a.Wanted()
	first, rest, text := "Command", "command", value.Str(setting)
	subject := " '" + a.Key + "'"
	if name != "" {
		first, rest, subject = "Block", "block", subject+" command '"+name+"'"
	}
	changes := state.OldNew(f.Get(a.Key, name), setting)
	if err := f.Set(a.Key, name, setting); err != nil || !f.Changed() {
		return state.Done("%s already has value: %s", first+subject, text), err
	}
	return c.Carry(f, state.Done("%s will be set to value: %s", first+subject, text).With(changes),
		state.Done("Set %s value: %s", rest+subject, text).With(changes))
}
