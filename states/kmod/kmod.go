// Package kmod holds the states for kernel modules.
package kmod

import (
	"fmt"
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/kmod"
	"pinch/internal/value"
)

// Functions returns the kmod states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("kmod.present", "Loads kernel modules.", present),
		state.Declare("kmod.absent", "Unloads kernel modules.", absent),
	}
}

type (
	presentArgs struct {
		Name    string   `arg:"name" doc:"The module."`
		Persist bool     `arg:"persist=False" doc:"For the next boot too."`
		Mods    []string `arg:"mods=None" doc:"Modules, in place of the name."`
	}
	absentArgs struct {
		presentArgs
		Comment bool `arg:"comment=True" doc:"Comment the module's line out, and do not delete it."`
	}
)

// direction is loading or unloading, with Salt's words for it.
type direction struct {
	load                  bool
	already, change, done string
	list                  func(boot kmod.BootList, name string) error
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	return a.each(c, direction{true, "present", "loaded", "Loaded", kmod.BootList.Add})
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	return a.each(c, direction{false, "removed", "removed", "Removed", func(boot kmod.BootList, name string) error {
		boot.Remove(name, a.Comment)
		return nil
	}})
}

func (a *presentArgs) each(c *state.Context, d direction) (result state.Result, _ error) {
	if a.Mods == nil {
		a.Mods = []string{a.Name}
	}
	for _, name := range a.Mods {
		result.Add(a.one(c, d, name))
	}
	return result, nil
}

func (a *presentArgs) one(c *state.Context, d direction, name string) (state.Result, error) {
	boot, err := kmod.OpenBootList(c.Host)
	if err == nil && a.Persist {
		err = d.list(boot, name)
	}
	if err != nil {
		return state.Result{}, err
	}
	settled := c.Host.Unbooted
	if !settled {
		var names []string
		names, err = kmod.Loaded(c.Host)
		settled = slices.Contains(names, kmod.Canonical(name)) == d.load || d.load && kmod.BuiltIn(c.Host, name)
	}
	if err != nil || settled && !boot.Changed() {
		return state.Done("Kernel module %s is already %s", name, d.already), err
	}
	pending := fmt.Sprintf("Kernel module %s is set to be %s", name, d.change)
	return c.Change(state.Change{Comment: pending, Apply: func(w system.Writer) (state.Result, error) {
		switched, changes := []string{name}, value.NewDict()
		if !settled {
			if switched, err = kmod.Switch(w, name, d.load); err != nil {
				return state.Result{}, err
			}
		}
		for _, each := range switched {
			changes.Set(each, value.String(d.change))
		}
		return state.Done("%s kernel module %s", d.done, name).With(changes), boot.Apply(w)
	}})
}
