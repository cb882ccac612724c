// Package apache holds the execution functions of the modules apache and webutil.
package apache

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/apache"
	"pinch/internal/value"
)

// Functions returns the apache module.
func Functions() []*minion.Function {
	functions := append(server(), users("apache")...)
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
