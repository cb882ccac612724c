// Package gem holds the execution functions for Ruby's packages.
package gem

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/gem"
	"pinch/internal/value"
)

// Functions returns the gem module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("gem.list", "Gives the versions of each gem.", func(c *minion.Context, a *listArgs) (value.Value, error) {
			return a.As(a.Runas).List(c.Host, a.Prefix)
		}),
		minion.DeclareAction("gem.install", "Installs gems.", func(_ *minion.Context, a *installArgs) system.Action {
			return a.As(a.Runas).Install(a.Options, a.names()...)
		}),
		minion.DeclareAction("gem.uninstall", "Removes gems.", func(_ *minion.Context, a *namesArgs) system.Action {
			return a.As(a.Runas).Uninstall(a.names()...)
		}),
		call.Declare("gem.update", "Takes the newest versions of gems, and gives the output.", func(c *minion.Context, a *namesArgs) (value.Value, error) {
			return a.As(a.Runas).Update(a.names()...).Text(c.Host)
		}),
		call.Declare("gem.update_system", "Updates RubyGems itself, and gives the output.", func(c *minion.Context, a *versionArgs) (value.Value, error) {
			return a.As(a.Runas).UpdateSystem(a.Version).Text(c.Host)
		}),
		call.Declare("gem.version", "Gives the version of RubyGems.", func(c *minion.Context, a *rubyArgs) (value.Value, error) {
			version, err := a.As(a.Runas).Version(c.Host)
			return value.String(version), err
		}),
		call.Declare("gem.list_upgrades", "Gives the newest version of each gem that has a newer one.", func(c *minion.Context, a *rubyArgs) (value.Value, error) {
			return a.As(a.Runas).Outdated(c.Host)
		}),
		call.Declare("gem.sources_list", "Lists the servers of gems.", func(c *minion.Context, a *rubyArgs) (value.Value, error) {
			urls, err := a.As(a.Runas).Sources(c.Host)
			return value.StringList(urls...), err
		}),
		call.Declare("gem.sources_add", "Adds a server of gems, and gives the output.", func(c *minion.Context, a *sourceArgs) (value.Value, error) {
			return a.As(a.Runas).AddSource(a.URL).Text(c.Host)
		}),
		call.Declare("gem.sources_remove", "Removes a server of gems, and gives the output.", func(c *minion.Context, a *sourceArgs) (value.Value, error) {
			return a.As(a.Runas).RemoveSource(a.URL).Text(c.Host)
		}),
	}
}

type (
	rubyArgs struct {
		gem.Ruby
		Runas string `arg:"runas=None" doc:"The user to run as."`
	}
	listArgs struct {
		Prefix string `arg:"prefix=''" doc:"Only names that match this regular expression."`
		rubyArgs
	}
	namesArgs struct {
		Gems []string `arg:"gems" doc:"The gems, as a list or with spaces."`
		rubyArgs
	}
	versionArgs struct {
		Version string `arg:"version=''" doc:"The version. By default the newest."`
		rubyArgs
	}
	sourceArgs struct {
		URL string `arg:"source_uri" doc:"The server."`
		rubyArgs
	}
	installArgs struct {
		namesArgs
		gem.Options
	}
)

func (a *namesArgs) names() []string { return strings.Fields(strings.Join(a.Gems, " ")) }
