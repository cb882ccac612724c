// Package group holds the execution functions for groups.
package group

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

// Functions returns the group module.
func Functions() []*minion.Function {
	return []*minion.Function{
		minion.DeclareRooted("group.info", "Describes a group, or gives {}.", info),
		minion.DeclareRooted("group.getent", "Describes every group.", getent),
		changer("group.add", "Creates a group.", func(w system.Writer, a *addArgs) error {
			return accounts.AddGroup(w, a.Name, a.GID, a.System, a.NonUnique, a.Local)
		}),
		changer("group.delete", "Removes a group.", func(w system.Writer, a *nameArgs) error { return accounts.DeleteGroup(w, a.Name, a.Local) }),
		changer("group.chgid", "Changes a group's ID.", func(w system.Writer, a *gidArgs) error {
			return accounts.SetGroupID(w, a.Name, a.GID, a.NonUnique)
		}),
		changer("group.adduser", "Adds a member to a group.", func(w system.Writer, a *memberArgs) error {
			return accounts.SetMember(w, a.Name, a.User, true)
		}),
		changer("group.deluser", "Removes a member from a group.", removeMember),
		changer("group.members", "Replaces a group's members.", func(w system.Writer, a *membersArgs) error {
			return accounts.SetMembers(w, a.Name, a.Members)
		}),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The group."`
		minion.StrictlyRooted
		accounts.Locality
	}
	infoArgs struct {
		Name string `arg:"name" doc:"The group."`
		minion.Rooted
		accounts.Locality
	}
	getentArgs struct {
		_ call.Ignored `arg:"refresh=False"`
		minion.Rooted
	}
	addArgs struct {
		Name   string `arg:"name" doc:"The group."`
		GID    string `arg:"gid=None" doc:"The group's ID. By default the next free one."`
		System bool   `arg:"system=False" doc:"Take the ID from the range for system groups."`
		minion.StrictlyRooted
		NonUnique bool `arg:"non_unique=False" doc:"Allow an ID that another group has."`
		accounts.Locality
	}
	gidArgs struct {
		Name string `arg:"name" doc:"The group."`
		GID  int    `arg:"gid" doc:"The new ID."`
		minion.StrictlyRooted
		NonUnique bool `arg:"non_unique=False" doc:"Allow an ID that another group has."`
	}
	memberArgs struct {
		Name string `arg:"name" doc:"The group."`
		User string `arg:"username" doc:"The user."`
		minion.StrictlyRooted
	}
	membersArgs struct {
		Name    string   `arg:"name" doc:"The group."`
		Members []string `arg:"members_list" doc:"The users, as a list or with commas between them."`
		minion.StrictlyRooted
	}
)

func changer[A any](name, doc string, change func(system.Writer, A) error) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a A) (value.Value, error) {
		return c.Attempt(func(w system.Writer) error { return change(w, a) })
	})
}

func info(c *minion.Context, a *infoArgs) (value.Value, error) {
	group, err := accounts.GroupByName(c.Host, a.Name)
	return accounts.GroupInfo(group), err
}

func getent(c *minion.Context, _ *getentArgs) (value.Value, error) {
	groups, err := accounts.AllGroups(c.Host)
	all := value.NewList()
	for _, group := range groups {
		all.Append(accounts.GroupInfo(group))
	}
	return all, err
}

func removeMember(w system.Writer, a *memberArgs) error {
	group, err := accounts.GroupByName(w.Host(), a.Name)
	if group == nil || !slices.Contains(group.Members, a.User) {
		return err
	}
	return accounts.SetMember(w, a.Name, a.User, false)
}
