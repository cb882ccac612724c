// Package pip holds the execution functions for Python packages and virtual environments.
package pip

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/pip"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the pip module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("pip.list", "Gives the version of each package.", list),
		call.Declare("pip.is_installed", "Tells whether a package is installed.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := a.List(c.Host, "")
			return value.Bool(all.Has(pip.Normalize(a.Name))), err
		}),
		call.Declare("pip.freeze", "Gives the packages as requirements.", func(c *minion.Context, a *pip.Site) (value.Value, error) {
			lines, err := a.Freeze(c.Host)
			return value.StringList(lines...), err
		}),
		call.Declare("pip.version", "Gives pip's version.", func(c *minion.Context, a *pip.Site) (value.Value, error) {
			version, err := a.Version(c.Host)
			return value.String(version), err
		}),
		call.Declare("pip.install", "Installs packages, and gives pip's output.", install),
		minion.DeclareAction("pip.uninstall", "Removes packages.", func(_ *minion.Context, a *uninstallArgs) system.Action {
			return a.Uninstall(a.Pkgs...)
		}),
	}
}

// Virtualenv returns the virtualenv module.
func Virtualenv() []*minion.Function {
	return []*minion.Function{
		call.Declare("virtualenv.create", "Creates a virtual environment.", func(c *minion.Context, a *createArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
				result, err := a.Create(w, a.Path)
				return result.Dict(), err
			})
		}),
		call.Declare("virtualenv.get_site_packages", "Gives the folder of an environment's packages.", func(c *minion.Context, a *venvArgs) (value.Value, error) {
			folder, err := program.New(a.Path+"/bin/python", "virtualenv").Output(c.Host, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
			return value.String(strings.TrimSpace(folder)), err
		}),
	}
}

type (
	venvArgs struct {
		Path string `arg:"venv" doc:"The environment."`
	}
	listArgs struct {
		Prefix string `arg:"prefix=None" doc:"Only names that start so."`
		pip.Site
	}
	nameArgs struct {
		Name string `arg:"pkgname" doc:"The package."`
		pip.Site
	}
	installArgs struct {
		Pkgs         shell.CommaList `arg:"pkgs=None" doc:"The packages."`
		Requirements shell.CommaList `arg:"requirements=None" doc:"Requirements files."`
		pip.Site
		pip.Options
	}
	uninstallArgs struct {
		Pkgs shell.CommaList `arg:"pkgs" doc:"The packages."`
		pip.Site
	}
	createArgs struct {
		Path string `arg:"path" doc:"Its folder."`
		pip.Virtualenv
	}
)

func list(c *minion.Context, a *listArgs) (value.Value, error) {
	all, err := a.List(c.Host, "")
	for _, name := range all.Keys() {
		if !strings.HasPrefix(value.Str(name), pip.Normalize(a.Prefix)) {
			all.Remove(name)
		}
	}
	return all, err
}

func install(c *minion.Context, a *installArgs) (value.Value, error) {
	lists, err := source.Requirements(c, a.Requirements, a.Cwd)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		result, _, err := a.Install(w, &a.Options, a.Pkgs, lists)
		return result.Dict(), err
	})
}
