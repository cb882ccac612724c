package service

import (
	"fmt"
	"time"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

type runArgs struct {
	bootArgs
	Enable    *call.Flag   `arg:"enable=None" doc:"Whether it starts at boot. By default that is left alone."`
	Signature string       `arg:"sig=None" doc:"Text in its process's command line, for an init script with no status."`
	InitDelay value.Value  `arg:"init_delay=None" doc:"Seconds to wait after starting or stopping it."`
	Reload    bool         `arg:"reload=False" doc:"React to watch with a reload instead of a restart."`
	Force     bool         `arg:"force=False" doc:"With reload, use force-reload."`
	Enabled   value.Value  `arg:"enabled=None" doc:"An error: the argument is spelled enable."`
	_         call.Ignored `arg:"full_restart=False"`
	_         call.Ignored `arg:"timeout=None"`
}

func running(c *state.Context, a *runArgs) (state.Result, error) { return converge(c, a, true) }
func dead(c *state.Context, a *runArgs) (state.Result, error)    { return converge(c, a, false) }

func converge(c *state.Context, a *runArgs, run bool) (state.Result, error) {
	if !value.IsNone(a.Enabled) {
		return state.Fail(`Service %s uses non-existent option "enabled".  Perhaps "enable" option was intended?`, a.Name), nil
	}
	s, err := observe(c, &a.bootArgs, a.Signature)
	switch {
	case err != nil:
		return state.Result{}, err
	case s.Offline:
		return s.convergeOffline(a, run)
	case !s.Exists:
		return s.absent(choose(run, "started", "stopped"), choose(run, state.Failed, state.Succeeded))
	}
	var unmasked string
	if run {
		if unmasked, err = s.unmask(&a.bootArgs); err != nil {
			return state.Result{}, err
		}
	}
	switch {
	case !s.Is(run):
		result, err := s.toggle(a, run)
		result.Comment += unmasked
		return result, err
	case a.Enable != nil && s.Enabled != bool(*a.Enable):
		return s.setBoot(bool(*a.Enable), asDesired)
	}
	return state.Done("The service %s is already %s%s", s.Name, condition(run), unmasked), nil
}

func condition(running bool) string { return choose(running, "running", "dead") }

func (s *subject) toggle(a *runArgs, run bool) (state.Result, error) {
	return s.c.Change(state.Change{
		Comment: "Service " + s.Name + " is set to " + choose(run, "start", "be killed"),
		Expect: func(f *system.Forecast) {
			s.Expect(f, services.Status{Exists: true, Running: run, Enabled: a.Enable.Or(s.Enabled), Foreseen: !s.Foreseen})
			if run {
				f.ExpectAnything()
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := s.act(w, choose(run, services.Start, services.Stop), a); err != nil {
				return state.Result{}, err
			}
			if err := s.look(w.Host()); err != nil {
				return state.Result{}, err
			}
			result, err := s.afterToggle(a, run)
			if run && value.Truth(a.InitDelay) {
				result.Comment += "\nDelayed return for " + value.Str(a.InitDelay) + " seconds"
			}
			return result, err
		},
	})
}

func (s *subject) afterToggle(a *runArgs, run bool) (state.Result, error) {
	result := state.Done(choose(run, "Started service %s", "Service %s was killed"), s.Name).With(s.changes(run))
	now := condition(s.Running)
	switch {
	case s.Is(run):
	case s.NoBlock && s.Queued:
		now = choose(run, "starting", "stopping")
		result.Comment = "Service " + s.Name + " is " + now
	default:
		result = state.Fail("Service %s failed to %s", s.Name, choose(run, "start", "die"))
	}
	if a.Enable == nil {
		return result, nil
	}
	boot, err := s.setBoot(bool(*a.Enable), now)
	if err != nil {
		return state.Fail("%s, but %v", result.Comment, err).With(result.Changes), nil
	}
	if result.Comment = boot.Comment; boot.Changed() {
		result.Changes = boot.Changes
	}
	return result, nil
}

// act does something to the service, and gives it the time that init_delay asks for.
func (s *subject) act(w system.Writer, action services.Action, a *runArgs) error {
	var seconds float64
	if err := call.Unpack(&seconds, choose(value.Truth(a.InitDelay), a.InitDelay, nil)); err != nil {
		return call.BadArgument("init_delay", "init_delay: %v", err)
	}
	if err := s.Control(w, action); err != nil {
		return fmt.Errorf("the service %s failed to %s: %w", s.Name, action, err)
	}
	return w.Host().Sleep(time.Duration(seconds * float64(time.Second)))
}

const noInit = "No init system is running here, so "

// convergeOffline does what lasts until the image boots.
func (s *subject) convergeOffline(a *runArgs, run bool) (state.Result, error) {
	note := noInit + s.Name + choose(run, " was not started", " is not running")
	if a.Enable.Or(false) && !s.Exists {
		return s.absent("enabled", state.Failed)
	}
	if _, err := s.unmask(&a.bootArgs); err != nil {
		return state.Result{}, err
	}
	if run && a.Enable.Or(s.Enabled) {
		note = noInit + "the start of " + s.Name + " is left to the next boot"
	}
	if a.Enable == nil || !s.Exists {
		return state.Done("%s", note), nil
	}
	result, err := s.setBoot(bool(*a.Enable), "offline")
	result.Comment += "\n" + note
	return result, err
}

func restart(c *state.Context, a *runArgs) (state.Result, error) {
	s, err := observe(c, &a.bootArgs, a.Signature)
	switch {
	case err != nil:
		return state.Result{}, err
	case s.Offline:
		return state.Done(noInit+"the %s of %s is skipped", choose(a.Reload, "reload", "restart"), s.Name), nil
	case s.Running == s.Foreseen:
		return s.react(a, services.Start, "started")
	case a.Reload && a.Force:
		return s.react(a, services.ForceReload, "forcefully reloaded")
	case a.Reload:
		return s.react(a, services.Reload, "reloaded")
	}
	return s.react(a, services.Restart, "restarted")
}

func stopAgain(c *state.Context, a *runArgs) (state.Result, error) {
	s, err := observe(c, &a.bootArgs, a.Signature)
	if err != nil || s.Running == s.Foreseen {
		return state.Done("Service is already stopped"), err
	}
	return s.react(a, services.Stop, "stopped")
}

func (s *subject) react(a *runArgs, action services.Action, done string) (state.Result, error) {
	return s.c.Change(state.Change{
		Comment: "Service is set to be " + done,
		Expect:  state.NothingNew,
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Service %s", done).With(s.changes(true)), s.act(w, action, a)
		},
	})
}
