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
	installArgs struct {
		namesArgs
		gem.Options
	}
)

func (a *namesArgs) names() []string { return strings.Fields(strings.Join(a.Gems, " ")) }
