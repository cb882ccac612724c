// Package npm holds the execution functions for Node's packages.
package npm

import (
	"strings"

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
		call.Declare("npm.cache_path", "Gives the folder of the cache.", func(c *minion.Context, a *userArgs) (value.Value, error) {
			path, err := a.global().CachePath(c.Host)
			return value.String(path), err
		}),
		call.Declare("npm.cache_list", "Gives the keys of the cache, as lines.", func(c *minion.Context, a *cacheArgs) (value.Value, error) {
			keys, err := a.global().Cached(c.Host, a.Name)
			return value.String(strings.Join(keys, "\n")), err
		}),
		call.Declare("npm.cache_clean", "Empties the cache, or takes a package out of it.", func(c *minion.Context, a *cleanArgs) (value.Value, error) {
			action, err := a.global().CleanCache(c.Host, a.Name, a.Force)
			if action == nil {
				return value.True, err
			}
			return c.Attempt(action)
		}),
	)
}

type (
	projectArgs struct {
		Dir string `arg:"dir=None" doc:"A project's folder. By default packages are global."`
		userArgs
	}
	cacheArgs struct {
		Name string `arg:"path=None" doc:"Only this package."`
		userArgs
	}
	cleanArgs struct {
		cacheArgs
		Force bool `arg:"force=False" doc:"Without it, npm refuses to empty the whole cache."`
	}
	userArgs struct {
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

func (a userArgs) global() npm.Project { return projectArgs{"", a}.project() }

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
