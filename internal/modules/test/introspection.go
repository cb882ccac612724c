package test

import (
	"cmp"
	"runtime/debug"
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// introspection returns the functions that describe the running program.
func introspection() []*minion.Function {
	reading := func(name, doc string, read func(*minion.Context) value.Value) *minion.Function {
		return call.Declare("test."+name, doc, func(c *minion.Context, _ *call.NoArgs) (value.Value, error) { return read(c), nil })
	}
	return []*minion.Function{
		reading("get_opts", "Returns the configuration.", func(c *minion.Context) value.Value { return c.Opts }),
		reading("opts_pkg", "Returns the configuration, with the grains.", func(c *minion.Context) value.Value { return c.Opts.Clone().Set("grains", c.Grains) }),
		reading("attr_call", "Returns the grains.", func(c *minion.Context) value.Value { return c.Grains }),
		reading("conf_test", "Returns the setting `test.foo`.", func(c *minion.Context) value.Value {
			return value.String(cmp.Or(c.Setting("test.foo", ""), "unconfigured"))
		}),
		reading("stack", "Returns the stack of pinch's own calls.", func(*minion.Context) value.Value { return value.String(debug.Stack()) }),
		reading("not_loaded", "Lists the modules whose program is not installed.", notLoaded),
		reading("module_report", "Lists the modules and their functions.", moduleReport),
		reading("providers", "Returns each module, under the name of Salt's that stands behind it.", func(c *minion.Context) value.Value {
			all := value.NewDict()
			for _, module := range c.Modules() {
				all.Set(provider(c, module), value.String(module))
			}
			return all
		}),
		call.Declare("test.provider", "Returns the name of Salt's module that stands behind one such as pkg.", func(c *minion.Context, a *providerArgs) (value.Value, error) {
			return value.String(provider(c, a.Module)), nil
		}),
	}
}

func notLoaded(c *minion.Context) value.Value {
	return value.StringList(slices.DeleteFunc(c.Modules(), func(module string) bool {
		return slices.ContainsFunc(c.Names(module), func(name string) bool { return c.Resolve(name) == nil })
	})...)
}

func moduleReport(c *minion.Context) value.Value {
	var functions []string
	for _, module := range c.Modules() {
		functions = append(functions, c.Names(module)...)
	}
	return value.NewDict().Set("functions", value.StringList(functions...)).Set("modules", value.StringList(c.Modules()...))
}

type providerArgs struct {
	Module string `arg:"module" doc:"The module."`
}

// provider answers with Salt's names, since templates branch on them.
func provider(c *minion.Context, module string) string {
	if !slices.Contains(c.Modules(), module) {
		return ""
	}
	packages := map[string]string{"Debian": "aptpkg", "RedHat": "yumpkg", "Suse": "zypperpkg", "Arch": "pacmanpkg", "Alpine": "apkpkg"}
	services := map[string]string{"Debian": "debian_service", "RedHat": "rh_service", "Gentoo": "gentoo_service", "Alpine": "gentoo_service"}
	family := c.Grains.Text("os_family")
	if module == "service" && c.Grains.Text("init") == "systemd" {
		return "systemd_service"
	}
	return cmp.Or(map[string]string{
		"pkg": packages[family], "service": cmp.Or(services[family], "linux_service"), "user": "useradd", "group": "groupadd",
		"shadow": "linux_shadow", "sysctl": "linux_sysctl", "acl": "linux_acl", "cmd": "cmdmod", "sys": "sysmod", "locale": "localemod",
	}[module], module)
}
