// Package docker holds the states of the docker_* modules.
package docker

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

// Container returns the docker_container states.
func Container() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("docker_container.running", "Keeps a container running, and replaces it when its settings or its image change.", running, watched),
		state.Declare("docker_container.run", "Runs a container once, on every run.", runOnce),
		state.Declare("docker_container.stopped", "Stops containers.", stopped),
		state.Declare("docker_container.absent", "Removes a container.", containerAbsent),
	}
}

func engine(c *state.Context) docker.Engine { return docker.Configured(c.Setting) }

type (
	shutdownArgs struct {
		Timeout *int `arg:"shutdown_timeout=None" doc:"Seconds that a container gets to stop before it is killed."`
	}
	stoppedArgs struct {
		Name       string   `arg:"name=None" doc:"The container."`
		Containers []string `arg:"containers=None" doc:"Several, in place of name."`
		shutdownArgs
		Unpause       bool `arg:"unpause=False" doc:"Also stop a paused one."`
		ErrorOnAbsent bool `arg:"error_on_absent=True" doc:"Fail if one does not exist."`
	}
	runArgs struct {
		docker.Errand
		Strict bool `arg:"failhard=True" doc:"Fail if it exits with anything but 0."`
		docker.Launch
	}
	absentArgs struct {
		Name  string `arg:"name" doc:"The container."`
		Force bool   `arg:"force=False" doc:"Remove it although it runs."`
	}
)

func (a shutdownArgs) stop(e docker.Engine, id string) system.Action {
	if a.Timeout == nil {
		return e.Command(docker.Containers, id, "stop", nil)
	}
	return e.Command(docker.Containers, id, fmt.Sprintf("stop?t=%d", *a.Timeout), nil)
}

func stopped(c *state.Context, a *stoppedArgs) (state.Result, error) {
	e, subject := engine(c), "All specified containers are "
	if len(a.Containers) == 0 {
		a.Containers, subject = []string{a.Name}, "Container '"+a.Name+"' is "
	}
	var steps []system.Action
	var names []string
	changes := value.NewDict()
	for _, name := range a.Containers {
		have, err := e.Inspect(c.Host, docker.Containers, name)
		switch was := docker.Status(have); {
		case err != nil:
			return state.Result{}, err
		case have == nil && a.ErrorOnAbsent:
			return state.Result{}, system.Missing("The following container(s) are absent: %s", name)
		case value.Str(was) == "paused" && !a.Unpause:
			return state.Result{}, call.BadArgument("unpause", "the container '%s' is paused; only with 'unpause: True' is it stopped", name)
		case have != nil && value.Str(was) != "stopped":
			steps, names = append(steps, a.stop(e, have.Text("Id"))), append(names, name)
			changes.Set(name, value.NewDict().Set("result", value.True).Set("state", state.OldNew(was, value.String("stopped"))))
		}
	}
	if steps == nil {
		return state.Done("%snot running", subject), nil
	}
	named := strings.Join(names, ", ")
	return c.Act(system.InTurn(steps...), state.Done("The following container(s) will be stopped: %s", named),
		state.Done("The following container(s) were stopped: %s", named).With(changes))
}

func containerAbsent(c *state.Context, a *absentArgs) (state.Result, error) {
	e, did := engine(c), "Successfully"
	have, err := e.Inspect(c.Host, docker.Containers, a.Name)
	switch {
	case have == nil:
		return state.Done("Container '%s' does not exist", a.Name), err
	case value.Str(docker.Status(have)) == "stopped":
	case !a.Force:
		// An earlier state of a dry run may stop it.
		return state.Result{}, system.Missing("Container is running, set force to True to forcibly remove it")
	default:
		did = "Forcibly"
	}
	return c.Act(e.Remove(docker.Containers, have.Text("Id"), a.Force), state.Done("Container '%s' will be removed", a.Name),
		state.Done("%s removed container '%s'", did, a.Name).With(value.NewDict().Set("removed", value.NewList(have.Get("Id")))))
}

func runOnce(c *state.Context, a *runArgs) (state.Result, error) {
	pending := "Container would be run"
	if a.Background {
		pending += " in the background"
	}
	if _, err := docker.NewContainer(a.Settings); err != nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{Comment: pending, Apply: func(w system.Writer) (state.Result, error) {
		ran, err := engine(c).Run(w, a.Launch, a.Errand)
		if a.Background {
			return state.Done("Container was run in the background").With(ran), err
		}
		result := state.Done("Container ran and exited with a return code of %s", ran.Text("ExitCode")).With(ran)
		if a.Strict && value.Truth(ran.Get("ExitCode")) {
			result.Status = state.Failed
		}
		return result, err
	}})
}
