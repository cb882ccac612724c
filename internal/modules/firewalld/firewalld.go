// Package firewalld holds the execution functions for firewalld.
package firewalld

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/firewalld"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the firewalld module.
func Functions() []*minion.Function {
	functions := []*minion.Function{
		list("get_zones", "--get-zones", "the zones"),
		list("get_services", "--get-services", "the services that are defined"),
		list("list_services", "--list-services", "the services of a zone"),
		list("list_ports", "--list-ports", "the ports of a zone"),
		list("get_interfaces", "--list-interfaces", "the interfaces of a zone"),
		list("get_sources", "--list-sources", "the sources of a zone"),
		list("get_rich_rules", "--list-rich-rules", "the rich rules of a zone"),
		call.Declare("firewalld.default_zone", "Gives the default zone.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			names, err := firewalld.List(c.Host, "--get-default-zone")
			return value.String(strings.Join(names, "")), err
		}),
		change("set_default_zone", "Sets the default zone.", func(a *zoneArgs) []string { return []string{"--set-default-zone=" + a.Zone} }),
		change("reload_rules", "Puts the permanent settings in force.", func(*call.NoArgs) []string { return []string{"--reload"} }),
	}
	for _, verb := range []string{"add", "remove"} {
		doc := "Runs `firewall-cmd --" + verb
		functions = append(functions,
			change(verb+"_service", doc+"-service`.", func(a *serviceArgs) []string { return a.options(a.Zone, "--"+verb+"-service="+a.Service) }),
			change(verb+"_port", doc+"-port`.", func(a *portArgs) []string { return a.options(a.Zone, "--"+verb+"-port="+a.Port) }),
			change(verb+"_interface", doc+"-interface`.", func(a *interfaceArgs) []string { return a.options(a.Zone, "--"+verb+"-interface="+a.Interface) }),
		)
	}
	return minion.Needing(firewalld.Client(), functions...)
}

type (
	zoneArgs struct {
		Zone string `arg:"zone=None" doc:"The zone."`
	}
	permanentArgs struct {
		Permanent bool `arg:"permanent=True" doc:"The stored settings, not those in force."`
	}
	listArgs struct {
		zoneArgs
		permanentArgs
	}
	serviceArgs struct {
		Service string `arg:"service" doc:"The service."`
		listArgs
	}
	portArgs struct {
		zoneArgs
		Port string `arg:"port" doc:"The port, such as 80/tcp."`
		permanentArgs
	}
	interfaceArgs struct {
		zoneArgs
		Interface string `arg:"interface" doc:"The network interface."`
		permanentArgs
	}
)

func (a permanentArgs) options(zone, option string) []string {
	return program.Options{option}.Switch("--permanent", a.Permanent).Value("--zone", zone)
}

func list(name, option, what string) *minion.Function {
	return call.Declare("firewalld."+name, "Lists "+what+".", func(c *minion.Context, a *listArgs) (value.Value, error) {
		items, err := firewalld.List(c.Host, a.options(a.Zone, option)...)
		return value.StringList(items...), err
	})
}

func change[A any](name, doc string, options func(*A) []string) *minion.Function {
	return call.Declare("firewalld."+name, doc, func(c *minion.Context, a *A) (value.Value, error) {
		return c.Answer(firewalld.Client().Action(options(a)...), value.String("success"))
	})
}
