// Package npm holds the states for Node's packages.
package npm

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system/npm"
	"pinch/internal/value"
)

// Functions returns the npm states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("npm.installed", "Installs Node packages.", installed),
		state.Declare("npm.removed", "Removes a Node package.", removed),
		state.Declare("npm.bootstrap", "Installs what a folder's package.json asks for.", bootstrap),
		state.Declare("npm.cache_cleaned", "Takes a package out of npm's cache, or empties it.", cacheCleaned),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The package, perhaps as 'name@version'."`
		Dir  string `arg:"dir=None" doc:"A project's folder. By default packages are global."`
		User string `arg:"user=None" doc:"The user to run as."`
	}
	installedArgs struct {
		nameArgs
		Pkgs     []string          `arg:"pkgs=None" doc:"Several, in place of name."`
		Force    bool              `arg:"force_reinstall=False" doc:"Install on every run."`
		Registry string            `arg:"registry=None" doc:"The registry's URL."`
		Env      shell.Environment `arg:"env=None" doc:"More environment variables."`
	}
	cacheArgs struct {
		Name  string `arg:"name=None" doc:"The package. With None, all."`
		User  string `arg:"user=None" doc:"Whose cache."`
		Force bool   `arg:"force=False" doc:"Without it, npm refuses to empty the whole cache."`
	}
	bootstrapArgs struct {
		Name string       `arg:"name" doc:"The folder."`
		User string       `arg:"user=None" doc:"The user to run as."`
		_    call.Ignored `arg:"silent=True"`
	}
)

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	project := npm.Project{Dir: a.Dir, User: a.User, Registry: a.Registry, Env: a.Env}
	have, err := project.List(c.Host)
	if len(a.Pkgs) == 0 {
		a.Pkgs = []string{a.Name}
	}
	var missing, satisfied []string
	for _, spec := range a.Pkgs {
		name, wanted := npm.Split(spec)
		if version := have.Dict(name).Text("version"); a.Force || version == "" || wanted != "" && wanted != version {
			missing = append(missing, spec)
		} else {
			satisfied = append(satisfied, name+"@"+version)
		}
	}
	present := "Package(s) '" + strings.Join(a.Pkgs, ", ") + "' satisfied by " + strings.Join(satisfied, ", ")
	if err != nil || missing == nil {
		return state.Done("%s", present), err
	}
	changes, named := state.OldNew(value.NewList(), value.StringList(missing...)), strings.Join(missing, ", ")
	pending := state.Done("NPM package(s) '%s' are set to be installed", named).With(changes)
	if satisfied != nil {
		pending.Comment += ". " + present
	}
	return c.Act(project.Install(missing...), pending, state.Done("Package(s) '%s' successfully installed", named).With(changes))
}

func removed(c *state.Context, a *nameArgs) (state.Result, error) {
	project := npm.Project{Dir: a.Dir, User: a.User}
	if have, err := project.List(c.Host); err != nil || !have.Has(a.Name) {
		return state.Done("Package '%s' is not installed", a.Name), err
	}
	return c.Act(project.Uninstall(a.Name), state.Done("Package '%s' is set to be removed", a.Name),
		state.Done("Package '%s' was successfully removed", a.Name).Noting(a.Name, "Removed"))
}

func bootstrap(c *state.Context, a *bootstrapArgs) (state.Result, error) {
	project := npm.Project{Dir: a.Name, User: a.User}
	if complete, err := project.IsComplete(c.Host); err != nil || complete {
		return state.Done("Directory is already bootstrapped"), err
	}
	return c.Act(project.Install(), state.Done("%s is set to be bootstrapped", a.Name),
		state.Done("Directory was successfully bootstrapped").Noting(a.Name, "Bootstrapped"))
}

func cacheCleaned(c *state.Context, a *cacheArgs) (state.Result, error) {
	action, err := npm.Project{User: a.User}.CleanCache(c.Host, a.Name, a.Force)
	switch what := cmp.Or(a.Name, "packages"); {
	case action != nil:
		return c.Act(action, state.Done("Cached %s set to be removed", what), state.Done("Cached %s successfully removed", what).Noting(cmp.Or(a.Name, "cache"), "Removed"))
	case a.Name == "":
		return state.Done("The cache is empty"), err
	}
	return state.Done("Package %s is not in the cache", a.Name), err
}
