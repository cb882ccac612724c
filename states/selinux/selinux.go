// Package selinux holds the states for SELinux.
package selinux

import (
	"cmp"
	"errors"
	"strings"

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
		state.Declare("selinux.module_install", "Installs a policy module, on every run.", install),
		state.Declare("selinux.module_remove", "Removes a policy module, and fails if there is none.", remove),
		state.Declare("selinux.fcontext_policy_present", "Adds a rule for the labels of files.", fileRulePresent),
		state.Declare("selinux.fcontext_policy_absent", "Removes a rule for the labels of files.", fileRuleAbsent),
		state.Declare("selinux.fcontext_policy_applied", "Gives files the labels that the policy has for them.", applied),
		state.Declare("selinux.port_policy_present", "Gives a port a type.", portPresent),
		state.Declare("selinux.port_policy_absent", "Removes the rule of a port.", portAbsent),
	}
}

type modeArgs struct {
	Name string `arg:"name" doc:"enforcing, permissive or disabled."`
}

func mode(c *state.Context, a *modeArgs) (state.Result, error) {
	change, err := selinux.SetMode(c.Host, a.Name)
	if err != nil || !change.Changed() {
		return state.Done("SELinux is already in %s mode", change.To), err
	}
	changes := state.OldNew(value.String(change.From), value.String(change.To))
	return c.Carry(change, state.Done("SELinux mode is set to be changed to %s", change.To).With(changes),
		state.Done("SELinux has been set to %s mode", change.To).With(changes))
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
	var correct, wrong, settings []string
	changes := value.NewDict()
	for key, v := range wanted.All() {
		name := value.Str(key)
		setting, err := selinux.Switch(v)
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
			wrong, settings = append(wrong, name), append(settings, name+"="+setting)
			changes.Set(name, state.OldNew(before, after))
		}
	}
	if len(correct) > 0 {
		result = state.Done("The following booleans were in the correct state: %s", strings.Join(correct, ", "))
	}
	if names := strings.Join(wrong, ", "); names != "" {
		result.Add(c.Carry(selinux.SetBooleans(settings, a.Persist), state.Done("The following booleans would be changed: %s", names).With(changes),
			state.Done("The following booleans have been changed: %s", names).With(changes)))
	}
	return result, nil
}
