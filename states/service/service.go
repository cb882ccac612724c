// Package service holds the service states.
package service

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

// Functions returns the service states.
func Functions() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("service.running", "Keeps a service running. A change in a watched state restarts or reloads it. "+
			"Where no init runs, it is only enabled or disabled.", running, restart),
		state.DeclareWatched("service.dead", "Keeps a service stopped.", dead, stopAgain),
		state.DeclareWatched("service.enabled", "Has a service start at boot.", enabled, refuseWatch),
		state.DeclareWatched("service.disabled", "Keeps a service from starting at boot.", disabled, refuseWatch),
		state.Declare("service.masked", "Bars a systemd unit from starting at all.", masking(true)),
		state.Declare("service.unmasked", "Lifts the mask of a systemd unit.", masking(false)),
	}
}

type bootArgs struct {
	Name          string `arg:"name" doc:"The service."`
	Unmask        bool   `arg:"unmask=False" doc:"Lift the unit's mask first."`
	UnmaskRuntime bool   `arg:"unmask_runtime=False" doc:"Lift the unit's runtime mask first."`
	NoBlock       bool   `arg:"no_block=False" doc:"Do not wait for systemd to finish."`
	minion.Rooted
	_ call.Unsupported `arg:"beacon=False"`
	_ call.Strays      `arg:"**kwargs"`
}

// subject is a service, and what is known of it.
type subject struct {
	*services.Service
	services.Status
	c *state.Context
}

// observe has systemd read an edited unit file first. That is no change of its own.
func observe(c *state.Context, a *bootArgs, signature string) (*subject, error) {
	if err := c.Enter(a.Root); err != nil {
		return nil, err
	}
	service, err := services.OpenIn(c.Host.Root, a.Name)
	if err != nil {
		return nil, err
	}
	service.Signature, service.NoBlock = signature, a.NoBlock
	service.Upcoming = func() []string { return upcoming(c) }
	s := &subject{Service: service, c: c}
	if err := s.look(c.Host); err != nil || !s.Stale {
		return s, err
	}
	_, err = c.Change(state.Change{Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		if err := services.ReloadUnits(w); err != nil {
			return state.Result{}, err
		}
		return state.Result{}, s.look(w.Host())
	}})
	return s, err
}

func (s *subject) look(h *system.Host) (err error) {
	s.Status, err = s.Service.Status(h)
	return err
}

func upcoming(c *state.Context) []string {
	var names []string
	for _, chunk := range c.Chunks[slices.Index(c.Chunks, c.Chunk)+1:] {
		if chunk.Module == "service" {
			names = append(names, chunk.Name)
		}
	}
	return names
}

// absent is the outcome for a service that is not there. An earlier state of a
// dry run may yet bring it.
func (s *subject) absent(wouldBe string, status state.Status) (state.Result, error) {
	return s.c.Change(state.Change{
		Comment: "Service " + s.Name + " not present; if created in this state run, it would have been " + wouldBe,
		Expect:  state.NothingNew,
		Outcome: new(s.unavailable(status)),
	})
}

func (s *subject) unavailable(status state.Status) state.Result {
	return state.Result{Status: status, Comment: "The named service " + s.Name + " is not available"}
}

func (s *subject) changes(outcome bool) *value.Dict {
	return value.NewDict().Set(s.Name, value.Bool(outcome))
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
