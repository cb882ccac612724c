// Package sysctl holds the state for kernel parameters.
package sysctl

import (
	"fmt"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/sysctl"
	"pinch/internal/value"
)

// Functions returns the sysctl states.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("sysctl.present", "Sets a kernel parameter, now and for the next boot.", present)}
}

type presentArgs struct {
	Name   string      `arg:"name" doc:"The parameter."`
	Value  value.Value `arg:"value" doc:"Its value."`
	Config string      `arg:"config=None" doc:"The file that keeps it. By default /etc/sysctl.d/99-salt.conf under systemd, and else /etc/sysctl.conf."`
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	text := value.Str(a.Value)
	plan, err := sysctl.Persist(c.Host, a.Name, text, a.Config)
	if err != nil || plan.Done() {
		return state.Done("Sysctl value %s = %s is already set", a.Name, text), err
	}
	pending := "Sysctl option %s set to be changed to %s"
	if plan.Listed {
		pending = "Sysctl option %s would be changed to %s"
	} else if plan.Live {
		pending = "Sysctl value is currently set on the running system but not in a config file. " + pending + " in config file."
	}
	return c.Change(state.Change{Comment: fmt.Sprintf(pending, a.Name, text), Expect: plan.Expect, Apply: func(w system.Writer) (state.Result, error) {
		if err := plan.Apply(w); err != nil {
			return state.Fail("Failed to set %s to %s: %v", a.Name, text, err), nil
		}
		return state.Done("Updated sysctl value %s = %s", a.Name, text).With(value.NewDict().Set(a.Name, a.Value)), nil
	}})
}
