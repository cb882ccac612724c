// Package docker holds the execution functions for Docker.
package docker

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
	"pinch/render/json"
)

// Functions returns the docker module.
func Functions() []*minion.Function {
	return minion.Needing(docker.Client(), append(slices.Concat(reading(), images(), registries(), copying(), running(), networking()),
		transition("start", "Starts a container.", func(*nameArgs) string { return "start" }),
		transition("kill", "Kills a container.", func(*nameArgs) string { return "kill" }),
		transition("pause", "Pauses a container.", func(*nameArgs) string { return "pause" }),
		transition("unpause", "Lets a paused container go on.", func(*nameArgs) string { return "unpause" }),
		transition("stop", "Stops a container.", func(a *timeoutArgs) string { return fmt.Sprint("stop?t=", a.Timeout) }),
		transition("restart", "Restarts a container.", func(a *timeoutArgs) string { return fmt.Sprint("restart?t=", a.Timeout) }),
		call.Declare("docker.signal", "Sends a signal to a container.", func(c *minion.Context, a *signalArgs) (value.Value, error) {
			return c.Answer(engine(c).Signal(a.Name, a.Signal), value.True)
		}),
		call.Declare("docker.rm", "Removes a container, and lists its ID.", remove),
		minion.DeclareAction("docker.rename", "Renames a container.", func(c *minion.Context, a *renameArgs) system.Action {
			return engine(c).Rename(a.Name, a.New)
		}),
		call.Declare("docker.prune", "Removes what is not in use. With no kind named, that is all but the volumes.", prune),
	)...)
}

func engine(c *minion.Context) docker.Engine { return docker.Configured(c.Setting) }

type (
	nameArgs struct {
		Name string `arg:"name" doc:"Its name, or its whole ID."`
	}
	timeoutArgs struct {
		nameArgs
		Timeout int `arg:"timeout=10" doc:"Seconds that it gets to stop before it is killed."`
	}
	signalArgs struct {
		nameArgs
		Signal string `arg:"signal" doc:"Such as SIGHUP."`
	}
	renameArgs struct {
		nameArgs
		New string `arg:"new_name" doc:"Its new name."`
	}
	pruneArgs struct {
		Containers bool        `arg:"containers=False" doc:"Stopped containers."`
		Networks   bool        `arg:"networks=False" doc:"Networks."`
		Images     bool        `arg:"images=False" doc:"Images that have no name."`
		Build      bool        `arg:"build=False" doc:"The cache of builds."`
		Volumes    bool        `arg:"volumes=False" doc:"Volumes."`
		System     *bool       `arg:"system=None" doc:"All but the volumes."`
		Filters    *value.Dict `arg:"**filters" doc:"Such as until, label or dangling."`
	}
	removeArgs struct {
		nameArgs
		Force   bool `arg:"force=False" doc:"Although it runs."`
		Volumes bool `arg:"volumes=False" doc:"Also its volumes that have no name."`
		Stop    bool `arg:"stop=False" doc:"Stop it first."`
	}
)

func (a *nameArgs) name() string { return a.Name }

// find is Inspect for something that must exist.
func find(c *minion.Context, kind docker.Kind, name string) (*value.Dict, error) {
	found, err := engine(c).Inspect(c.Host, kind, name)
	if found == nil && err == nil {
		err = system.Missing("'%s' is not among Docker's %s", name, strings.Trim(string(kind), "/"))
	}
	return found, err
}

// removal refuses what does not exist, which the engine's Remove passes over.
func removal(c *minion.Context, kind docker.Kind, name string, force bool) system.Action {
	if _, err := find(c, kind, name); err != nil {
		return system.Refuse(err)
	}
	return engine(c).Remove(kind, name, force)
}

func transition[A interface{ name() string }](name, doc string, verb func(A) string) *minion.Function {
	return call.Declare("docker."+name, doc+" Gives its state before and after.", func(c *minion.Context, a A) (value.Value, error) {
		before, err := find(c, docker.Containers, a.name())
		if err != nil {
			return nil, err
		}
		if _, err := c.Answer(engine(c).Command(docker.Containers, a.name(), verb(a), nil), nil); err != nil {
			return nil, err
		}
		after, err := engine(c).Inspect(c.Host, docker.Containers, a.name())
		result := value.NewDict().Set("result", value.True).Set("state", value.NewDict().Set("old", docker.Status(before)).Set("new", docker.Status(after)))
		if name == "restart" {
			result.Set("restarted", value.True)
		}
		return result, err
	})
}

func remove(c *minion.Context, a *removeArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	action := engine(c).RemoveContainer(a.Name, a.Force, a.Volumes)
	if a.Stop {
		action = system.InTurn(engine(c).Command(docker.Containers, a.Name, "stop", nil), action)
	}
	return c.Answer(action, value.NewList(container.Get("Id")))
}

func prune(c *minion.Context, a *pruneArgs) (value.Value, error) {
	all, filters := !a.Containers && !a.Networks && !a.Images && !a.Build, value.NewDict()
	if a.System != nil {
		all = *a.System
	}
	for name, v := range a.Filters.All() {
		filters.Put(name, value.StringList(value.Strings(v)...))
	}
	query, err := json.Dump(filters, json.Options{})
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		reports := value.NewDict()
		for i, kind := range []string{"containers", "images", "networks", "build", "volumes"} {
			if err == nil && []bool{all || a.Containers, all || a.Images, all || a.Networks, all || a.Build, a.Volumes}[i] {
				var report *value.Dict
				report, err = engine(c).Post(w, "/"+kind+"/prune?filters="+url.QueryEscape(query), nil)
				reports.Set(kind, report)
			}
		}
		return reports, err
	})
}
