// Package user holds the execution functions for users.
package user

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

// Functions returns the user module.
func Functions() []*minion.Function {
	return append(changeFunctions(),
		minion.DeclareRooted("user.info", "Describes a user, or gives {}.", info),
		minion.DeclareRooted("user.getent", "Describes every user.", getent),
		minion.DeclareRooted("user.list_users", "Lists the users.", listUsers),
		minion.DeclareRooted("user.list_groups", "Lists a user's groups.", listGroups),
		minion.DeclareRooted("user.primary_group", "Names a user's primary group.", primaryGroup),
		minion.DeclareRooted("user.add", "Creates a user.", add),
		minion.DeclareRooted("user.delete", "Removes a user.", remove),
	)
}

type named struct {
	Name string `arg:"name" doc:"The user."`
}

type nameArgs struct {
	named
	minion.Rooted
}

func info(c *minion.Context, a *nameArgs) (value.Value, error) {
	user, err := accounts.UserByName(c.Host, a.Name)
	if err != nil {
		return nil, err
	}
	return accounts.UserInfo(c.Host, user)
}

type getentArgs struct {
	_ call.Ignored `arg:"refresh=False"`
	minion.Rooted
}

func getent(c *minion.Context, _ *getentArgs) (value.Value, error) {
	users, err := accounts.AllUsers(c.Host)
	all := value.NewList()
	for _, user := range users {
		described, err := accounts.UserInfo(c.Host, user)
		if err != nil {
			return nil, err
		}
		all.Append(described)
	}
	return all, err
}

func listUsers(c *minion.Context, _ *minion.Rooted) (value.Value, error) {
	users, err := accounts.AllUsers(c.Host)
	var names []string
	for _, user := range users {
		names = append(names, user.Name)
	}
	slices.Sort(names)
	return value.StringList(names...), err
}

func listGroups(c *minion.Context, a *named) (value.Value, error) {
	user, err := accounts.UserByName(c.Host, a.Name)
	if user == nil {
		return value.NewList(), err
	}
	groups, err := accounts.GroupsOf(c.Host, user)
	return value.StringList(groups...), err
}

// primaryGroup does not fail for an unknown user: templates call it for users that their states go on to create.
func primaryGroup(c *minion.Context, a *named) (value.Value, error) {
	user, err := accounts.UserByName(c.Host, a.Name)
	if user == nil {
		return value.String("id: '" + a.Name + "': no such user"), err
	}
	group, err := accounts.GroupByID(c.Host, user.GID)
	if group == nil {
		return value.String(strconv.Itoa(user.GID)), err
	}
	return value.String(group.Name), nil
}

type addArgs struct {
	accounts.NewUser
	_ call.Ignored `arg:"loginclass=None"`
	minion.StrictlyRooted
	_ call.Order `arg:"name uid gid groups home shell unique system fullname roomnumber workphone homephone other createhome loginclass nologinit root usergroup local"`
}

func add(c *minion.Context, a *addArgs) (value.Value, error) {
	return c.Attempt(func(w system.Writer) error { return accounts.AddUser(w, &a.NewUser) })
}

type deleteArgs struct {
	named
	Remove bool `arg:"remove=False" doc:"Remove the home folder and the mailbox too."`
	Force  bool `arg:"force=False" doc:"Remove the user even while logged in."`
	minion.StrictlyRooted
	accounts.Locality
}

func remove(c *minion.Context, a *deleteArgs) (value.Value, error) {
	return c.Attempt(func(w system.Writer) error { return accounts.DeleteUser(w, a.Name, a.Remove, a.Force, a.Local) })
}

func splitCommas(items []string) []string {
	return append([]string{}, strings.FieldsFunc(strings.Join(items, ","), func(r rune) bool { return r == ',' })...)
}
