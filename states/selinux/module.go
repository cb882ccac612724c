package selinux

import (
	"cmp"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

type moduleArgs struct {
	Name    string      `arg:"name" doc:"The module."`
	State   value.Value `arg:"module_state='Enabled'" doc:"Enabled or Disabled."`
	Version string      `arg:"version='any'" doc:"The version that it must have. semodule has told none since 2.4, so any other value fails, as in Salt."`
	Install bool        `arg:"install=False" doc:"Install it first, on every run."`
	Source  string      `arg:"source=None" doc:"The file to install: a path or a salt:// URL."`
	Remove  bool        `arg:"remove=False" doc:"Remove it."`
}

func module(c *state.Context, a *moduleArgs) (state.Result, error) {
	setting, err := selinux.Switch(a.State)
	if err != nil || a.Install && a.Remove {
		return state.Fail("Cannot install and remove at the same time"), err
	}
	if a.Install {
		if step, err := install(c, &installArgs{cmp.Or(a.Source, a.Name)}); err != nil || step.Status == state.Pending {
			return step, err
		}
	}
	all, err := selinux.Modules(c.Host)
	switch {
	case err != nil || !all.Has(a.Name):
		return state.Result{}, cmp.Or(err, system.Missing("Module %s is not available", a.Name))
	case a.Remove:
		return remove(c, &removeArgs{a.Name})
	case a.Version != "any":
		return state.Fail("Module version is None and does not match the desired version of %s or you are using semodule >= 2.4", a.Version), nil
	case value.Truth(all.Dict(a.Name).Get("Enabled")) == (setting == "on"):
		return state.Done("Module %s is in the desired state", a.Name), nil
	}
	return c.Carry(selinux.SwitchModule(a.Name, setting), state.Done("Module %s is set to be toggled to %s", a.Name, value.Str(a.State)),
		state.Done("Module %s has been set to %s", a.Name, value.Str(a.State)))
}

type installArgs struct {
	Name string `arg:"name" doc:"The module's file: a path or a salt:// URL."`
}

func install(c *state.Context, a *installArgs) (state.Result, error) {
	return c.Change(state.Change{Comment: "Module " + a.Name + " would be installed", Apply: func(w system.Writer) (state.Result, error) {
		downloads := source.Batch{Context: c.Context}
		defer downloads.Discard()
		path, err := downloads.Path(a.Name)
		if err != nil {
			return state.Result{}, err
		}
		return state.Done("Module %s has been installed", a.Name), selinux.Module("install", path).Apply(w)
	}})
}

type removeArgs struct {
	Name string `arg:"name" doc:"The module."`
}

func remove(c *state.Context, a *removeArgs) (state.Result, error) {
	if all, err := selinux.Modules(c.Host); err != nil || !all.Has(a.Name) {
		return state.Result{}, cmp.Or(err, system.Missing("Module %s is not available", a.Name))
	}
	return c.Carry(selinux.Module("remove", a.Name), state.Done("Module %s would be removed", a.Name), state.Done("Module %s has been removed", a.Name))
}
