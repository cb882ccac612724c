package state

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func (m module) orchestrating() []*minion.Function {
	orchestrate := call.Declare("state.orchestrate", "Applies SLS files on the control node, whose `salt.*` states drive the hosts of the roster.", m.orchestrate)
	return []*minion.Function{orchestrate, orchestrate.Alias("state.orch")}
}

// Orchestration returns the runs in the result of state.orchestrate, by ID, or nil for any other function.
func Orchestration(function string, result value.Value) *value.Dict {
	if whole, ok := result.(*value.Dict); ok && strings.HasPrefix(function, "state.orch") {
		return whole.Dict("data")
	}
	return nil
}

// orchestrate takes no lock, since the control node may be one of its own targets.
func (m module) orchestrate(c *minion.Context, a *slsArgs) (value.Value, error) {
	master, err := c.AsMaster()
	if err != nil {
		return nil, err
	}
	retcode := 0
	master.Retcode, a.Concurrent = &retcode, true
	run, err := m.sls(master, a)
	if err != nil {
		return nil, err
	}
	retcode = min(retcode, 1)
	c.SetRetcode(retcode)
	return value.NewDict().Set("data", value.NewDict().Set(master.Config.ID(), run)).
		Set("outputter", value.String("highstate")).Set("retcode", value.Int(retcode)), nil
}
