// Package kmod holds the execution functions that tell of kernel modules.
package kmod

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/kmod"
	"pinch/internal/value"
)

// Functions returns the kmod module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("kmod.mod_list", "Lists the loaded kernel modules.", list),
		call.Declare("kmod.is_loaded", "Tells whether a kernel module is loaded.", isLoaded),
	}
}

type (
	listArgs struct {
		Persistent bool `arg:"only_persist=False" doc:"List those that are set to load at boot instead."`
	}
	nameArgs struct {
		Name string `arg:"mod" doc:"The module."`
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
