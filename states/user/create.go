package user

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func (a *account) create() (state.Result, error) {
	comment := "User " + a.Name + " set to be added"
	if a.pending != nil {
		comment += " (pending groups: " + strings.Join(a.pending, ",") + ")"
	}
	return a.c.Change(state.Change{Comment: comment, Expect: a.expectNew, Apply: a.add})
}

// expectNew passes over what it cannot look up: a forecast is a best guess.
func (a *account) expectNew(f *system.Forecast) {
	h := a.c.Host
	user := &accounts.User{Name: a.Name, Password: "x", UID: accounts.UnknownID, GID: accounts.UnknownID, Home: cmp.Or(a.Home, "/home/"+a.Name), Shell: a.Shell}
	user.Gecos, _ = a.Over("")
	if uid, err := strconv.Atoi(a.UID); err == nil {
		user.UID = uid
	}
	primary, _ := a.PrimaryGroup(h)
	if group, _ := accounts.FindGroup(h, primary); group != nil {
		user.GID = group.GID
	} else if primary == "" && (a.UserGroup == nil || *a.UserGroup) {
		accounts.ExpectGroup(f, nil, &accounts.Group{Name: a.Name, Password: "x", GID: accounts.UnknownID})
	}
	accounts.ExpectUser(f, nil, user)
	a.expectGroups(f, a.Groups, true)
	accounts.ExpectShadow(f, a.Name, accounts.Shadow{Name: a.Name, Hash: accounts.NoPassword})
	if plan, err := a.planPassword(h); err == nil && plan.after.Name != "" {
		accounts.ExpectShadow(f, a.Name, plan.after)
	}
	if a.CreateHome && !files.IsDir(h, user.Home) {
		files.ExpectDirs(f, user.Home, homeAttrs(user))
	}
	f.ExpectAnything() // The files of /etc/skel, and whatever a later state runs as this user.
}

func (a *account) expectGroups(f *system.Forecast, names []string, member bool) {
	for _, name := range names {
		if group, _ := accounts.GroupByName(a.c.Host, name); group != nil {
			accounts.ExpectMember(f, group, a.Name, member)
		}
	}
}

func homeAttrs(user *accounts.User) files.Attrs {
	return files.Attrs{UID: &user.UID, GID: &user.GID}.WithMode(0o755)
}

func (a *account) add(w system.Writer) (state.Result, error) {
	if a.missing != nil {
		return a.lacksGroups(), nil
	}
	if err := accounts.AddUser(w, &a.NewUser); err != nil {
		return state.Fail("Failed to create new user %s: %v", a.Name, err), nil
	}
	user, err := accounts.NeedUser(w.Host(), a.Name)
	if err != nil {
		return state.Result{}, err
	}
	changes, err := accounts.UserInfo(w.Host(), user)
	if err != nil {
		return state.Result{}, err
	}
	if !a.CreateHome {
		changes.Set("home", value.String(""))
	}
	plan, err := a.planPassword(w.Host())
	if err == nil {
		err = a.applyPassword(w, plan)
	}
	if errors.Is(err, accounts.ErrNothingToUnlock) { // As in Salt, that fails only the runs after this one.
		w.Host().Log.Warnf("The new user %s stays locked: %v", a.Name, err)
	} else if err != nil {
		return state.Fail("User %s created but failed to set its password: %v", a.Name, err).With(changes), nil
	}
	if a.EmptyPassword {
		changes.Set("password", value.String(""))
	} else if a.Password != "" {
		changes.Set("password", redacted)
	}
	for _, given := range a.ageings() {
		if given.days != 0 || given.field == accounts.LastChange {
			changes.Set(given.argument, value.Int(given.days))
		}
	}
	return state.Done("New user %s created", a.Name).With(changes), nil
}
