package file

import (
	"os"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

type ownerArgs struct {
	User  value.Value `arg:"user=None" doc:"The owner, by name or ID."`
	Group value.Value `arg:"group=None" doc:"The group, by name or ID."`
	Owner value.Value `arg:"owner=None" doc:"Another name for user."`
}

func (a *ownerArgs) user() value.Value {
	if !value.Truth(a.User) && a.Owner != nil {
		return a.Owner
	}
	return a.User
}

func (a *ownerArgs) resolve(c *state.Context) (owner.Owner, error) {
	return owner.Resolve(c.Host, a.user(), a.Group)
}

// resolveWhole is resolve for the states that always set an owner: by default
// the user who runs pinch, and the user's own group.
func (a *ownerArgs) resolveWhole(c *state.Context) (owner.Owner, error) {
	o, err := a.resolve(c)
	if err != nil {
		return o, err
	}
	if o.UID == nil {
		o.UID = new(os.Geteuid())
		o.User = owner.UserName(c.Host, *o.UID)
	}
	if o.GID != nil {
		return o, nil
	}
	entry, err := accounts.UserByID(c.Host, *o.UID)
	if name, ok := o.User.(value.String); ok {
		entry, err = accounts.UserByName(c.Host, string(name))
	}
	if o.GID = new(os.Getegid()); entry != nil {
		o.GID = &entry.GID
	}
	o.Group = owner.GroupName(c.Host, *o.GID)
	return o, err
}

// windowsArgs have no effect on Linux.
type windowsArgs struct { //nolint:unused // Binding reads its tags.
	_ call.Ignored `arg:"win_owner=None"`
	_ call.Ignored `arg:"win_perms=None"`
	_ call.Ignored `arg:"win_deny_perms=None"`
	_ call.Ignored `arg:"win_inheritance=True"`
	_ call.Ignored `arg:"win_perms_reset=False"`
}

type templateArgs struct {
	Context  *value.Dict `arg:"context=None" doc:"Variables for the template."`
	Defaults value.Value `arg:"defaults=None" doc:"Variables for the template that context overrides."`
}

// addVars adds the defaults and the context to a template's variables.
func (a *templateArgs) addVars(vars *value.Dict) (*value.Dict, error) {
	defaults, ok := a.Defaults.(*value.Dict)
	if !ok && value.Truth(a.Defaults) {
		return nil, call.BadArgument("defaults", "Defaults must be formed as a dict")
	}
	return vars.Update(defaults).Update(a.Context), nil
}

// extraVars are the arguments that a state does not declare. A template gets
// them as variables, and those that it does not read are strays.
type extraVars struct {
	given *value.Dict
	read  map[string]bool
}

func (e *extraVars) onRead(name string) {
	if !e.given.Has(name) {
		return
	}
	if e.read == nil {
		e.read = map[string]bool{}
	}
	e.read[name] = true
}

func (e *extraVars) reportStrays(c *state.Context) error {
	for key := range e.given.Iterate() {
		if name := value.Str(key); !e.read[name] {
			if err := c.Stray(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// absolute expands "~" in the name of a state, which must then be an absolute path.
func absolute(c *state.Context, name string) (string, error) {
	if name = owner.ExpandHome(c.Host, name); !filepath.IsAbs(name) {
		return "", call.BadArgument("name", "Specified file %s is not an absolute path", name)
	}
	return name, nil
}

func changed(key, text string) *value.Dict { return value.NewDict().Set(key, value.String(text)) }

// foldersFor returns the folder of a path, and whether it has yet to be made.
func foldersFor(c *state.Context, path string) (folder string, missing bool) {
	folder = filepath.Dir(filepath.Clean(path))
	return folder, !files.IsDir(c.Host, folder)
}
