// Package grains holds the states for the grains that a host stores.
package grains

import (
	"cmp"
	"strings"

	"pinch/internal/grains"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Functions returns the grains states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("grains.exists", "Fails unless a grain exists.", exists),
		state.Declare("grains.present", "Sets a grain.", present),
		state.Declare("grains.absent", "Sets a grain to None, or removes it.", absent),
		state.Declare("grains.list_present", "Puts values in a grain that is a list, and creates it if need be.", listPresent),
		state.Declare("grains.list_absent", "Takes values out of a grain that is a list.", listAbsent),
		state.Declare("grains.append", "Adds a value to a grain that exists.", appendTo),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The path of the grain."`
	}
	delimiterArgs struct {
		Delimiter string `arg:"delimiter=':'" doc:"What separates the steps of the path."`
	}
	forceArgs struct {
		Force bool `arg:"force=False" doc:"Replace a list or a dictionary, or a single value by one."`
	}
	existsArgs struct {
		nameArgs
		delimiterArgs
	}
	valueArgs struct {
		nameArgs
		Value value.Value `arg:"value" doc:"The value."`
		delimiterArgs
	}
	presentArgs struct {
		valueArgs
		forceArgs
	}
	absentArgs struct {
		nameArgs
		Destructive bool `arg:"destructive=False" doc:"Remove the key too."`
		delimiterArgs
		forceArgs
	}
)

// grain is the one that a state is about.
type grain struct {
	c    *state.Context
	path string
	// top holds the top-level grain, and old is nil if the path leads to nothing.
	top *value.Dict
	old value.Value
}

func find(c *state.Context, name, delimiter string) grain {
	path := strings.ReplaceAll(name, cmp.Or(delimiter, nested.Delimiter), nested.Delimiter)
	first, _, _ := strings.Cut(path, nested.Delimiter)
	top := grains.Seen(c.Host, c.Grains, first)
	return grain{c, path, top, nested.Get(top, path, nested.Delimiter)}
}

// assign stores the grain. done gets the top-level grain as it will be.
func (g grain) assign(a grains.Assignment, pending state.Result, done func(stored *value.Dict) state.Result) (state.Result, error) {
	a.Path, a.Delimiter = g.path, nested.Delimiter
	stored, err := a.Changes(g.top)
	if err != nil || stored == nil {
		return state.Done("Grain is already set"), err
	}
	return g.c.Carry(grains.Update{Config: g.c.Config, Live: g.c.Grains, Changes: stored, Destructive: a.Destructive}, pending, done(stored))
}

func entry(key string, v value.Value) *value.Dict { return value.NewDict().Set(key, v) }

func exists(c *state.Context, a *existsArgs) (state.Result, error) {
	if find(c, a.Name, a.Delimiter).old == nil {
		return state.Result{}, system.Missing("Grain does not exist")
	}
	return state.Done("Grain exists"), nil
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	g := find(c, a.Name, a.Delimiter)
	pending := state.Done("Grain %s is set to be changed", g.path).With(entry("changed", entry(g.path, a.Value)))
	if g.old == nil {
		pending = state.Done("Grain %s is set to be added", g.path).With(entry("new", value.String(g.path)))
	}
	return g.assign(grains.Assignment{Value: a.Value, Force: a.Force}, pending, state.Done("Set grain %s to %s", g.path, value.Str(a.Value)).With)
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	g := find(c, a.Name, a.Delimiter)
	if g.old == nil {
		return state.Done("Grain %s does not exist", g.path), nil
	}
	changes := entry("grain", value.String(g.path)).Set("value", value.None)
	pending, done := "Value for grain %s is set to be deleted (None)", "Value for grain %s was set to None"
	if a.Destructive {
		changes, pending, done = entry("deleted", value.String(g.path)), "Grain %s is set to be deleted", "Grain %s was deleted"
	}
	assignment := grains.Assignment{Value: value.None, Force: a.Force, Destructive: a.Destructive}
	return g.assign(assignment, state.Done(pending, g.path).With(changes), func(*value.Dict) state.Result {
		return state.Done(done, g.path).With(changes)
	})
}
