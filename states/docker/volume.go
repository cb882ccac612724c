package docker

import (
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

// Volume returns the docker_volume states.
func Volume() []*state.Function {
	return []*state.Function{
		state.Declare("docker_volume.present", "Creates a volume.", volumePresent),
		state.Declare("docker_volume.absent", "Removes a volume, with its data.", func(c *state.Context, a *nameArgs) (state.Result, error) {
			if have, err := engine(c).Inspect(c.Host, docker.Volumes, a.Name); have == nil {
				return state.Done("Volume '%s' already absent", a.Name), err
			}
			return c.Act(engine(c).Remove(docker.Volumes, a.Name, false), state.Done("Volume '%s' will be removed", a.Name),
				state.Result{Changes: value.NewDict().Set("removed", value.True)})
		}),
	}
}

type volumeArgs struct {
	docker.Driven
	Force bool `arg:"force=False" doc:"Replace a volume that has another driver, and lose its data."`
}

func volumePresent(c *state.Context, a *volumeArgs) (state.Result, error) {
	e := engine(c)
	have, err := e.Inspect(c.Host, docker.Volumes, a.Name)
	switch {
	case err != nil, have != nil && (a.Driver == "" || a.Driver == have.Text("Driver")):
		return state.Done("Volume '%s' already exists.", a.Name), err
	case have != nil && !a.Force:
		return state.Fail("The volume '%s' has the driver '%s'. Only with 'force: True' is it replaced.", a.Name, have.Text("Driver")), nil
	}
	return c.Change(state.Change{Comment: "The volume '" + a.Name + "' will be created", Apply: func(w system.Writer) (state.Result, error) {
		if have != nil {
			if err := e.Remove(docker.Volumes, a.Name, false)(w); err != nil {
				return state.Result{}, err
			}
		}
		created, err := e.CreateVolume(w, a.Driven)
		return state.Result{Changes: value.NewDict().Set("created", created)}, err
	}})
}
