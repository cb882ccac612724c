// Package kmod holds the states for kernel modules.
package kmod

import (
	"fmt"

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

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	return a.each(c, kmod.Wish{Load: true, Persist: a.Persist}, wording{"present", "loaded", "Loaded"}), nil
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	return a.each(c, kmod.Wish{Persist: a.Persist, Comment: a.Comment}, wording{"removed", "removed", "Removed"}), nil
}

// wording is Salt's for loading or for unloading.
type wording struct{ already, change, done string }

func (a *presentArgs) each(c *state.Context, wish kmod.Wish, words wording) (result state.Result) {
	if a.Mods == nil {
		a.Mods = []string{a.Name}
	}
	for _, wish.Name = range a.Mods {
		result.Add(c.Judge(meet(c, wish, words)))
	}
	return result
}

func meet(c *state.Context, wish kmod.Wish, words wording) (state.Result, error) {
	change, err := kmod.Plan(c.Host, wish)
	if err != nil || !change.Needed() {
		return state.Done("Kernel module %s is already %s", wish.Name, words.already), err
	}
	pending := fmt.Sprintf("Kernel module %s is set to be %s", wish.Name, words.change)
	return c.Change(state.Change{Comment: pending, Apply: func(w system.Writer) (state.Result, error) {
		names, err := change.Make(w)
		changes := value.NewDict()
		for _, name := range names {
			changes.Set(name, value.String(words.change))
		}
		return state.Done("%s kernel module %s", words.done, wish.Name).With(changes), err
	}})
}
