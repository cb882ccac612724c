// Package gem holds the states for Ruby's packages.
package gem

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/gem"
)

// Functions returns the gem states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("gem.installed", "Installs a Ruby gem.", installed),
		state.Declare("gem.removed", "Removes all versions of a Ruby gem.", removed),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The gem."`
		gem.Ruby
		User string `arg:"user=None" doc:"The user to run as."`
	}
	installedArgs struct {
		nameArgs
		gem.Options
	}
)

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	switch has, err := a.As(a.User).Has(c.Host, a.Name, a.Version); {
	case has && strings.ContainsAny(a.Version, "<>"):
		return state.Done("Installed Gem meets version requirements."), nil
	case has, err != nil:
		return state.Done("Gem is already installed."), err
	}
	return c.Act(a.As(a.User).Install(a.Options, strings.Fields(a.Name)...), state.Done("The gem %s would have been installed", a.Name),
		state.Done("Gem was successfully installed").Noting(a.Name, "Installed"))
}

func removed(c *state.Context, a *nameArgs) (state.Result, error) {
	if has, err := a.As(a.User).Has(c.Host, a.Name, ""); err != nil || !has {
		return state.Done("Gem is not installed."), err
	}
	return c.Act(a.As(a.User).Uninstall(a.Name), state.Done("The gem %s would have been removed", a.Name),
		state.Done("Gem was successfully removed.").Noting(a.Name, "Removed"))
}
