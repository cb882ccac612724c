// Package apache holds the states of apache, apache_module, apache_site, apache_conf and webutil.
package apache

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/apache"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Module returns the apache_module states.
func Module() []*state.Function { return switches(apache.Module, "module") }

// Site returns the apache_site states.
func Site() []*state.Function { return switches(apache.Site, "site") }

// Conf returns the apache_conf states.
func Conf() []*state.Function { return switches(apache.Conf, "conf") }

type nameArgs struct {
	Name string `arg:"name" doc:"Its name."`
}

func switches(kind apache.Kind, noun string) []*state.Function {
	declare := func(goal string, on bool) *state.Function {
		doc := "Keeps a " + noun + " of Debian's Apache " + goal + "."
		return state.Declare("apache_"+noun+"."+goal, doc, func(c *state.Context, a *nameArgs) (state.Result, error) {
			if kind.IsEnabled(c.Host, a.Name) == on {
				return state.Done("%s already %s.", a.Name, goal), nil
			}
			changes := state.OldNew(value.String(a.Name), value.None)
			if on {
				changes = state.OldNew(value.None, value.String(a.Name))
			}
			return c.Act(kind.Switch(a.Name, on), state.Done("Apache %s %s is set to be %s.", noun, a.Name, goal).With(changes), state.Result{Changes: changes})
		})
	}
	return []*state.Function{declare("enabled", true), declare("disabled", false)}
}

// Webutil returns the webutil states.
func Webutil() []*state.Function {
	return []*state.Function{
		state.Declare("webutil.user_exists", "Puts a user in a file of htpasswd.", userExists),
		state.Declare("webutil.user_absent", "Takes a user out of a file of htpasswd.", userAbsent),
	}
}

type (
	userArgs struct {
		Name  string `arg:"name" doc:"The user."`
		File  string `arg:"htpasswd_file" doc:"The file."`
		Runas string `arg:"runas=None" doc:"Who runs htpasswd."`
	}
	passwordArgs struct {
		userArgs
		Password string        `arg:"password" doc:"The password."`
		Options  call.Optional `arg:"options=''" doc:"Letters of htpasswd, such as B for bcrypt."`
		Force    bool          `arg:"force=False" doc:"Set the password on every run."`
		Update   bool          `arg:"update=False" doc:"Set the password if it differs."`
	}
)

func (a *userArgs) edit(c *state.Context, pending string, run func(system.Writer) (process.Result, error)) (state.Result, error) {
	changes := value.NewDict().Set(a.Name, value.True)
	return c.Change(state.Change{
		Comment: "User '" + a.Name + "' is set to be " + pending + " htpasswd file",
		Changes: changes,
		Apply: func(w system.Writer) (state.Result, error) {
			result, err := run(w)
			return state.Done("%s", strings.TrimSpace(result.Stderr)).With(changes), err
		},
	})
}

func userExists(c *state.Context, a *passwordArgs) (state.Result, error) {
	file := apache.Passwords{Path: a.File, Options: string(a.Options), Runas: a.Runas}
	known, err := file.Has(c.Host, a.Name)
	if known && a.Update {
		known, err = file.Verify(c.Host, a.Name, a.Password)
	}
	if err != nil || known && !a.Force {
		return state.Done("User already known"), err
	}
	return a.edit(c, "added to", func(w system.Writer) (process.Result, error) { return file.Set(w, a.Name, a.Password) })
}

func userAbsent(c *state.Context, a *userArgs) (state.Result, error) {
	file := apache.Passwords{Path: a.File, Runas: a.Runas}
	if known, err := file.Has(c.Host, a.Name); err != nil || !known {
		return state.Done("User already not in file"), err
	}
	return a.edit(c, "removed from", func(w system.Writer) (process.Result, error) { return file.Delete(w, a.Name) })
}
