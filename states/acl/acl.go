// Package acl holds the states for POSIX access control lists.
package acl

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/acl"
	"pinch/internal/value"
)

// Functions returns the acl states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("acl.present", "Grants a user or a group permissions on a path.", func(c *state.Context, a *presentArgs) (state.Result, error) {
			return a.grant(c, a.grantArgs, a.Who, a.Who)
		}),
		state.Declare("acl.list_present", "Grants several users or groups permissions on a path.", func(c *state.Context, a *listPresentArgs) (state.Result, error) {
			return a.grant(c, a.grantArgs, value.Str(value.StringList(a.Who...)), a.Who...)
		}),
		state.Declare("acl.absent", "Removes the entry of a user or a group.", func(c *state.Context, a *absentArgs) (state.Result, error) {
			return a.revoke(c, a.Who)
		}),
		state.Declare("acl.list_absent", "Removes the entries of several users or groups.", func(c *state.Context, a *listAbsentArgs) (state.Result, error) {
			return a.revoke(c, a.Who...)
		}),
	}
}

type (
	pathArgs struct {
		Name    string `arg:"name" doc:"The path."`
		Kind    string `arg:"acl_type" doc:"user, group, mask or other, perhaps after 'default:'."`
		Recurse bool   `arg:"recurse=False" doc:"On all under the path too."`
	}
	grantArgs struct {
		Perms string `arg:"perms=''" doc:"The permissions, such as 'rwX'."`
		Force bool   `arg:"force=False" doc:"On a change, first remove all other entries."`
	}
	oneArgs struct {
		pathArgs
		Who string `arg:"acl_name=''" doc:"The user or group. By default the owner."`
	}
	listArgs struct {
		pathArgs
		Who []string `arg:"acl_names=None" doc:"The users or groups."`
	}
	presentArgs struct {
		oneArgs
		grantArgs
		_ call.Order `arg:"name acl_type acl_name perms recurse"`
	}
	listPresentArgs struct {
		listArgs
		grantArgs
		_ call.Order `arg:"name acl_type acl_names perms recurse"`
	}
	absentArgs struct {
		oneArgs
		_ call.Ignored `arg:"perms=''"`
		_ call.Order   `arg:"name acl_type acl_name perms"`
	}
	listAbsentArgs struct {
		listArgs
		_ call.Order `arg:"name acl_type acl_names"`
	}
)

const settled = "Permissions are in the desired state"

// observe returns the rule of each name, and all that they grant, starting with the first on the path itself.
func (a pathArgs) observe(h *system.Host, names []string) (rules []acl.Rule, granted []string, err error) {
	for _, name := range names {
		rule, err := acl.Find(h, a.Name, a.Kind, name, a.Recurse)
		if err != nil {
			return nil, nil, err
		}
		more, err := rule.Permissions(h)
		if err != nil {
			return nil, nil, err
		}
		rules, granted = append(rules, rule), append(granted, more...)
	}
	return rules, granted, nil
}

// grant takes the names, and how Salt's dry run shows them.
func (a pathArgs) grant(c *state.Context, g grantArgs, shown string, names ...string) (state.Result, error) {
	rules, granted, err := a.observe(c.Host, names)
	if !slices.ContainsFunc(granted, func(entry string) bool { return !acl.Grants(entry, g.Perms) }) {
		return state.Done(settled), err
	}
	who := strings.Join(names, ", ")
	describe := func(perms string) *value.Dict {
		return value.NewDict().Set("acl_name", value.String(who)).Set("acl_type", value.String(a.Kind)).Set("perms", value.String(perms))
	}
	changes := value.NewDict().Set("new", describe(g.Perms))
	pending, done := fmt.Sprintf("New permissions will be applied for %s: %s", shown, g.Perms), "Applied new permissions for "
	if old := granted[0]; old != "" {
		changes.Set("old", describe(old))
		pending, done = fmt.Sprintf("Updated permissions will be applied for %s: %s -> %s", shown, old, g.Perms), "Updated permissions for "
	}
	var steps []system.Action
	if g.Force {
		steps = append(steps, rules[0].Wipe)
	}
	for _, rule := range rules {
		steps = append(steps, func(w system.Writer) error { return rule.Set(w, g.Perms) })
	}
	return change(c, pending, state.Result{Comment: done + who, Changes: changes}, steps)
}

func (a pathArgs) revoke(c *state.Context, names ...string) (state.Result, error) {
	// Nobody can have an entry under a name that does not exist.
	names = slices.DeleteFunc(names, func(name string) bool { return acl.IsStranger(c.Host, a.Kind, name) })
	rules, granted, err := a.observe(c.Host, names)
	if strings.Join(granted, "") == "" {
		return state.Done(settled), err
	}
	const comment = "Removing permissions"
	var steps []system.Action
	for _, rule := range rules {
		steps = append(steps, rule.Remove)
	}
	return change(c, comment, state.Done(comment), steps)
}

func change(c *state.Context, pending string, done state.Result, steps []system.Action) (state.Result, error) {
	return c.Change(state.Change{Comment: pending, Changes: done.Changes, Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		return done, system.InTurn(steps...)(w)
	}})
}
