// Package supervisord holds the states for the processes of supervisord.
package supervisord

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/supervisor"
	"pinch/internal/value"
)

// Functions returns the supervisord states.
func Functions() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("supervisord.running", "Keeps a process or a group running. A watched change restarts it.", running, restarted),
		state.Declare("supervisord.dead", "Stops a process or a group.", dead),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"A process, or a group as 'name:'."`
		supervisor.Daemon
		_ call.Strays `arg:"**kwargs"`
	}
	runningArgs struct {
		nameArgs
		Restart *call.Flag `arg:"restart=None" doc:"True restarts it on every run, and False not even after a watched change."`
		Update  bool       `arg:"update=False" doc:"First take in all changes to the configuration."`
	}
)

// count gives how many processes have the name, and how many of those run.
func (a *nameArgs) count(h *system.Host) (known, up int, err error) {
	if strings.HasSuffix(a.Name, ":*") {
		a.Name = strings.TrimSuffix(a.Name, "*")
	}
	all, err := a.Status(h)
	for key := range all.Iterate() {
		if name := value.Str(key); name == a.Name || strings.HasSuffix(a.Name, ":") && strings.HasPrefix(name, a.Name) {
			if known++; slices.Contains([]string{"RUNNING", "STARTING"}, all.Dict(name).Text("state")) {
				up++
			}
		}
	}
	return known, up, err
}

func running(c *state.Context, a *runningArgs) (state.Result, error) {
	return a.start(c, a.Restart.Or(false))
}

func restarted(c *state.Context, a *runningArgs) (state.Result, error) {
	return a.start(c, a.Restart.Or(true))
}

func (a *runningArgs) start(c *state.Context, restart bool) (state.Result, error) {
	known, up, err := a.count(c.Host)
	var stale []string
	if err == nil && a.Update {
		stale, err = a.Pending(c.Host)
	}
	if err != nil {
		return state.Result{}, err
	}
	group, _, isGroup := strings.Cut(a.Name, ":")
	kind, subject := "service", "Service "+a.Name
	if isGroup && strings.HasSuffix(a.Name, ":") {
		kind, subject = "group", "All services in group '"+a.Name+"'"
	}
	var steps []system.Action
	if stale != nil {
		steps = append(steps, a.Action("update"))
	}
	pending, done, before := "will be started", "Starting "+kind+": "+a.Name, ""
	switch {
	case known == 0:
		pending, done = "will be added and started", "Starting: "+a.Name
		if !a.Update {
			steps, before = append(steps, a.Action("reread"), a.Action("add", group)), "Adding service: "+a.Name+" "
		}
		steps = append(steps, a.Action("start", a.Name))
	case slices.Contains(stale, group+": changed"):
		pending, done, steps = "will be updated", "Updated "+kind+": "+a.Name, append(steps, a.Action("start", a.Name))
	case up < known:
		steps = append(steps, a.Action("start", a.Name))
	case restart:
		pending, done, steps = "will be restarted", "Restarting "+kind+": "+a.Name, append(steps, a.Action("restart", a.Name))
	case stale != nil:
		pending, done = "runs, and others will be updated", "Updating supervisor"
	case kind == "group":
		return c.Unchanged("Not starting already running group: %s", "All services in group '%s' are already running", a.Name), nil
	default:
		return c.Unchanged("Not starting already running service: %s", "Service %s is already running", a.Name), nil
	}
	return c.Act(system.InTurn(steps...), state.Done("%s %s", subject, pending), state.Done("%s", done).Noting(a.Name, before+done))
}

func dead(c *state.Context, a *nameArgs) (state.Result, error) {
	switch known, up, err := a.count(c.Host); {
	case err != nil, known == 0:
		return state.Done("Service %s doesn't exist", a.Name), err
	case up == 0:
		return state.Done("Service %s is not running", a.Name), nil
	}
	done := "Stopping service: " + a.Name
	return c.Act(a.Action("stop", a.Name), state.Done("Service %s is set to be stopped", a.Name), state.Done("%s", done).Noting(a.Name, done))
}
