package saltutil

import (
	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/synced"
	"pinch/internal/system"
	"pinch/internal/value"
)

func syncFunctions() []*minion.Function {
	const doc = " that have changed since the last sync. A run needs no sync to see them."
	functions := []*minion.Function{call.Declare("saltutil.sync_all", "Lists the tree's Python files of each kind"+doc,
		func(c *minion.Context, a *synced.Args) (value.Value, error) { return sync(c, a, synced.Kinds()...) })}
	for _, kind := range synced.Kinds() {
		functions = append(functions, call.Declare("saltutil.sync_"+kind, "Lists the tree's Python files of this kind"+doc,
			func(c *minion.Context, a *synced.Args) (value.Value, error) {
				changed, err := sync(c, a, kind)
				return changed.Get(kind), err
			}))
	}
	return functions
}

func sync(c *minion.Context, a *synced.Args, kinds ...string) (*value.Dict, error) {
	changed, complete, err := a.Plan(c, kinds, converge.TopEnvs)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (*value.Dict, error) { return changed, complete(w) })
}
