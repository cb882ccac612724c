package file

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/value"
)

// Managed is file.managed, for a state that takes its arguments and works out the content.
func Managed(c *state.Context, arguments *value.Dict) (state.Result, error) {
	a, err := call.Bind[managedArgs]("file.managed", call.Args{Keywords: arguments})
	if err != nil {
		return state.Result{}, err
	}
	return managed(c, a)
}
