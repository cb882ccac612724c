// Package npm holds the execution functions for Node's packages.
package npm

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/npm"
	"pinch/internal/value"
)

// Functions returns the npm module.
func Functions() []*minion.Function {
	return minion.Needing(npm.Client(),
		call.Declare("npm.list", "Describes each package that was installed by name.", list),
		minion.DeclareAction("npm.install", "Installs packages, or those of package.json.", func(_ *minion.Context, a *installArgs) system.Action {
			project := a.project()
			project.Registry = a.Registry
			return project.Install(append(a.Pkg, a.Pkgs...)...)
		}),
		minion.DeclareAction("npm.uninstall", "Removes a package.", func(_ *minion.Context, a *nameArgs) system.Action {
			return a.project().Uninstall(a.Pkg)
		}),
	)
}

type (
	projectArgs struct {
		Dir   string            `arg:"dir=None" doc:"A project's folder. By default packages are global."`
		Runas string            `arg:"runas=None" doc:"The user to run as."`
		Env   shell.Environment `arg:"env=None" doc:"More environment variables."`
	}
	nameArgs struct {
		Pkg string `arg:"pkg=None" doc:"The package."`
		projectArgs
	}
	installArgs struct {
		Pkg  []string `arg:"pkg=None" doc:"A package."`
		Pkgs []string `arg:"pkgs=None" doc:"Several."`
		projectArgs
		Registry string `arg:"registry=None" doc:"The registry's URL."`
	}
)

func (a projectArgs) project() npm.Project { return npm.Project{Dir: a.Dir, User: a.Runas, Env: a.Env} }

func list(c *minion.Context, a *nameArgs) (value.Value, error) {
	all, err := a.project().List(c.Host)
	for _, name := range all.Keys() {
		if a.Pkg != "" && value.Str(name) != a.Pkg {
			all.Remove(name)
		}
	}
	return all, err
}
