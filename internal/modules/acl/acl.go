// Package acl holds the execution functions for access control lists.
package acl

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/acl"
	"pinch/internal/value"
)

// Functions returns the acl module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("acl.getfacl", "Describes the lists of some paths.", func(c *minion.Context, a *pathArgs) (value.Value, error) {
			return acl.Describe(c.Host, a.Paths, a.Recursive)
		}),
		call.Declare("acl.version", "Gives the version of getfacl.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			version, err := acl.Version(c.Host)
			return value.String(version), err
		}),
		call.Declare("acl.modfacl", "Sets an entry in the lists of some paths.", func(c *minion.Context, a *setArgs) (value.Value, error) {
			return a.each(c, a.entryArgs, func(rule acl.Rule, w system.Writer) error { return rule.Set(w, a.Perms) })
		}),
		call.Declare("acl.delfacl", "Removes an entry from the lists of some paths.", func(c *minion.Context, a *removeArgs) (value.Value, error) {
			return a.each(c, a.entryArgs, acl.Rule.Remove)
		}),
		call.Declare("acl.wipefacls", "Removes all entries from the lists of some paths.", func(c *minion.Context, a *pathArgs) (value.Value, error) {
			return a.each(c, entryArgs{Kind: "other"}, acl.Rule.Wipe)
		}),
	}
}

type (
	entryArgs struct {
		Kind string `arg:"acl_type" doc:"Such as user, group or d:user."`
		Name string `arg:"acl_name=''" doc:"The user or the group."`
	}
	pathArgs struct {
		Paths     []string `arg:"*args" doc:"The paths."`
		Recursive bool     `arg:"recursive=False" doc:"All under them too."`
	}
	setArgs struct {
		entryArgs
		Perms string `arg:"perms=''" doc:"Such as rwx."`
		pathArgs
	}
	removeArgs struct {
		entryArgs
		pathArgs
	}
)

func (a *pathArgs) each(c *minion.Context, entry entryArgs, change func(acl.Rule, system.Writer) error) (value.Value, error) {
	if len(a.Paths) == 0 {
		return nil, call.BadArgument("", "name at least one path")
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		for _, path := range a.Paths {
			rule, err := acl.Find(w.Host(), path, entry.Kind, entry.Name, a.Recursive)
			if err == nil {
				err = change(rule, w)
			}
			if err != nil {
				return nil, err
			}
		}
		return value.True, nil
	})
}
