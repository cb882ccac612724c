// Package selinux holds the states for SELinux.
package selinux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

// Functions returns the selinux states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("selinux.mode", "Sets the mode, now and for the next boot.", mode),
		state.Declare("selinux.boolean", "Sets booleans of the policy.", boolean),
		state.Declare("selinux.module", "Enables, disables, installs or removes a policy module.", module),
		state.Declare("selinux.fcontext_policy_present", "Adds a rule for the labels of files.", fileRulePresent),
		state.Declare("selinux.fcontext_policy_absent", "Removes a rule for the labels of files.", fileRuleAbsent),
		state.Declare("selinux.fcontext_policy_applied", "Gives files the labels that the policy has for them.", applied),
		state.Declare("selinux.port_policy_present", "Gives a port a type.", portPresent),
		state.Declare("selinux.port_policy_absent", "Removes the rule of a port.", portAbsent),
	}
}

// onOff reads the many spellings of a switch.
func onOff(v value.Value) (string, error) {
	switch strings.ToLower(value.Str(v)) {
	case "1", "on", "yes", "true", "enabled":
		return "on", nil
	case "0", "off", "no", "false", "disabled":
		return "off", nil
	}
	return "", fmt.Errorf("%s is neither on nor off", value.Repr(v))
}

type modeArgs struct {
	Name string `arg:"name" doc:"enforcing, permissive or disabled."`
}

func mode(c *state.Context, a *modeArgs) (state.Result, error) {
	wanted, ok := map[string]string{
		"enforcing": "Enforcing", "1": "Enforcing", "on": "Enforcing", "permissive": "Permissive", "0": "Permissive", "off": "Permissive", "disabled": "Disabled",
	}[strings.ToLower(a.Name)]
	if !ok {
		return state.Fail("%s is not an accepted mode", a.Name), nil
	}
	current, err := selinux.Mode(c.Host)
	config, atBoot, bad := selinux.BootMode(c.Host, wanted)
	if err = errors.Join(err, bad); err != nil {
		return state.Result{}, err
	}
	// Only a boot turns SELinux on or off. Until then, the nearest to off is permissive.
	live := strings.Replace(wanted, "Disabled", "Permissive", 1)
	switches := current != "Disabled" && current != live
	if !switches && !config.Changed() {
		return state.Done("SELinux is already in %s mode", wanted), nil
	}
	if current == wanted {
		current = atBoot
	}
	changes := state.OldNew(value.String(current), value.String(wanted))
	pending := "SELinux mode is set to be changed to " + wanted
	return c.Change(state.Change{Comment: pending, Changes: changes, Expect: config.Expect, Apply: func(w system.Writer) (state.Result, error) {
		err := config.Apply(w)
		if err == nil && switches {
			err = selinux.Command{"setenforce", live}.Apply(w)
		}
		return state.Done("SELinux has been set to %s mode", wanted).With(changes), err
	}})
}

type booleanArgs struct {
	Name     string        `arg:"name" doc:"The boolean."`
	Value    value.Value   `arg:"value=None" doc:"On or off."`
	Booleans []value.Value `arg:"booleans=None" doc:"In place of the name: names, or dicts of names and values."`
	Persist  bool          `arg:"persist=False" doc:"For the next boot too."`
}

func (a *booleanArgs) wanted() (*value.Dict, error) {
	wanted := value.NewDict()
	if len(a.Booleans) == 0 {
		wanted.Set(a.Name, a.Value)
	}
	for _, item := range a.Booleans {
		if dict, ok := item.(*value.Dict); ok {
			wanted.Update(dict)
		} else {
			wanted.Set(value.Str(item), a.Value)
		}
	}
	return wanted.Sorted()
}

func boolean(c *state.Context, a *booleanArgs) (result state.Result, _ error) {
	wanted, err := a.wanted()
	all, bad := selinux.Booleans(c.Host)
	if err = errors.Join(err, bad); err != nil {
		return result, err
	}
	var correct, wrong []string
	command, changes := selinux.Command{"setsebool"}, value.NewDict()
	if a.Persist {
		command = append(command, "-P")
	}
	for key, v := range wanted.All() {
		name := value.Str(key)
		setting, err := onOff(v)
		if !all.Has(name) || err != nil {
			return result, cmp.Or(err, system.Missing("Boolean %s is not available", name))
		}
		before, after := all.Dict(name).Get("State"), value.Value(value.String(setting))
		if a.Persist {
			before, after = value.Tuple{before, all.Dict(name).Get("Default")}, value.Tuple{after, after}
		}
		if value.Equal(before, after) {
			correct = append(correct, name)
		} else {
			wrong, command = append(wrong, name), append(command, name+"="+setting)
			changes.Set(name, state.OldNew(before, after))
		}
	}
	if len(correct) > 0 {
		result = state.Done("The following booleans were in the correct state: %s", strings.Join(correct, ", "))
	}
	if names := strings.Join(wrong, ", "); names != "" {
		result.Add(c.Carry(command, state.Done("The following booleans would be changed: %s", names).With(changes),
			state.Done("The following booleans have been changed: %s", names).With(changes)))
	}
	return result, nil
}

type moduleArgs struct {
	Name    string           `arg:"name" doc:"The module."`
	State   value.Value      `arg:"module_state='Enabled'" doc:"Enabled or Disabled."`
	_       call.Unsupported `arg:"version='any'"`
	Install bool             `arg:"install=False" doc:"Install it first, on every run."`
	Source  string           `arg:"source=None" doc:"The path of the file to install."`
	Remove  bool             `arg:"remove=False" doc:"Remove it."`
}

func module(c *state.Context, a *moduleArgs) (state.Result, error) {
	setting, err := onOff(a.State)
	if err != nil || a.Install && a.Remove {
		return state.Fail("Cannot install and remove at the same time"), err
	}
	if a.Install {
		install := selinux.Command{"semodule", "--install=" + cmp.Or(a.Source, a.Name)}
		if step, err := c.Carry(install, state.Done("Module %s would be installed", a.Name), state.Result{}); err != nil || step.Status == state.Pending {
			return step, err
		}
	}
	all, err := selinux.Modules(c.Host)
	switch {
	case err != nil || !all.Has(a.Name):
		return state.Result{}, cmp.Or(err, system.Missing("Module %s is not available", a.Name))
	case a.Remove:
		return c.Carry(selinux.Command{"semodule", "--remove=" + a.Name}, state.Done("Module %s would be removed", a.Name), state.Done("Module %s has been removed", a.Name))
	case value.Truth(all.Dict(a.Name).Get("Enabled")) == (setting == "on"):
		return state.Done("Module %s is in the desired state", a.Name), nil
	}
	toggle := selinux.Command{"semodule", map[string]string{"on": "--enable=", "off": "--disable="}[setting] + a.Name}
	return c.Carry(toggle, state.Done("Module %s is set to be toggled to %s", a.Name, value.Str(a.State)),
		state.Done("Module %s has been set to %s", a.Name, value.Str(a.State)))
}

// semanage builds a call. It leaves out each option, such as "--type=", that has no value.
func semanage(kind, action, subject string, options ...string) selinux.Command {
	options = slices.DeleteFunc(options, func(option string) bool { return strings.HasSuffix(option, "=") })
	return slices.Concat([]string{"semanage", kind, action}, options, []string{"--", subject})
}
