// Package gem holds the states for Ruby's packages.
package gem

import (
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/gem"
)

// Functions returns the gem states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("gem.installed", "Installs a Ruby gem.", installed),
		state.Declare("gem.removed", "Removes all versions of a Ruby gem.", removed),
		state.Declare("gem.sources_add", "Adds a server of gems.", sourceAdded),
		state.Declare("gem.sources_remove", "Removes a server of gems.", sourceRemoved),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The gem, or the server."`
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

// source gives the name as gem lists it, or "". gem may have added a slash.
func (a *nameArgs) source(c *state.Context) (string, error) {
	urls, err := a.As(a.User).Sources(c.Host)
	if i := slices.IndexFunc(urls, func(url string) bool { return strings.TrimSuffix(url, "/") == strings.TrimSuffix(a.Name, "/") }); i >= 0 {
		return urls[i], err
	}
	return "", err
}

func sourceAdded(c *state.Context, a *nameArgs) (state.Result, error) {
	if url, err := a.source(c); err != nil || url != "" {
		return state.Done("Gem source is already added."), err
	}
	return c.Act(a.As(a.User).AddSource(a.Name).Action, state.Done("The gem source %s would have been added.", a.Name),
		state.Done("Gem source was successfully added.").Noting(a.Name, "Installed"))
}

func sourceRemoved(c *state.Context, a *nameArgs) (state.Result, error) {
	url, err := a.source(c)
	if url == "" {
		return state.Done("Gem source is already removed."), err
	}
	return c.Act(a.As(a.User).RemoveSource(url).Action, state.Done("The gem source would have been removed."),
		state.Done("Gem source was successfully removed.").Noting(a.Name, "Removed"))
}
