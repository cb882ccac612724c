// Package kmod holds the execution functions for kernel modules.
package kmod

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/kmod"
	"pinch/internal/value"
)

// Functions returns the kmod module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("kmod.mod_list", "Lists the loaded kernel modules.", list),
		call.Declare("kmod.is_loaded", "Tells whether a kernel module is loaded.", isLoaded),
		call.Declare("kmod.lsmod", "Describes the loaded kernel modules.", lsmod),
		call.Declare("kmod.available", "Lists the kernel modules that are built in or can be loaded.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			names, err := kmod.Available(c.Host)
			return value.StringList(names...), err
		}),
		call.Declare("kmod.check_available", "Tells whether a kernel module is built in or can be loaded.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			names, err := kmod.Available(c.Host)
			return value.Bool(slices.Contains(names, kmod.Canonical(a.Name))), err
		}),
		call.Declare("kmod.load", "Loads a kernel module, and lists all that came.", func(c *minion.Context, a *loadArgs) (value.Value, error) {
			return meet(c, kmod.Wish{Name: a.Name, Load: true, Persist: a.Persist})
		}),
		call.Declare("kmod.remove", "Unloads a kernel module, and lists all that went.", func(c *minion.Context, a *removeArgs) (value.Value, error) {
			return meet(c, kmod.Wish{Name: a.Name, Persist: a.Persist, Comment: a.Comment})
		}),
	}
}

type (
	listArgs struct {
		Persistent bool `arg:"only_persist=False" doc:"List those that are set to load at boot instead."`
	}
	nameArgs struct {
		Name string `arg:"mod" doc:"The module."`
	}
	loadArgs struct {
		nameArgs
		Persist bool `arg:"persist=False" doc:"For the next boot too."`
	}
	removeArgs struct {
		loadArgs
		Comment bool `arg:"comment=True" doc:"Comment the module's line out, and do not delete it."`
	}
)

func list(c *minion.Context, a *listArgs) (value.Value, error) {
	if !a.Persistent {
		names, err := kmod.Loaded(c.Host)
		return value.StringList(names...), err
	}
	boot, err := kmod.OpenBootList(c.Host)
	if err != nil {
		return nil, err
	}
	return value.StringList(boot.Names()...), nil
}

func isLoaded(c *minion.Context, a *nameArgs) (value.Value, error) {
	names, err := kmod.Loaded(c.Host)
	return value.Bool(slices.Contains(names, kmod.Canonical(a.Name))), err
}

func lsmod(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	modules, err := kmod.List(c.Host)
	all := value.NewList()
	for _, m := range modules {
		all.Append(value.NewDict().Set("size", value.String(m.Size)).Set("module", value.String(m.Name)).
			Set("depcount", value.String(m.Uses)).Set("deps", value.StringList(m.Users...)))
	}
	return all, err
}

func meet(c *minion.Context, wish kmod.Wish) (value.Value, error) {
	change, err := kmod.Plan(c.Host, wish)
	if err != nil {
		return nil, err
	}
	names, err := system.Write(c.Host, change.Make)
	return value.StringList(names...), err
}
