package docker

import (
	"cmp"
	"crypto/rand"
	"errors"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

type runningArgs struct {
	Name        string        `arg:"name" doc:"The container."`
	Image       string        `arg:"image" doc:"Its image, which is pulled if it is missing."`
	Force       bool          `arg:"force=False" doc:"Replace it on every run."`
	WatchAction string        `arg:"watch_action='force'" doc:"After a watched change: 'force' replaces it, and anything else is a signal to send."`
	Start       bool          `arg:"start=True" doc:"Start it."`
	Networks    []value.Value `arg:"networks=None" doc:"Its only networks. Each is a name, or {name: [{aliases: ...}, {ipv4_address: ...}]}."`
	shutdownArgs
	_        call.Ignored `arg:"skip_translate=None"` // The forms that it admits differ from the others, so both are always read.
	_        call.Ignored `arg:"ignore_collisions=False"`
	_        call.Ignored `arg:"validate_ip_addrs=True"`
	_        call.Ignored `arg:"client_timeout=60"`
	_        call.Ignored `arg:"detach=None"`
	Settings *value.Dict  `arg:"**kwargs" doc:"Its settings, such as command, environment, binds, port_bindings and restart_policy."`
}

// job is one call of running.
type job struct {
	*runningArgs
	engine      docker.Engine
	want        docker.Container
	endpoints   *value.Dict
	have, image *value.Dict
}

func watched(c *state.Context, a *runningArgs) (state.Result, error) {
	if a.WatchAction == "force" {
		a.Force = true
		return running(c, a)
	}
	return c.Act(engine(c).Signal(a.Name, a.WatchAction),
		state.Done("Signal %s would be sent to container", a.WatchAction), state.Done("Sent signal %s to container", a.WatchAction).Noting("signal", a.WatchAction))
}

func running(c *state.Context, a *runningArgs) (_ state.Result, err error) {
	j := job{runningArgs: a, engine: engine(c)}
	if err := j.observe(c.Host); err != nil {
		return state.Result{}, err
	}
	changes := value.NewDict()
	switch {
	case j.have == nil:
		return j.recreate(c, changes, "created", "Created")
	case a.Force:
		changes.Set("forced_update", value.True)
	case j.have.Text("Image") != j.image.Text("Id"):
		changes.Set("image", state.OldNew(j.have.Get("Image"), j.image.Get("Id")))
	default:
		if differences := j.want.Differences(j.have, j.image); differences.Len() > 0 {
			changes.Set("container", differences)
		}
	}
	if changes.Len() > 0 {
		return j.recreate(c, changes, "replaced", "Replaced")
	}
	steps := j.join(j.have)
	pending, done := "Network configuration would be updated", "Container '"+a.Name+"' updated."
	if steps != nil {
		changes.Set("container", value.NewDict().Set("Networks", j.endpoints))
	}
	if was := value.Str(docker.Status(j.have)); a.Start && was != "running" {
		steps = append(steps, j.engine.Command(docker.Containers, j.have.Text("Id"), map[string]string{"paused": "unpause", "stopped": "start"}[was], nil))
		pending, done = "Container would be started", "State changed from '"+was+"' to 'running'"
		changes.Set("state", state.OldNew(value.String(was), value.String("running")))
	}
	if steps == nil {
		return state.Done("Container '%s' is already configured as specified", a.Name), nil
	}
	return c.Act(system.InTurn(steps...), state.Done("%s", pending).With(changes), state.Done("%s", done).With(changes))
}

func (j *job) observe(h *system.Host) (err error) {
	if j.want, err = docker.NewContainer(j.Settings); err != nil {
		return err
	}
	if j.endpoints, err = endpoints(j.Networks); err != nil {
		return err
	}
	for name := range j.endpoints.Iterate() { // The engine would notice only at the start, with the old container gone.
		if network, err := j.engine.Inspect(h, docker.Networks, value.Str(name)); network == nil {
			return cmp.Or(err, system.Missing("The network %s does not exist", value.Repr(name)))
		}
	}
	if j.have, err = j.engine.Inspect(h, docker.Containers, j.Name); err != nil {
		return err
	}
	j.image, err = j.engine.Inspect(h, docker.Images, j.Image)
	return err
}

// recreate removes the old container only when its successor exists, so that a faulty setting costs nothing.
func (j *job) recreate(c *state.Context, changes *value.Dict, pending, did string) (state.Result, error) {
	return c.Change(state.Change{Comment: "Container '" + j.Name + "' would be " + pending, Changes: changes, Apply: func(w system.Writer) (state.Result, error) {
		name, ids := j.Name, value.NewDict()
		if j.image == nil {
			if err := j.engine.Pull(j.Image)(w); err != nil {
				return state.Result{}, err
			}
		}
		if j.have != nil {
			name += "_" + rand.Text()[:8]
		}
		id, err := j.engine.CreateContainer(w, name, j.want.Description(j.Image))
		if err != nil {
			return state.Result{}, err
		}
		created, err := j.engine.Inspect(w.Host(), docker.Containers, id)
		if err == nil {
			err = system.InTurn(j.join(created)...)(w)
		}
		if old := j.have.Text("Id"); err == nil && old != "" {
			err = system.InTurn(j.stop(j.engine, old), j.discard(old), j.engine.Rename(id, j.Name))(w)
			ids.Set("removed", value.StringList(old))
		}
		if err != nil {
			return state.Result{}, errors.Join(err, j.engine.Remove(docker.Containers, id, true)(w))
		}
		result := state.Done("%s container '%s'", did, j.Name).With(changes.Set("container_id", ids.Set("added", value.String(id))))
		if j.Start {
			result.Add(state.Result{Changes: value.NewDict().Set("state", state.OldNew(docker.Status(j.have), value.String("running")))},
				j.engine.Command(docker.Containers, id, "start", nil)(w))
		}
		return result, nil
	}})
}

// discard removes the old container once it has stopped. With auto_remove, the daemon is already at it.
func (j *job) discard(id string) system.Action {
	if !value.Truth(j.have.Dict("HostConfig").Get("AutoRemove")) || value.Str(docker.Status(j.have)) == "stopped" {
		return j.engine.Remove(docker.Containers, id, false)
	}
	return func(w system.Writer) error {
		_ = j.engine.Command(docker.Containers, id, "wait?condition=removed", nil)(w) // It may be gone. If not, the rename fails.
		return nil
	}
}

// endpoints reads the argument "networks" into the API's form, by network.
func endpoints(networks []value.Value) (*value.Dict, error) {
	all := value.NewDict()
	for _, network := range networks {
		named, isDict := network.(*value.Dict)
		if !isDict {
			named = value.NewDict().Put(network, value.None)
		}
		for name, listed := range named.All() {
			options := value.NewDict()
			for _, item := range value.Items(listed) {
				option, _ := item.(*value.Dict)
				options.Update(option)
			}
			endpoint, err := call.Bind[docker.Endpoint]("networks", call.Args{Keywords: options})
			if err != nil {
				return nil, err
			}
			all.Set(value.Str(name), endpoint.Description())
		}
	}
	return all, nil
}

// join gives the steps that put a container on its networks, and on no others.
func (j *job) join(container *value.Dict) (steps []system.Action) {
	if j.Networks == nil {
		return nil
	}
	joined, id := container.Dict("NetworkSettings").Dict("Networks").Clone(), container.Text("Id")
	for _, name := range joined.Keys() {
		if want := j.endpoints.Lookup(name); want == nil || !docker.Includes(joined.Lookup(name), want) {
			steps = append(steps, j.engine.Disconnect(value.Str(name), id))
			joined.Remove(name)
		}
	}
	for name := range j.endpoints.Iterate() {
		if !joined.Contains(name) {
			steps = append(steps, j.engine.Connect(value.Str(name), id, j.endpoints.Dict(value.Str(name))))
		}
	}
	return steps
}
