// Package selinux holds the execution functions for the SELinux policy.
package selinux

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

// Functions returns the selinux module.
func Functions() []*minion.Function {
	return append(ruleFunctions(),
		call.Declare("selinux.getenforce", "Gives Enforcing, Permissive or Disabled.", getenforce),
		call.Declare("selinux.getconfig", "Gives the mode for the next boot, or None.", getconfig),
		call.Declare("selinux.setenforce", "Sets the mode, now and for the next boot, and gives the present one.", setenforce),
		call.Declare("selinux.list_sebool", "Describes each boolean.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return selinux.Booleans(c.Host)
		}),
		call.Declare("selinux.getsebool", "Describes a boolean, or gives {}.", func(c *minion.Context, a *booleanArgs) (value.Value, error) {
			all, err := selinux.Booleans(c.Host)
			return all.Dict(a.Name).Clone(), err
		}),
		call.Declare("selinux.setsebool", "Sets a boolean.", func(c *minion.Context, a *setArgs) (value.Value, error) {
			return setBooleans(c, &pairsArgs{value.NewDict().Set(a.Name, a.Value), a.persistArgs})
		}),
		call.Declare("selinux.setsebools", "Sets several booleans.", setBooleans),
		call.Declare("selinux.list_semod", "Describes each policy module.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return selinux.Modules(c.Host)
		}),
		call.Declare("selinux.getsemod", "Describes a policy module, or gives {}.", func(c *minion.Context, a *moduleArgs) (value.Value, error) {
			all, err := selinux.Modules(c.Host)
			return all.Dict(a.Name).Clone(), err
		}),
		call.Declare("selinux.setsemod", "Enables or disables a policy module.", setModule),
		call.Declare("selinux.install_semod", "Installs a policy module.", installModule),
		call.Declare("selinux.remove_semod", "Removes a policy module.", func(c *minion.Context, a *moduleArgs) (value.Value, error) {
			return c.Attempt(selinux.Module("remove", a.Name).Apply)
		}),
	)
}

type (
	modeArgs struct {
		Mode string `arg:"mode" doc:"enforcing, permissive or disabled."`
	}
	booleanArgs struct {
		Name string `arg:"boolean" doc:"The boolean."`
	}
	persistArgs struct {
		Persist bool `arg:"persist=False" doc:"For the next boot too."`
	}
	setArgs struct {
		booleanArgs
		Value value.Value `arg:"value" doc:"On or off."`
		persistArgs
	}
	pairsArgs struct {
		Pairs *value.Dict `arg:"pairs" doc:"The value of each boolean."`
		persistArgs
	}
	moduleArgs struct {
		Name string `arg:"module" doc:"The module."`
	}
	stateArgs struct {
		moduleArgs
		State value.Value `arg:"state" doc:"Enabled or Disabled."`
	}
	installArgs struct {
		Path string `arg:"module_path" doc:"The module's file: a path or a salt:// URL."`
	}
)

func getenforce(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	if process.Which("getenforce") == "" {
		return value.String("Disabled"), nil
	}
	mode, err := selinux.Mode(c.Host)
	return value.String(mode), err
}

func getconfig(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	config, err := selinux.OpenConfig(c.Host)
	if _, missing := errors.AsType[*system.MissingError](err); missing {
		return value.None, nil
	}
	return value.String(config.Mode), err
}

func setenforce(c *minion.Context, a *modeArgs) (value.Value, error) {
	change, err := selinux.SetMode(c.Host, a.Mode)
	if err == nil {
		_, err = c.Carry(change, nil)
	}
	if err != nil {
		return nil, err
	}
	return getenforce(c, nil)
}

func setBooleans(c *minion.Context, a *pairsArgs) (value.Value, error) {
	var settings []string
	for name, v := range a.Pairs.All() {
		setting, err := selinux.Switch(v)
		if err = errors.Join(err, program.Operands(value.Str(name))); err != nil {
			return nil, err
		}
		settings = append(settings, value.Str(name)+"="+setting)
	}
	return c.Attempt(selinux.SetBooleans(settings, a.Persist).Apply)
}

func setModule(c *minion.Context, a *stateArgs) (value.Value, error) {
	setting, err := selinux.Switch(a.State)
	if err != nil {
		return nil, err
	}
	return c.Attempt(selinux.SwitchModule(a.Name, setting).Apply)
}

func installModule(c *minion.Context, a *installArgs) (value.Value, error) {
	downloads := source.Batch{Context: c}
	defer downloads.Discard()
	path, err := downloads.Path(a.Path)
	if err != nil {
		return nil, err
	}
	return c.Attempt(selinux.Module("install", path).Apply)
}
