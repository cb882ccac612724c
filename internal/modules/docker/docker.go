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
)

// Functions returns the docker module.
func Functions() []*minion.Function {
	functions := slices.Concat(reading(), images(), []*minion.Function{
		transition("start", "Starts a container.", func(*nameArgs) string { return "start" }),
		transition("kill", "Kills a container.", func(*nameArgs) string { return "kill" }),
		transition("pause", "Pauses a container.", func(*nameArgs) string { return "pause" }),
		transition("unpause", "Lets a paused container go on.", func(*nameArgs) string { return "unpause" }),
		transition("stop", "Stops a container.", func(a *timeoutArgs) string { return fmt.Sprint("stop?t=", a.Timeout) }),
		transition("restart", "Restarts a container.", func(a *timeoutArgs) string { return fmt.Sprint("restart?t=", a.Timeout) }),
		call.Declare("docker.signal", "Sends a signal to a container.", func(c *minion.Context, a *signalArgs) (value.Value, error) {
			return c.Answer(engine(c).Command(docker.Containers, a.Name, "kill?signal="+url.QueryEscape(a.Signal), nil), value.True)
		}),
		call.Declare("docker.rm", "Removes a container, and lists its ID.", remove),
	})
	for _, f := range functions {
		f.Available = docker.Check
	}
	return functions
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
	removeArgs struct {
		nameArgs
		Force bool             `arg:"force=False" doc:"Although it runs."`
		_     call.Unsupported `arg:"volumes=False"`
		Stop  bool             `arg:"stop=False" doc:"Stop it first."`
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
	action := engine(c).Remove(docker.Containers, a.Name, a.Force)
	if a.Stop {
		action = system.InTurn(engine(c).Command(docker.Containers, a.Name, "stop", nil), action)
	}
	return c.Answer(action, value.NewList(container.Get("Id")))
}
