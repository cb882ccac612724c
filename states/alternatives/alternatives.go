// Package alternatives holds the states for update-alternatives.
package alternatives

import (
	"fmt"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/alternatives"
	"pinch/internal/value"
)

// Functions returns the alternatives states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("alternatives.install", "Makes a path one of the choices for a name.", install),
		state.Declare("alternatives.remove", "Takes a path out of the choices for a name.", remove),
		state.Declare("alternatives.auto", "Lets the priorities choose.", auto),
		state.Declare("alternatives.set", "Chooses one of the paths.", set),
	}
}

// take makes a step, and reports on it given the path that is then chosen and what the program said.
func take(c *state.Context, name string, step alternatives.Step, pending string, report func(current, said string) state.Result) (state.Result, error) {
	return c.Change(state.Change{Comment: pending, Expect: step.Expect, Apply: func(w system.Writer) (state.Result, error) {
		said, err := step.Apply(w)
		return report(alternatives.Current(w.Host(), name), said), err
	}})
}

func pathChange(path string) *value.Dict { return value.NewDict().Set("path", value.String(path)) }

func install(c *state.Context, a *alternatives.InstallArgs) (result state.Result, err error) {
	details := value.NewDict().Set("link", value.String(a.Link)).Set("path", value.String(a.Path)).Set("priority", a.Priority)
	defer func() { result.Extra = details }()
	group, err := alternatives.Get(c.Host, a.Name)
	if err != nil || group.Has(a.Path) {
		return state.Done("Alternative %s for %s is already registered", a.Path, a.Name), err
	}
	priority := value.Str(a.Priority)
	pending := fmt.Sprintf("Alternative will be set for %s to %s with priority %s", a.Name, a.Path, priority)
	return take(c, a.Name, group.Install(a.Link, a.Path, priority), pending, func(current, _ string) state.Result {
		changes := value.NewDict().Set("name", value.String(a.Name)).Update(details)
		if current == a.Path {
			return state.Done("Alternative for %s set to path %s with priority %s", a.Name, a.Path, priority).With(changes)
		}
		return state.Done("Alternative %s for %s registered with priority %s and not set to default", a.Path, a.Name, priority).With(changes)
	})
}

func remove(c *state.Context, a *alternatives.PathArgs) (result state.Result, err error) {
	defer func() { result.Extra = pathChange(a.Path) }()
	group, err := alternatives.Get(c.Host, a.Name)
	switch {
	case err != nil:
		return result, err
	case !group.Has(a.Path) && group.Current == "":
		return result, system.Missing("Alternative for %s doesn't exist", a.Name)
	case !group.Has(a.Path):
		return state.Done("Alternative for %s is set to it's default path %s", a.Name, group.Current), nil
	}
	return take(c, a.Name, group.Remove(a.Path), "Alternative for "+a.Name+" will be removed", func(current, _ string) state.Result {
		if current == "" {
			return state.Done("Alternative for %s removed", a.Name)
		}
		return state.Done("Alternative for %s removed. Falling back to path %s", a.Name, current).With(pathChange(current))
	})
}

func auto(c *state.Context, a *alternatives.NameArgs) (state.Result, error) {
	group, err := alternatives.Get(c.Host, a.Name)
	if err != nil || group.Auto {
		return state.Done("%s already in auto mode", a.Name), err
	}
	if len(group.Paths) == 0 {
		return state.Result{}, system.Missing("Alternative for %s doesn't exist", a.Name)
	}
	return take(c, a.Name, group.Automate(), a.Name+" will be put in auto mode", func(_, said string) state.Result {
		return state.Result{Changes: value.NewDict().Set("result", value.String(said))}
	})
}

func set(c *state.Context, a *alternatives.PathArgs) (result state.Result, err error) {
	defer func() { result.Extra = pathChange(a.Path) }()
	if alternatives.Current(c.Host, a.Name) == a.Path {
		return state.Done("Alternative for %s already set to %s", a.Name, a.Path), nil
	}
	group, err := alternatives.Get(c.Host, a.Name)
	if err != nil {
		return result, err
	}
	if !group.Has(a.Path) {
		return result, system.Missing("Alternative %s for %s doesn't exist", a.Path, a.Name)
	}
	pending := fmt.Sprintf("Alternative for %s will be set to path %s", a.Name, a.Path)
	return take(c, a.Name, group.Choose(a.Path), pending, func(current, _ string) state.Result {
		return state.Done("Alternative for %s set to path %s", a.Name, current).With(pathChange(current))
	})
}
