package user

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// revision turns an existing user into the wanted one.
type revision struct {
	*account
	before, after *accounts.User
	edit          accounts.UserEdit
	leaving       []string
	password      passwordPlan
	// differences names what is not as wanted, for the dry run's comment.
	differences *value.Dict
	// primary is the wanted primary group, if it is known.
	primary *accounts.Group
	// noPrimary says that the wanted primary group does not exist.
	noPrimary bool
}

func (a *account) update(user *accounts.User) (state.Result, error) {
	r := &revision{account: a, before: user, after: new(*user), differences: value.NewDict()}
	r.edit = accounts.UserEdit{AddGroups: !a.RemoveGroups, MoveHome: a.PersistHome, NonUnique: !a.Unique}
	for _, step := range []func(*system.Host) error{r.planIDs, r.planGroups, r.planRest} {
		if err := step(a.c.Host); err != nil {
			return state.Result{}, err
		}
	}
	if r.differences.Len() == 0 && a.missing == nil {
		return r.upToDate(), nil
	}
	comment := "The following user attributes are set to be changed:\n"
	for key, wanted := range r.differences.All() {
		comment += value.Str(key) + ": " + value.Str(wanted) + "\n"
	}
	if a.pending != nil {
		comment += "groups (pending creation): " + strings.Join(a.pending, ",") + "\n"
	}
	return a.c.Change(state.Change{Comment: comment, Expect: r.expect, Apply: r.apply})
}

func (r *revision) upToDate() state.Result {
	return state.Done("User %s is present and up to date", r.Name)
}

func (r *revision) planIDs(h *system.Host) (err error) {
	if r.UID != "" {
		if r.after.UID, err = strconv.Atoi(r.UID); err != nil {
			return call.BadArgument("uid", "the uid must be a number")
		}
	}
	if r.after.UID != r.before.UID {
		if r.differences.Set("uid", value.Int(r.after.UID)); !r.AllowUIDChange {
			return forbidden("uid", r.before.UID, r.UID)
		}
	}
	wanted := r.GID
	if own, _ := accounts.GroupByName(h, r.Name); own != nil && r.UserGroup != nil && *r.UserGroup {
		wanted = r.Name
	}
	if wanted == "" || wanted == strconv.Itoa(r.before.GID) {
		r.primary, err = accounts.GroupByID(h, r.before.GID)
		return err
	}
	if r.primary, err = accounts.FindGroup(h, wanted); err != nil {
		return err
	}
	if r.noPrimary = r.primary == nil; !r.noPrimary {
		r.after.GID = r.primary.GID
	}
	if r.noPrimary || r.after.GID != r.before.GID {
		if r.differences.Set("gid", value.String(wanted)); !r.AllowGIDChange {
			return forbidden("gid", r.before.GID, wanted)
		}
	}
	return nil
}

// forbidden fails a dry run too, unless the ID is one that the system has yet to choose.
func forbidden(id string, current int, wanted string) error {
	fail := fmt.Errorf
	if current == accounts.UnknownID {
		fail = system.InTheWay
	}
	return fail("changing the %s from %d to %s would leave files with the old one; set allow_%[1]s_change to do it anyway", id, current, wanted)
}

// planGroups compares by ID, since two names may stand for one group. Neither
// the primary group nor one of the user's own name counts as one too many.
func (r *revision) planGroups(h *system.Host) error {
	current, err := accounts.GroupsOf(h, r.before)
	if err != nil {
		return err
	}
	identity := func(name string) string {
		if group, _ := accounts.GroupByName(h, name); group != nil && group.GID != accounts.UnknownID {
			return strconv.Itoa(group.GID)
		}
		return name
	}
	among := func(names []string) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(names, func(other string) bool { return identity(other) == identity(name) })
		}
	}
	wanted := append([]string{}, r.Groups...)
	if !r.RemoveGroups || !r.managesGroups {
		wanted = append(wanted, current...)
	}
	slices.Sort(wanted)
	var primary []string
	if r.primary != nil {
		primary = []string{r.primary.Name}
	}
	wanted = slices.DeleteFunc(slices.Compact(wanted), among(primary))
	current = slices.DeleteFunc(current, func(name string) bool { return among(primary)(name) || identity(name) == strconv.Itoa(r.before.GID) })
	r.leaving = slices.DeleteFunc(slices.Clone(current), func(name string) bool { return among(wanted)(name) || name == r.Name })
	if joining := slices.DeleteFunc(slices.Clone(wanted), among(current)); len(joining)+len(r.leaving) > 0 {
		r.edit.Groups = wanted
		r.differences.Set("groups", value.StringList(wanted...))
	}
	return nil
}

func (r *revision) planRest(h *system.Host) (err error) {
	if r.Home != "" && r.Home != r.before.Home {
		r.after.Home = r.Home
		r.differences.Set("home", value.String(r.Home))
	}
	if r.needsHome(h) {
		r.differences.Set("homeDoesNotExist", value.String(r.after.Home))
	}
	if r.Shell != "" && r.Shell != r.before.Shell {
		r.after.Shell = r.Shell
		r.differences.Set("shell", value.String(r.Shell))
	}
	if r.password, err = r.planPassword(h); err != nil {
		return err
	}
	r.differences.Update(r.password.differences)
	if r.after.Gecos, err = r.Over(r.before.Gecos); err != nil || r.after.Gecos == r.before.Gecos {
		return err
	}
	info, err := accounts.UserInfo(h, r.before)
	for i, part := range r.Parts() {
		if field := accounts.GecosFields()[i]; *part != nil && **part != info.Text(field) {
			r.differences.Set(field, value.String(**part))
		}
	}
	return err
}

// needsHome passes over a home such as /dev/null, which is there although it is no folder.
func (r *revision) needsHome(h *system.Host) bool {
	return r.CreateHome && r.after.Home != "" && !files.Exists(h, r.after.Home)
}

func (r *revision) expect(f *system.Forecast) {
	accounts.ExpectUser(f, r.before, r.after)
	r.expectGroups(f, r.edit.Groups, true)
	r.expectGroups(f, r.leaving, false)
	if r.password.differences.Len() > 0 {
		accounts.ExpectShadow(f, r.Name, r.password.after)
	}
	if r.needsHome(r.c.Host) {
		files.ExpectDirs(f, r.after.Home, homeAttrs(r.after))
	}
}

func (r *revision) apply(w system.Writer) (state.Result, error) {
	if r.missing != nil {
		return r.lacksGroups(), nil
	}
	if r.noPrimary {
		return state.Fail("The primary group %s is not present", r.GID), nil
	}
	before, err := r.describe(w.Host())
	if err != nil {
		return state.Result{}, err
	}
	failure := r.change(w)
	after, err := r.describe(w.Host())
	if err != nil {
		return state.Result{}, err
	}
	changes := value.NewDict()
	for key, now := range after.All() {
		if !value.Equal(now, before.Lookup(key)) {
			changes.Put(key, now)
		}
	}
	if changes.Has("passwd") {
		changes.Set("passwd", redacted)
	}
	switch {
	case failure != nil:
		return state.Fail("Failed to update user %s: %v", r.Name, failure).With(changes), nil
	case changes.Len() == 0: // As in Salt, a home folder that was only created is no change.
		return r.upToDate(), nil
	}
	return state.Done("Updated user %s", r.Name).With(changes), nil
}

func (r *revision) change(w system.Writer) error {
	if err := accounts.ChangeUser(w, r.before, r.after, r.edit); err != nil {
		return err
	}
	if r.needsHome(w.Host()) {
		if err := files.MakeDirs(w, r.after.Home, homeAttrs(r.after)); err != nil {
			return err
		}
	}
	return r.applyPassword(w, r.password)
}

// describe joins the user's two entries.
func (r *revision) describe(h *system.Host) (*value.Dict, error) {
	user, err := accounts.NeedUser(h, r.Name)
	if err != nil {
		return nil, err
	}
	info, err := accounts.UserInfo(h, user)
	if err != nil || r.password.differences.Len() == 0 {
		return info, err
	}
	shadow, err := accounts.ShadowOf(h, r.Name)
	return info.Update(shadow.Info()), err
}
