// Package saltutil holds the states that sync a tree's Python.
package saltutil

import (
	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/synced"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Functions returns the saltutil states.
func Functions() []*state.Function {
	const doc = " that have changed since the last sync, and loads them again."
	functions := []*state.Function{state.Declare("saltutil.sync_all", "Reports the tree's Python files"+doc, sync("all", synced.Kinds()...))}
	for _, kind := range synced.Kinds() {
		functions = append(functions, state.Declare("saltutil.sync_"+kind, "Reports the tree's Python files of this kind"+doc, sync(kind, kind)))
	}
	return functions
}

type args struct {
	_ call.Ignored `arg:"name"`
	synced.Args
}

func sync(suffix string, kinds ...string) func(*state.Context, *args) (state.Result, error) {
	return func(c *state.Context, a *args) (state.Result, error) {
		return c.Change(state.Change{
			Comment: "saltutil.sync_" + suffix + " would have been run",
			Expect:  state.NothingNew,
			Apply: func(w system.Writer) (state.Result, error) {
				changed, complete, err := a.Plan(c.Context, kinds, converge.TopEnvs)
				if err != nil {
					return state.Result{}, err
				}
				result := state.Done("No updates to sync").With(value.NewDict())
				for kind, names := range changed.All() {
					if value.Truth(names) {
						result.Changes.Put(kind, names)
						if result.Comment = "Sync performed"; suffix != "all" {
							result.Comment = "Updated " + suffix + "."
						}
					}
				}
				return result, complete(w)
			},
		})
	}
}
