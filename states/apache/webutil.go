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
