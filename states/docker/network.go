package docker

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

// Network returns the docker_network states.
func Network() []*state.Function {
	return []*state.Function{
		state.Declare("docker_network.present", "Creates a network, or replaces one that differs and connects its containers again.", networkPresent),
		state.Declare("docker_network.absent", "Disconnects a network's containers, and removes it.", networkAbsent),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
	}
	networkArgs struct {
		docker.Network
		Reconnect  bool            `arg:"reconnect=True" doc:"Connect the containers of a replaced network again."`
		Containers shell.CommaList `arg:"containers=None" doc:"Running containers to connect. A replaced network gets only these."`
	}
)

func removeNetwork(e docker.Engine, network *value.Dict) system.Action {
	return system.InTurn(e.Disconnect(network.Text("Id"), docker.Members(network)...), e.Remove(docker.Networks, network.Text("Id"), false))
}

func networkPresent(c *state.Context, a *networkArgs) (state.Result, error) {
	e := engine(c)
	want, err := a.Description()
	if err != nil {
		return state.Result{}, err
	}
	have, err := e.Inspect(c.Host, docker.Networks, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	create := func(w system.Writer) error {
		_, err := e.Create(w, docker.Networks, want)
		return err
	}
	var steps []system.Action
	pending, done := "Containers would be connected", state.Done("Network '%s' already exists, and is configured as specified", a.Name).With(value.NewDict())
	members, replaced := docker.Members(have), have != nil && !docker.Includes(have, want)
	switch {
	case have == nil:
		steps, pending, done.Comment = append(steps, create), "Network will be created", "Network '"+a.Name+"' created"
		done.Changes.Set("created", value.True)
	case replaced:
		steps, pending, done.Comment = append(steps, removeNetwork(e, have), create), "Network would be recreated with new config", "Network '"+a.Name+"' was replaced with updated config"
		if done.Changes.Set("recreated", value.True); a.Containers == nil && a.Reconnect {
			a.Containers = members
		}
	}
	for _, name := range a.Containers {
		container, err := e.Inspect(c.Host, docker.Containers, name)
		name, change := cmp.Or(strings.TrimPrefix(container.Text("Name"), "/"), name), "connected"
		switch was := slices.Contains(members, name); {
		case err != nil:
			return state.Result{}, err
		case value.Str(docker.Status(container)) == "stopped" || container == nil:
			done.Warnings = append(done.Warnings, "The container "+name+" does not exist, or is not running.")
			continue
		case was && !replaced:
			continue
		case was:
			change = "reconnected"
		}
		steps = append(steps, rejoin(e, a.Name, name, container.Dict("NetworkSettings").Dict("Networks").Dict(a.Name)))
		done.Changes.Set(change, value.NewList(append(value.Items(done.Changes.Get(change)), value.String(name))...))
	}
	if steps == nil {
		return done, nil
	}
	return c.Act(system.InTurn(steps...), state.Done("%s", pending), done)
}

// rejoin keeps the aliases that a container had on the network, and its fixed address if that still fits.
func rejoin(e docker.Engine, network, container string, before *value.Dict) system.Action {
	return func(w system.Writer) error {
		endpoint := docker.Endpoint{Aliases: value.Strings(before.Get("Aliases"))}.Description()
		if fixed := before.Dict("IPAMConfig"); fixed.Len() > 0 && e.Connect(network, container, endpoint.Clone().Set("IPAMConfig", fixed))(w) == nil {
			return nil
		}
		return e.Connect(network, container, endpoint)(w)
	}
}

func networkAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	have, err := engine(c).Inspect(c.Host, docker.Networks, a.Name)
	if have == nil {
		return state.Done("Network '%s' already absent", a.Name), err
	}
	return c.Act(removeNetwork(engine(c), have), state.Done("Network '%s' will be removed", a.Name),
		state.Done("Removed network '%s'", a.Name).With(value.NewDict().Set("removed", value.True)))
}
