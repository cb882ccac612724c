// Package device holds the functions that, under --proxyid, stand in for those
// which would manage this host. Each passes its call to the proxy module,
// under the name that Salt's own sample proxies use.
package device

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Proxy calls a function of the proxy module.
type Proxy func(c *minion.Context, function string, args call.Args) (value.Value, error)

func (p Proxy) ask(c *minion.Context, function string, args ...value.Value) (value.Value, error) {
	return p(c, function, call.Args{Positional: args})
}

type nameArgs struct {
	Name string `arg:"name" doc:"The package or the service."`
}

type noArgs struct {
	_ call.Strays `arg:"**kwargs"`
}

func (p Proxy) named(name, doc, function string) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *nameArgs) (value.Value, error) {
		return p.ask(c, function, value.String(a.Name))
	})
}

func (p Proxy) bare(name, doc, function string) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, _ *noArgs) (value.Value, error) { return p.ask(c, function) })
}

// Test returns the test module, with a ping that asks the device.
func (p Proxy) Test(own []*minion.Function) []*minion.Function {
	others := slices.DeleteFunc(own, func(f *minion.Function) bool { return f.Name == "test.ping" })
	return append(others, p.bare("test.ping", "Returns what the proxy module's `ping` does.", "ping"))
}

// Pkg returns the pkg module.
func (p Proxy) Pkg() []*minion.Function {
	return []*minion.Function{
		p.bare("pkg.list_pkgs", "Returns the device's packages and their versions.", "package_list"),
		p.named("pkg.remove", "Removes a package from the device.", "package_remove"),
		call.Declare("pkg.install", "Installs a package on the device.", p.install),
		call.Declare("pkg.version", "Returns the version of a package on the device, or ''.", p.version),
	}
}

type installArgs struct {
	nameArgs
	Version value.Value `arg:"version=None" doc:"The version."`
}

func (p Proxy) install(c *minion.Context, a *installArgs) (value.Value, error) {
	keywords := value.NewDict()
	if !value.IsNone(a.Version) {
		keywords.Set("version", a.Version)
	}
	return p(c, "package_install", call.Args{Positional: []value.Value{value.String(a.Name)}, Keywords: keywords})
}

func (p Proxy) version(c *minion.Context, a *nameArgs) (value.Value, error) {
	listed, err := p.ask(c, "package_list")
	installed, _ := listed.(*value.Dict)
	return value.String(installed.Text(a.Name)), err
}

// Service returns the service module.
func (p Proxy) Service() []*minion.Function {
	return []*minion.Function{
		p.bare("service.get_all", "Lists the device's services.", "service_list"),
		p.named("service.start", "Starts a service of the device.", "service_start"),
		p.named("service.stop", "Stops a service of the device.", "service_stop"),
		p.named("service.restart", "Restarts a service of the device.", "service_restart"),
		call.Declare("service.status", "Tells whether a service of the device is running.", p.status),
	}
}

// status takes a truth value, or the {"comment": "running"} of Salt's samples.
func (p Proxy) status(c *minion.Context, a *nameArgs) (value.Value, error) {
	answer, err := p.ask(c, "service_status", value.String(a.Name))
	if report, ok := answer.(*value.Dict); ok {
		return value.Bool(report.Text("comment") == "running"), err
	}
	return value.Bool(value.Truth(answer)), err
}
