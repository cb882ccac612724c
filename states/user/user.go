// Package user holds the user states.
package user

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the user states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("user.present", "Creates a user, and keeps the given properties as they are said.", present),
		state.Declare("user.absent", "Removes a user.", absent),
	}
}

type presentArgs struct {
	accounts.NewUser
	OptionalGroups []string `arg:"optional_groups=None" doc:"More groups, where they exist."`
	RemoveGroups   bool     `arg:"remove_groups=True" doc:"Leave the groups that are not listed, if any are."`
	PersistHome    bool     `arg:"persist_home=False" doc:"Move the home folder's content when its path changes."`
	AllowUIDChange bool     `arg:"allow_uid_change=False" doc:"Change an existing user's ID. Files outside the home folder keep the old one."`
	AllowGIDChange bool     `arg:"allow_gid_change=False" doc:"Change an existing user's primary group."`
	passwordArgs
	_ call.Ignored `arg:"loginclass=None"`
	_ call.Ignored `arg:"win_homedrive=None"`
	_ call.Ignored `arg:"win_profile=None"`
	_ call.Ignored `arg:"win_logonscript=None"`
	_ call.Ignored `arg:"win_description=None"`
}

// account is one call of user.present.
type account struct {
	*presentArgs
	c *state.Context
	// missing are the required groups that nothing has created, and pending
	// also those that only a dry run's earlier states have.
	missing, pending []string
	// managesGroups says that some group is listed, or that the list is empty on purpose.
	managesGroups bool
}

func present(c *state.Context, args *presentArgs) (state.Result, error) {
	a := &account{presentArgs: args, c: c}
	if err := c.Enter(a.Scope()); err != nil {
		return state.Result{}, err
	}
	if _, err := a.Over(""); err != nil {
		return state.Result{}, err
	}
	if err := a.sortGroups(); err != nil {
		return state.Result{}, err
	}
	user, err := accounts.UserByName(c.Host, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	if user == nil {
		return a.create()
	}
	return a.update(user)
}

// sortGroups adds the optional groups that exist to Groups.
func (a *account) sortGroups() error {
	required := len(a.Groups)
	var all []string
	for i, name := range slices.Concat(a.Groups, a.OptionalGroups) {
		group, err := accounts.GroupByName(a.c.Host, name)
		if err != nil {
			return err
		}
		if i < required && group == nil {
			a.missing = append(a.missing, name)
		}
		if i < required && !accounts.GroupIsThere(a.c.Host, name) {
			a.pending = append(a.pending, name)
		}
		if (i < required || group != nil) && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	a.managesGroups, a.Groups = a.Groups != nil || all != nil, all
	return nil
}

func (a *account) lacksGroups() state.Result {
	return state.Fail("The following group(s) are not present: %s", strings.Join(a.missing, ","))
}

type absentArgs struct {
	Name  string `arg:"name" doc:"The user."`
	Purge bool   `arg:"purge=False" doc:"Remove the home folder and the mailbox too."`
	Force bool   `arg:"force=False" doc:"Remove the user even while logged in."`
	accounts.Locality
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	if err := c.Enter(a.Scope()); err != nil {
		return state.Result{}, err
	}
	user, err := accounts.UserByName(c.Host, a.Name)
	if err != nil || user == nil {
		return state.Done("User %s is not present", a.Name), err
	}
	groups, err := accounts.GroupsOf(c.Host, user)
	if err != nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{
		Comment: "User " + a.Name + " set for removal",
		Expect: func(f *system.Forecast) {
			accounts.ExpectUser(f, user, nil)
			if own, _ := accounts.GroupByName(c.Host, a.Name); own != nil && own.GID == user.GID && len(own.Members) == 0 {
				accounts.ExpectGroup(f, own, nil)
			}
			if a.Purge {
				files.ExpectGone(f, user.Home)
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := accounts.DeleteUser(w, a.Name, a.Purge, a.Force, a.Local); err != nil {
				return state.Fail("Failed to remove user %s: %v", a.Name, err), nil
			}
			changes := value.NewDict()
			for _, name := range groups {
				if !accounts.GroupIsThere(w.Host(), name) {
					changes.Set(name+" group", value.String("removed"))
				}
			}
			return state.Done("Removed user %s", a.Name).With(changes.Set(a.Name, value.String("removed"))), nil
		},
	})
}
