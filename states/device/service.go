package device

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Service returns the service states.
func Service() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("service.running", "Keeps a service of the device running. A change in a watched state restarts or reloads it.", keep(true), restart),
		state.Declare("service.dead", "Keeps a service of the device stopped.", keep(false)),
		state.Declare("service.enabled", "Has a service of the device start at boot.", atBoot(true)),
		state.Declare("service.disabled", "Keeps a service of the device from starting at boot.", atBoot(false)),
	}
}

type bootArgs struct {
	Name string      `arg:"name" doc:"The service."`
	_    call.Strays `arg:"**kwargs"`
}

type serviceArgs struct {
	bootArgs
	Enable *bool `arg:"enable=None" doc:"Whether it starts at boot."`
	Reload bool  `arg:"reload=False" doc:"React to watch with a reload."`
}

// toggle is one fact about a service that a function reports, and another sets.
type toggle struct {
	question, action string
	// want is the answer to reach, and reported what the changes then say.
	want, reported                   bool
	already, pending, done, unheeded string
}

func (t toggle) set(c *state.Context, name string) (state.Result, error) {
	holds := func() (bool, error) {
		answer, err := ask(c, t.question, name, nil)
		return value.Truth(answer) == t.want, err
	}
	if ok, err := holds(); ok || err != nil {
		return state.Done("%s", t.already), err
	}
	return c.Change(state.Change{Comment: t.pending, Expect: state.NothingNew, Apply: func(system.Writer) (state.Result, error) {
		if _, err := ask(c, t.action, name, nil); err != nil {
			return state.Result{}, err
		}
		if ok, err := holds(); !ok || err != nil {
			return state.Fail("%s", t.unheeded), err
		}
		return state.Done("%s", t.done).With(value.NewDict().Set(name, value.Bool(t.reported))), nil
	}})
}

func keep(run bool) func(*state.Context, *serviceArgs) (state.Result, error) {
	return func(c *state.Context, a *serviceArgs) (result state.Result, _ error) {
		running := toggle{
			question: "service.status", action: choose(run, "service.start", "service.stop"), want: run, reported: run,
			already:  "The service " + a.Name + " is already " + choose(run, "running", "dead"),
			pending:  "Service " + a.Name + " is set to " + choose(run, "start", "be killed"),
			done:     choose(run, "Started service "+a.Name, "Service "+a.Name+" was killed"),
			unheeded: "Service " + a.Name + " failed to " + choose(run, "start", "die"),
		}
		if result.Add(running.set(c, a.Name)) && a.Enable != nil {
			result.Add(atBoot(*a.Enable)(c, &a.bootArgs))
		}
		return result, nil
	}
}

func atBoot(enable bool) func(*state.Context, *bootArgs) (state.Result, error) {
	return func(c *state.Context, a *bootArgs) (state.Result, error) {
		verb, service := choose(enable, "enable", "disable"), "Service "+a.Name
		return toggle{
			question: "service.enabled", action: "service." + verb, want: enable, reported: true,
			already: service + " is already " + verb + "d", pending: service + " set to be " + verb + "d",
			done: service + " has been " + verb + "d", unheeded: service + " failed to " + verb,
		}.set(c, a.Name)
	}
}

func restart(c *state.Context, a *serviceArgs) (state.Result, error) {
	verb := choose(a.Reload, "reload", "restart")
	return c.Change(state.Change{Comment: "Service is set to be " + verb + "ed", Expect: state.NothingNew, Apply: func(system.Writer) (state.Result, error) {
		answer, err := ask(c, "service."+verb, a.Name, nil)
		if answer == value.Value(value.False) {
			return state.Fail("Failed to %s the service", verb), err
		}
		return state.Done("Service %sed", verb).With(value.NewDict().Set(a.Name, value.True)), err
	}})
}
