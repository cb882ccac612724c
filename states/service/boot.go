package service

import (
	"fmt"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

const asDesired = "in the desired state"

func enabled(c *state.Context, a *bootArgs) (state.Result, error) {
	s, err := observe(c, a, "")
	if err != nil {
		return state.Result{}, err
	}
	if !s.Exists {
		return s.absent("enabled", state.Failed)
	}
	if !s.Enabled {
		if _, err := s.unmask(a); err != nil {
			return state.Result{}, err
		}
	}
	return s.setBoot(true, asDesired)
}

func disabled(c *state.Context, a *bootArgs) (state.Result, error) {
	s, err := observe(c, a, "")
	if err != nil {
		return state.Result{}, err
	}
	if !s.Exists {
		return s.unavailable(state.Succeeded), nil
	}
	return s.setBoot(false, asDesired)
}

func refuseWatch(c *state.Context, _ *bootArgs) (state.Result, error) {
	return state.Fail("Unable to trigger watch for %s", c.Chunk.FullFunction()), nil
}

// setBoot enables or disables the service. The comment ends with its condition.
func (s *subject) setBoot(enable bool, condition string) (state.Result, error) {
	done := choose(enable, "enabled", "disabled")
	if s.Enabled == enable {
		return state.Done("Service %s is already %s, and is %s", s.Name, done, condition), nil
	}
	return s.c.Change(state.Change{
		Comment: "Service " + s.Name + " set to be " + done,
		Changes: choose(s.Offline, s.changes(true), nil), // Or the skipped reaction to "watch" would hide this step.
		Expect: func(f *system.Forecast) {
			after := s.Status
			after.Exists, after.Enabled = true, enable
			s.Expect(f, after)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := s.SetEnabled(w, enable); err != nil {
				return state.Result{}, fmt.Errorf("the service %s could not be %s: %w", s.Name, done, err)
			}
			result := state.Done("Service %s has been %s, and is %s", s.Name, done, condition)
			err := s.look(w.Host())
			// A static unit stays as it is.
			if s.Enabled == enable {
				result.Changes = s.changes(true)
			}
			return result, err
		},
	})
}

type maskArgs struct {
	Name    string `arg:"name" doc:"The unit."`
	Runtime bool   `arg:"runtime=False" doc:"The mask that lasts only until the next boot."`
}

func masking(mask bool) func(*state.Context, *maskArgs) (state.Result, error) {
	return func(c *state.Context, a *maskArgs) (state.Result, error) {
		service, err := services.Open(a.Name)
		if err != nil {
			return state.Result{}, err
		}
		return setMask(c, service, mask, a.Runtime)
	}
}

func setMask(c *state.Context, s *services.Service, mask, runtime bool) (state.Result, error) {
	kind := choose(runtime, "runtime ", "")
	done := kind + choose(mask, "masked", "unmasked")
	if s.Masked(c.Host, runtime) == mask {
		return state.Done("Service %s %s already %s", s.Name, choose(mask, "is", "was"), done), nil
	}
	changes := value.NewDict().Set(kind+"masked", state.OldNew(value.Bool(!mask), value.Bool(mask)))
	return c.Change(state.Change{
		Comment: "Service " + s.Name + " would be " + done,
		Changes: changes,
		Expect:  func(f *system.Forecast) { s.ExpectMasked(f, mask, runtime) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Service %s was %s", s.Name, done).With(changes), s.SetMasked(w, mask, runtime)
		},
	})
}

// unmask lifts the masks that the arguments name, and returns a line to add to the comment.
func (s *subject) unmask(a *bootArgs) (string, error) {
	var result state.Result
	var err error
	if a.Unmask {
		result, err = setMask(s.c, s.Service, false, false)
	}
	if a.UnmaskRuntime && err == nil {
		result, err = setMask(s.c, s.Service, false, true)
	}
	if result.Changed() && err == nil {
		err = s.look(s.c.Host)
	}
	return choose(a.Unmask, "\n"+result.Comment, ""), err
}
