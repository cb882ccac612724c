package apache

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/apache"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Webutil returns the webutil module.
func Webutil() []*minion.Function {
	return minion.Needing(apache.Htpasswd(), append(users("webutil"),
		call.Declare("webutil.verify", "Tells whether a user has a password.", func(c *minion.Context, a *passwordArgs) (value.Value, error) {
			right, err := a.file().Verify(c.Host, a.User, a.Password)
			if !right {
				c.SetRetcode(apache.WrongPassword)
			}
			return value.Bool(right), err
		}),
	)...)
}

// users returns the functions that both modules have.
func users(module string) []*minion.Function {
	return []*minion.Function{
		call.Declare(module+".useradd", "Adds a user to a file of htpasswd.", func(c *minion.Context, a *passwordArgs) (value.Value, error) {
			return c.RunStep(func(w system.Writer) (process.Result, error) { return a.file().Set(w, a.User, a.Password) })
		}),
		call.Declare(module+".userdel", "Removes a user from such a file, and gives the lines that htpasswd printed.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			whole, err := c.RunStep(func(w system.Writer) (process.Result, error) {
				return apache.Passwords{Path: a.File, Runas: a.Runas}.Delete(w, a.User)
			})
			if a.Whole {
				return whole, err
			}
			return value.StringList(program.Lines(whole.Text("stderr"))...), err
		}),
	}
}

func (a *passwordArgs) file() apache.Passwords {
	return apache.Passwords{Path: a.File, Options: a.Options, Runas: a.Runas}
}

type (
	userArgs struct {
		File  string `arg:"pwfile" doc:"The file."`
		User  string `arg:"user" doc:"The user."`
		Runas string `arg:"runas=None" doc:"Who runs htpasswd."`
		Whole bool   `arg:"all_results=False" doc:"Give what cmd.run_all does."`
	}
	passwordArgs struct {
		File     string `arg:"pwfile" doc:"The file."`
		User     string `arg:"user" doc:"The user."`
		Password string `arg:"password" doc:"The password."`
		Options  string `arg:"opts=''" doc:"Letters of htpasswd, such as B for bcrypt."`
		Runas    string `arg:"runas=None" doc:"Who runs htpasswd."`
	}
)
