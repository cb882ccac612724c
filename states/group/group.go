// Package group holds the group states.
package group

import (
	"errors"
	"slices"
	"strconv"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

// Functions returns the group states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("group.present", "Creates a group, and keeps its ID and members as they are said.", present),
		state.Declare("group.absent", "Removes a group.", absent),
	}
}

type presentArgs struct {
	Name      string   `arg:"name" doc:"The group."`
	GID       string   `arg:"gid=None" doc:"The group's ID. By default the next free one."`
	System    bool     `arg:"system=False" doc:"Take the ID from the range for system groups."`
	AddUsers  []string `arg:"addusers=None" doc:"Users who must be members."`
	DelUsers  []string `arg:"delusers=None" doc:"Users who must not be members."`
	Members   []string `arg:"members=None" doc:"All of the members. Not together with addusers or delusers."`
	NonUnique bool     `arg:"non_unique=False" doc:"Allow an ID that another group has."`
	accounts.Locality
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	if err := c.Enter(a.Scope()); err != nil {
		return state.Result{}, err
	}
	if a.Members != nil && (a.AddUsers != nil || a.DelUsers != nil) {
		return state.Result{}, call.BadArgument("members", "members cannot be used together with addusers or delusers")
	}
	if both := within(a.AddUsers, a.DelUsers); len(both) > 0 {
		return state.Result{}, call.BadArgument("delusers", "the user %s is in both addusers and delusers", both[0])
	}
	gid := accounts.UnknownID
	if a.GID != "" {
		var err error
		if gid, err = strconv.Atoi(a.GID); err != nil {
			return state.Result{}, call.BadArgument("gid", "the gid must be a number")
		}
	}
	group, err := accounts.GroupByName(c.Host, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	if group == nil {
		return create(c, a, gid)
	}
	return update(c, a, group, gid)
}

func within(names, set []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(set, name) })
}

func without(names, set []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(set, name) })
}

func create(c *state.Context, a *presentArgs, gid int) (state.Result, error) {
	if gid != accounts.UnknownID && !a.NonUnique {
		if other, err := accounts.GroupByID(c.Host, gid); err != nil {
			return state.Result{}, err
		} else if other != nil {
			return state.Result{}, system.InTheWay("Group %s is not present but gid %d is already taken by group %s", a.Name, gid, other.Name)
		}
	}
	members := slices.Concat(a.Members, a.AddUsers)
	return c.Change(state.Change{
		Comment: "Group " + a.Name + " set to be added",
		Expect: func(f *system.Forecast) {
			accounts.ExpectGroup(f, nil, &accounts.Group{Name: a.Name, Password: "x", GID: gid, Members: members})
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := accounts.AddGroup(w, a.Name, a.GID, a.System, a.NonUnique, a.Local); err != nil {
				return state.Fail("Failed to create new group %s: %v", a.Name, err), nil
			}
			if len(members) > 0 {
				if err := accounts.SetMembers(w, a.Name, members); err != nil {
					argument := "members"
					if a.Members == nil {
						argument = "addusers"
					}
					unmet := value.NewDict().Set("Failed", value.NewDict().Set(argument, value.StringList(members...)))
					return state.Fail("Group %s has been created, but without its members: %v", a.Name, err).With(unmet), nil
				}
			}
			group, err := accounts.GroupByName(w.Host(), a.Name)
			return state.Done("New group %s created", a.Name).With(accounts.GroupInfo(group)), err
		},
	})
}

func update(c *state.Context, a *presentArgs, group *accounts.Group, gid int) (state.Result, error) {
	after, differences := *group, value.NewDict()
	if gid != accounts.UnknownID && gid != group.GID {
		after.GID = gid
		differences.Set("gid", value.Int(gid))
	}
	joining, leaving := without(a.AddUsers, group.Members), within(a.DelUsers, group.Members)
	after.Members = append(without(group.Members, leaving), joining...)
	if a.Members != nil && len(without(a.Members, group.Members))+len(without(group.Members, a.Members)) > 0 {
		after.Members = a.Members
		differences.Set("members", value.StringList(a.Members...))
	}
	if len(joining) > 0 {
		differences.Set("addusers", value.StringList(joining...))
	}
	if len(leaving) > 0 {
		differences.Set("delusers", value.StringList(leaving...))
	}
	if differences.Len() == 0 {
		return state.Done("Group %s is present and up to date", a.Name), nil
	}
	comment := "The following group attributes are set to be changed:\n"
	for key, wanted := range differences.All() {
		comment += value.Str(key) + ": " + value.Str(wanted) + "\n"
	}
	return c.Change(state.Change{
		Comment: comment,
		Expect:  func(f *system.Forecast) { accounts.ExpectGroup(f, group, &after) },
		Apply: func(w system.Writer) (state.Result, error) {
			var err error
			if differences.Has("gid") {
				err = accounts.SetGroupID(w, a.Name, gid, a.NonUnique)
			}
			if differences.Has("members") {
				err = errors.Join(err, accounts.SetMembers(w, a.Name, a.Members))
			}
			for _, user := range slices.Concat(joining, leaving) {
				err = errors.Join(err, accounts.SetMember(w, a.Name, user, slices.Contains(joining, user)))
			}
			if err != nil {
				return state.Fail("%sSome changes could not be applied: %v", comment, err).With(value.NewDict().Set("Failed", differences)), nil
			}
			return state.Done("%s", comment).With(value.NewDict().Set("Final", value.String("All changes applied successfully"))), nil
		},
	})
}

type absentArgs struct {
	Name string `arg:"name" doc:"The group."`
	accounts.Locality
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	if err := c.Enter(a.Scope()); err != nil {
		return state.Result{}, err
	}
	group, err := accounts.GroupByName(c.Host, a.Name)
	if err != nil || group == nil {
		return state.Done("Group not present"), err
	}
	return c.Change(state.Change{
		Comment: "Group " + a.Name + " is set for removal",
		Expect:  func(f *system.Forecast) { accounts.ExpectGroup(f, group, nil) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Removed group %s", a.Name).With(value.NewDict().Set(a.Name, value.String(""))), accounts.DeleteGroup(w, a.Name, a.Local)
		},
	})
}
