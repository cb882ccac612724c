package docker

import (
	"slices"

	"pinch/internal/call"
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

type (
	nameArgs struct {
		Name string `arg:"name" doc:"Its name."`
	}
	driverArgs struct {
		nameArgs
		Driver  string      `arg:"driver=None" doc:"Its driver."`
		Options value.Value `arg:"driver_opts=None" doc:"The driver's options."`
	}
	volumeArgs struct {
		driverArgs
		Force bool `arg:"force=False" doc:"Replace a volume that has another driver, and lose its data."`
	}
	networkArgs struct {
		driverArgs
		MoreOptions value.Value      `arg:"options=None" doc:"Another name for driver_opts."`
		Labels      value.Value      `arg:"labels=None" doc:"Its labels."`
		Internal    bool             `arg:"internal=False" doc:"Give it no way out."`
		Attachable  bool             `arg:"attachable=False" doc:"Let plain containers join a swarm's network."`
		IPv6        bool             `arg:"enable_ipv6=False" doc:"Enable IPv6."`
		Subnet      string           `arg:"subnet=None" doc:"Its addresses."`
		Gateway     string           `arg:"gateway=None" doc:"Its gateway."`
		Range       string           `arg:"iprange=None" doc:"The addresses to hand out."`
		Pools       []*value.Dict    `arg:"ipam_pools=None" doc:"Several of subnet, gateway and iprange."`
		Reconnect   bool             `arg:"reconnect=True" doc:"Connect the containers of a replaced network again."`
		_           call.Unsupported `arg:"containers=None"`
		_           call.Ignored     `arg:"skip_translate=None"`
		_           call.Unsupported `arg:"ipam=None"`
		_           call.Unsupported `arg:"ipam_driver=None"`
		_           call.Unsupported `arg:"ipam_opts=None"`
		_           call.Unsupported `arg:"aux_addresses=None"`
		_           call.Unsupported `arg:"scope=None"`
		_           call.Unsupported `arg:"ingress=None"`
		_           call.Ignored     `arg:"check_duplicate=True"`
	}
)

// texts makes a dict of keys and texts in turn, less the empty ones.
func texts(pairs ...string) *value.Dict {
	dict := value.NewDict()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			dict.Set(pair[0], value.String(pair[1]))
		}
	}
	return dict
}

func (a *networkArgs) description() *value.Dict {
	pools := value.NewList()
	for _, pool := range append(a.Pools, texts("subnet", a.Subnet, "gateway", a.Gateway, "iprange", a.Range)) {
		if pool.Len() > 0 {
			pools.Append(texts("Subnet", pool.Text("subnet"), "Gateway", pool.Text("gateway"), "IPRange", pool.Text("iprange")))
		}
	}
	return texts("Name", a.Name, "Driver", a.Driver).Set("Options", docker.Pairs(a.Options, "=").Update(docker.Pairs(a.MoreOptions, "="))).
		Set("Labels", docker.Pairs(a.Labels, "=")).Set("Internal", value.Bool(a.Internal)).Set("Attachable", value.Bool(a.Attachable)).
		Set("EnableIPv6", value.Bool(a.IPv6)).Set("IPAM", texts("Driver", "default").Set("Config", pools))
}

// eachContainer connects or disconnects the containers that a network has.
func eachContainer(e docker.Engine, network *value.Dict, verb string) system.Action {
	var steps []system.Action
	for id := range network.Dict("Containers").Iterate() {
		steps = append(steps, e.Command(docker.Networks, network.Text("Name"), verb, value.NewDict().Set("Container", id)))
	}
	return system.InTurn(steps...)
}

func removeNetwork(e docker.Engine, network *value.Dict) system.Action {
	return system.InTurn(eachContainer(e, network, "disconnect"), e.Remove(docker.Networks, network.Text("Id"), false))
}

func networkPresent(c *state.Context, a *networkArgs) (state.Result, error) {
	e, want := engine(c), a.description()
	have, err := e.Inspect(c.Host, docker.Networks, a.Name)
	create := func(w system.Writer) error {
		_, err := e.Create(w, docker.Networks, want)
		return err
	}
	switch {
	case err != nil, have != nil && docker.Includes(have, want):
		return state.Done("Network '%s' already exists, and is configured as specified", a.Name), err
	case have == nil:
		return c.Act(create, state.Done("Network will be created"), state.Done("Network '%s' created", a.Name).With(value.NewDict().Set("created", value.True)))
	}
	replace := system.InTurn(removeNetwork(e, have), create)
	if a.Reconnect {
		replace = system.InTurn(replace, eachContainer(e, have, "connect"))
	}
	return c.Act(replace, state.Done("Network would be recreated with new config"),
		state.Done("Network '%s' was replaced with updated config", a.Name).With(value.NewDict().Set("recreated", value.True)))
}

func networkAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	have, err := engine(c).Inspect(c.Host, docker.Networks, a.Name)
	if have == nil {
		return state.Done("Network '%s' already absent", a.Name), err
	}
	return c.Act(removeNetwork(engine(c), have), state.Done("Network '%s' will be removed", a.Name),
		state.Done("Removed network '%s'", a.Name).With(value.NewDict().Set("removed", value.True)))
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
		created, err := e.Create(w, docker.Volumes, texts("Name", a.Name, "Driver", a.Driver).Set("DriverOpts", docker.Pairs(a.Options, "=")))
		return state.Result{Changes: value.NewDict().Set("created", created)}, err
	}})
}
