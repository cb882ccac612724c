package accounts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/nss"
	"pinch/internal/value"
)

// AllUsers lists the users.
func AllUsers(h *system.Host) ([]*User, error) { return nss.Users(h).All(h) }

// NeedUser returns a user that must exist.
func NeedUser(h *system.Host, name string) (*User, error) {
	user, err := UserByName(h, name)
	if err == nil && user == nil {
		err = system.Missing("User '%s' does not exist", name)
	}
	return user, err
}

// UserInfo describes a user as user.info does. For nil it is empty.
func UserInfo(h *system.Host, u *User) (*value.Dict, error) {
	if u == nil {
		return value.NewDict(), nil
	}
	groups, err := GroupsOf(h, u)
	info := value.NewDict().Set("gid", value.Int(u.GID)).Set("groups", value.StringList(groups...)).
		Set("home", value.String(u.Home)).Set("name", value.String(u.Name)).Set("passwd", value.String(u.Password)).
		Set("shell", value.String(u.Shell)).Set("uid", value.Int(u.UID))
	for i, text := range splitGecos(u.Gecos) {
		info.Set(GecosFields()[i], value.String(text))
	}
	return info, err
}

// Gecos holds the arguments for the parts of a user's description.
type Gecos struct {
	FullName   *string `arg:"fullname=None" doc:"The user's full name."`
	RoomNumber *string `arg:"roomnumber=None" doc:"The room number."`
	WorkPhone  *string `arg:"workphone=None" doc:"The work telephone."`
	HomePhone  *string `arg:"homephone=None" doc:"The home telephone."`
	Other      *string `arg:"other=None" doc:"Any other description."`
}

// GecosFields names the parts of a description, in order.
func GecosFields() []string {
	return []string{"fullname", "roomnumber", "workphone", "homephone", "other"}
}

// Parts returns the fields in the order of GecosFields.
func (g *Gecos) Parts() []**string {
	return []**string{&g.FullName, &g.RoomNumber, &g.WorkPhone, &g.HomePhone, &g.Other}
}

func splitGecos(gecos string) []string {
	parts := make([]string, len(GecosFields()))
	copy(parts, strings.SplitN(gecos, ",", len(parts)))
	return parts
}

// Over returns a description with the given parts replaced.
func (g *Gecos) Over(gecos string) (string, error) {
	parts, changed := splitGecos(gecos), false
	for i, part := range g.Parts() {
		if *part == nil || **part == parts[i] {
			continue
		}
		if strings.Contains(**part, ",") && i < len(parts)-1 {
			return "", fmt.Errorf("%s cannot hold a comma, which separates the parts of a user's description", GecosFields()[i])
		}
		parts[i], changed = **part, true
	}
	if !changed {
		return gecos, nil
	}
	return strings.TrimRight(strings.Join(parts, ","), ","), nil
}

// NewUser holds the arguments that describe a user to create.
type NewUser struct {
	Name string `arg:"name" doc:"The user."`
	// UID and GID are text because trees pass '' for "any".
	UID    string   `arg:"uid=None" doc:"The user's ID. By default the next free one."`
	GID    string   `arg:"gid=None" doc:"The name or ID of the primary group, which must exist."`
	Groups []string `arg:"groups=None" doc:"The user's other groups, which must exist."`
	Home   string   `arg:"home=None" doc:"The home folder."`
	Shell  string   `arg:"shell=None" doc:"The login shell."`
	Unique bool     `arg:"unique=True" doc:"Refuse an ID that another user has."`
	System bool     `arg:"system=False" doc:"Take the ID from the range for system users."`
	Gecos
	CreateHome bool  `arg:"createhome=True" doc:"Create the home folder."`
	NoLogInit  bool  `arg:"nologinit=False" doc:"Keep the user out of lastlog and faillog."`
	UserGroup  *bool `arg:"usergroup=None" doc:"Whether the primary group has the user's name. By default login.defs decides."`
	Locality
}

// PrimaryGroup returns the name or ID of the existing group that the user is to have, or "".
func (n *NewUser) PrimaryGroup(h *system.Host) (string, error) {
	wantsOwn := n.UserGroup != nil && *n.UserGroup || slices.Contains(n.Groups, n.Name)
	if n.GID != "" || !wantsOwn {
		return n.GID, nil
	}
	own, err := GroupByName(h, n.Name)
	if own == nil {
		return "", err
	}
	return own.Name, nil
}

// AddUser creates a user.
func AddUser(w system.Writer, n *NewUser) error {
	gecos, err := n.Over("")
	if err != nil {
		return err
	}
	primary, err := n.PrimaryGroup(w.Host())
	if err != nil {
		return err
	}
	c := tool("useradd", n.Local) // The two programs share only short options.
	c.option("-u", n.UID)
	c.option("-g", primary)
	c.option("-d", n.Home)
	c.option("-s", n.Shell)
	c.option("-c", gecos)
	c.flag("-M", !n.CreateHome)
	c.flag("-r", n.System)
	if n.Local {
		c.flag("--nocreategroup", n.UserGroup != nil && !*n.UserGroup)
		if err := c.run(w, n.Name); err != nil || len(n.Groups) == 0 {
			return err
		}
		return new(command{"usermod", "--groups", strings.Join(n.Groups, ",")}).run(w, n.Name)
	}
	if !slices.Equal(n.Groups, []string{primary}) {
		c.option("--groups", strings.Join(n.Groups, ","))
	}
	c.flag("--user-group", primary == "" && n.UserGroup != nil && *n.UserGroup)
	c.flag("--no-user-group", n.UserGroup != nil && !*n.UserGroup)
	c.flag("--create-home", n.CreateHome)
	c.flag("--no-log-init", n.NoLogInit)
	c.flag("--non-unique", !n.Unique && n.UID != "")
	return c.run(w, n.Name)
}

// UserEdit is a change to a user beyond the fields of its entry.
type UserEdit struct {
	// Groups, unless nil, replaces the user's other groups, or with AddGroups joins them.
	Groups              []string
	AddGroups           bool
	MoveHome, NonUnique bool
}

// ChangeUser turns the entry before into after.
func ChangeUser(w system.Writer, before, after *User, edit UserEdit) error {
	c := command{"usermod"}
	differs := func(flag, old, text string) {
		if old != text {
			c = append(c, flag, text)
		}
	}
	differs("--login", before.Name, after.Name)
	differs("--uid", strconv.Itoa(before.UID), strconv.Itoa(after.UID))
	differs("--gid", strconv.Itoa(before.GID), strconv.Itoa(after.GID))
	differs("--home", before.Home, after.Home)
	differs("--shell", before.Shell, after.Shell)
	differs("--comment", before.Gecos, after.Gecos)
	c.flag("--move-home", edit.MoveHome && before.Home != after.Home)
	c.flag("--non-unique", edit.NonUnique && before.UID != after.UID)
	if edit.Groups != nil {
		c = append(c, "--groups", strings.Join(edit.Groups, ","))
		c.flag("--append", edit.AddGroups)
	}
	if len(c) == 1 {
		return nil
	}
	return c.run(w, before.Name)
}

// DeleteUser removes a user; with purge also the home folder, and with force even while logged in.
func DeleteUser(w system.Writer, name string, purge, force, local bool) error {
	user, _ := UserByName(w.Host(), name) // userdel reports one that it cannot find.
	c := tool("userdel", local)
	c.flag("-r", purge)
	c.flag("--force", force && !local)
	err := c.run(w, name)
	// userdel also fails if it has removed the user, but not a home that others own.
	if left, _ := UserByName(w.Host(), name); err != nil && purge && left == nil && user != nil {
		w.Host().Log.Warnf("%v", err)
		return nil
	}
	return err
}
