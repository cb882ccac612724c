// Package apache holds the execution functions of the modules apache and webutil.
package apache

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/apache"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the apache module.
func Functions() []*minion.Function {
	functions := server()
	functions = append(functions, switches(apache.Module, "Mod", func(a *modArgs) string { return a.Name })...)
	functions = append(functions, switches(apache.Site, "Site", func(a *siteArgs) string { return a.Name })...)
	functions = append(functions, switches(apache.Conf, "Conf", func(a *confArgs) string { return a.Name })...)
	return minion.Needing(apache.Client(), functions...)
}

type (
	modArgs struct {
		Name string `arg:"mod" doc:"The module."`
	}
	siteArgs struct {
		Name string `arg:"site" doc:"The site."`
	}
	confArgs struct {
		Name string `arg:"conf" doc:"The file of settings."`
	}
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

func switches[A any](kind apache.Kind, noun string, name func(*A) string) []*minion.Function {
	declare := func(prefix, verb string, on bool) *minion.Function {
		return call.Declare("apache."+prefix+string(kind), verb+"s a "+string(kind)+".", func(c *minion.Context, a *A) (value.Value, error) {
			return c.Answer(kind.Switch(name(a), on), value.NewDict().Set("Name", value.String("Apache2 "+verb+" "+noun)).
				Set(noun, value.String(name(a))).Set("Status", value.String(noun+" "+name(a)+" "+strings.ToLower(verb)+"d")))
		})
	}
	check := call.Declare("apache.check_"+string(kind)+"_enabled", "Tells whether it is enabled.", func(c *minion.Context, a *A) (value.Value, error) {
		return value.Bool(kind.IsEnabled(c.Host, name(a))), nil
	})
	return []*minion.Function{declare("a2en", "Enable", true), declare("a2dis", "Disable", false), check}
}

// Webutil returns the webutil module.
func Webutil() []*minion.Function {
	return minion.Needing(apache.Htpasswd(),
		call.Declare("webutil.useradd", "Adds a user to a file of htpasswd.", func(c *minion.Context, a *passwordArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
				result, err := a.file().Set(w, a.User, a.Password)
				return result.Dict(), err
			})
		}),
		call.Declare("webutil.userdel", "Removes a user from such a file, and gives the lines that htpasswd printed.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
				result, err := apache.Passwords{Path: a.File, Runas: a.Runas}.Delete(w, a.User)
				if a.Whole {
					return result.Dict(), err
				}
				return value.StringList(program.Lines(result.Stderr)...), err
			})
		}),
		call.Declare("webutil.verify", "Tells whether a user has a password.", func(c *minion.Context, a *passwordArgs) (value.Value, error) {
			right, err := a.file().Verify(c.Host, a.User, a.Password)
			return value.Bool(right), err
		}),
	)
}

func (a *passwordArgs) file() apache.Passwords {
	return apache.Passwords{Path: a.File, Options: a.Options, Runas: a.Runas}
}
