package saltutil

import (
	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/fleet"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/value"
)

type runnerArgs struct {
	Name       string           `arg:"name" doc:"The runner, such as mine.get."`
	Positional []value.Value    `arg:"arg=None" doc:"Its arguments."`
	Keywords   *value.Dict      `arg:"kwarg=None" doc:"Its keyword arguments."`
	_          call.Unsupported `arg:"full_return=False"`
	_          call.Unsupported `arg:"saltenv='base'"`
	_          call.Ignored     `arg:"jid=None"`
	More       *value.Dict      `arg:"**kwargs" doc:"More of them."`
}

func runner(c *minion.Context, a *runnerArgs) (value.Value, error) {
	function, err := fleet.Runner(a.Name)
	if err != nil {
		return nil, err
	}
	master, err := c.AsMaster()
	if err != nil {
		return nil, err
	}
	if c.Early { // The control node's pillar would make the same call, and wait for itself.
		master = master.WithPillar(value.NewDict())
	}
	return master.Call(function, call.Args{Positional: a.Positional, Keywords: a.Keywords.Clone().Update(a.More)})
}

type runningArgs struct {
	Pattern string `arg:"fun" doc:"The glob. Every run counts as state.apply."`
}

func running(c *minion.Context, a *runningArgs) (value.Value, error) {
	jobs := value.NewList()
	if pid := converge.OtherRun(c.Config.LockRoot()); pid != 0 && glob.Match(a.Pattern, "state.apply") {
		jobs.Append(value.NewDict().Set("fun", value.String("state.apply")).Set("pid", value.Int(pid)))
	}
	return jobs, nil
}
