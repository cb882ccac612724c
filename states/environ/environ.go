// Package environ holds the state for the environment of the rest of a run.
package environ

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/environ"
	"pinch/internal/value"
)

// Functions returns the environ states.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("environ.setenv", "Sets environment variables for the rest of the run.", setenv)}
}

type setenvArgs struct {
	Name        string       `arg:"name" doc:"The variable."`
	Value       value.Value  `arg:"value" doc:"A text or False, or a dict of variables."`
	FalseUnsets bool         `arg:"false_unsets=False" doc:"False removes a variable, instead of emptying it."`
	ClearAll    bool         `arg:"clear_all=False" doc:"Set all the others to False."`
	_           call.Ignored `arg:"update_minion=False"`
	_           call.Ignored `arg:"permanent=False"`
}

func setenv(c *state.Context, a *setenvArgs) (state.Result, error) {
	variables, ok := a.Value.(*value.Dict)
	if !ok {
		variables = value.NewDict().Set(a.Name, a.Value)
	}
	settings, err := environ.Settings(variables, a.FalseUnsets, a.ClearAll)
	current, differing := environ.All(), value.NewDict()
	for name, v := range settings.All() {
		if !value.Equal(value.OrNone(current.Lookup(name)), v) {
			differing.Put(name, v)
		}
	}
	if differing.Len() == 0 {
		const rest = " already set with the correct values"
		return c.Unchanged("Environ values were"+rest, "Environ values are"+rest), err
	}
	return c.Change(state.Change{
		Expect: state.NothingNew,
		// Salt's dry run calls this a success, since the host stays as it is.
		Preview: func() (state.Result, error) { return state.Done("Environ values will be changed").With(differing), nil },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Environ values were set").With(settings), environ.Set(w, settings)
		},
	})
}
