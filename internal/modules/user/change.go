package user

import (
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

type (
	uidArgs struct {
		named
		UID int `arg:"uid" doc:"The new ID."`
		minion.StrictlyRooted
	}
	gidArgs struct {
		named
		GID string `arg:"gid" doc:"The name or ID of the group."`
		minion.StrictlyRooted
	}
	shellArgs struct {
		named
		Shell string `arg:"shell" doc:"The login shell."`
		minion.StrictlyRooted
	}
	homeArgs struct {
		named
		Home    string `arg:"home" doc:"The home folder."`
		Persist bool   `arg:"persist=False" doc:"Move the old folder's content there."`
		minion.StrictlyRooted
	}
	groupsArgs struct {
		named
		Groups []string `arg:"groups" doc:"The groups, as a list or with commas between them."`
		Append bool     `arg:"append=False" doc:"Stay in the other groups."`
		minion.StrictlyRooted
	}
	renameArgs struct {
		named
		NewName string `arg:"new_name" doc:"The new name."`
		minion.StrictlyRooted
	}
	fullNameArgs struct {
		named
		Text string `arg:"fullname" doc:"The full name."`
		minion.StrictlyRooted
	}
	roomArgs struct {
		named
		Text string `arg:"roomnumber" doc:"The room number."`
		minion.StrictlyRooted
	}
	workPhoneArgs struct {
		named
		Text string `arg:"workphone" doc:"The work telephone."`
		minion.StrictlyRooted
	}
	homePhoneArgs struct {
		named
		Text string `arg:"homephone" doc:"The home telephone."`
		minion.StrictlyRooted
	}
	otherArgs struct {
		named
		Text string `arg:"other" doc:"Any other description."`
		minion.StrictlyRooted
	}
)

// draft is a user that is being changed.
type draft struct {
	accounts.User
	edit  accounts.UserEdit
	gecos accounts.Gecos
	// primary is the name or ID of a new primary group.
	primary string
}

func changeFunctions() []*minion.Function {
	return []*minion.Function{
		changer("user.chuid", "Changes a user's ID.", func(d *draft, a *uidArgs) { d.UID = a.UID }),
		changer("user.chgid", "Changes a user's primary group.", func(d *draft, a *gidArgs) { d.primary = a.GID }),
		changer("user.chshell", "Changes a user's shell.", func(d *draft, a *shellArgs) { d.Shell = a.Shell }),
		changer("user.chhome", "Changes a user's home folder.", func(d *draft, a *homeArgs) { d.Home, d.edit.MoveHome = a.Home, a.Persist }),
		changer("user.chgroups", "Changes a user's groups.", func(d *draft, a *groupsArgs) { d.edit.Groups, d.edit.AddGroups = splitCommas(a.Groups), a.Append }),
		changer("user.rename", "Renames a user.", func(d *draft, a *renameArgs) { d.Name = a.NewName }),
		changer("user.chfullname", "Changes a user's full name.", func(d *draft, a *fullNameArgs) { d.gecos.FullName = &a.Text }),
		changer("user.chroomnumber", "Changes a user's room number.", func(d *draft, a *roomArgs) { d.gecos.RoomNumber = &a.Text }),
		changer("user.chworkphone", "Changes a user's work telephone.", func(d *draft, a *workPhoneArgs) { d.gecos.WorkPhone = &a.Text }),
		changer("user.chhomephone", "Changes a user's home telephone.", func(d *draft, a *homePhoneArgs) { d.gecos.HomePhone = &a.Text }),
		changer("user.chother", "Changes the rest of a user's description.", func(d *draft, a *otherArgs) { d.gecos.Other = &a.Text }),
	}
}

func (n named) user() string { return n.Name }

func changer[A interface{ user() string }](name, doc string, change func(*draft, *A)) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a *A) (value.Value, error) {
		user, err := accounts.NeedUser(c.Host, (*a).user())
		if err != nil {
			return nil, err
		}
		d := &draft{User: *user}
		change(d, a)
		return c.Attempt(func(w system.Writer) error { return d.save(w, user) })
	})
}

func (d *draft) save(w system.Writer, before *accounts.User) (err error) {
	if d.Gecos, err = d.gecos.Over(d.Gecos); err != nil {
		return err
	}
	if d.primary != "" {
		group, err := accounts.FindGroup(w.Host(), d.primary)
		if err != nil {
			return err
		}
		if group == nil {
			return system.Missing("Group '%s' does not exist", d.primary)
		}
		d.GID = group.GID
	}
	return accounts.ChangeUser(w, before, &d.User, d.edit)
}
