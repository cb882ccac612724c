// Package firewalld holds the execution functions for firewalld.
package firewalld

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/firewalld"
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
		list("list_port_fwd", "--list-forward-ports", "the ports that a zone forwards"),
		list("list_icmp_block", "--list-icmp-blocks", "the ICMP types that a zone blocks"),
		call.Declare("firewalld.get_icmp_types", "Lists the ICMP types.", func(c *minion.Context, a *permanentArgs) (value.Value, error) {
			return items(c, a.options("", "--get-icmptypes"))
		}),
		word("default_zone", "--get-default-zone", "the default zone"),
		word("version", "--version", "firewalld's version"),
		call.Declare("firewalld.get_masquerade", "Tells whether a zone masquerades.", func(c *minion.Context, a *listArgs) (value.Value, error) {
			yes, err := firewalld.List(c.Host, a.options(a.Zone, "--query-masquerade")...)
			return value.Bool(len(yes) > 0), err
		}),
		call.Declare("firewalld.list_all", "Describes a zone.", func(c *minion.Context, a *listArgs) (value.Value, error) {
			return firewalld.Zones(c.Host, a.options(a.Zone, "--list-all")...)
		}),
		call.Declare("firewalld.list_zones", "Describes each zone.", func(c *minion.Context, a *permanentArgs) (value.Value, error) {
			return firewalld.Zones(c.Host, a.options("", "--list-all-zones")...)
		}),
		ofService("port"), ofService("protocol"),
		change("block_icmp", "Blocks an ICMP type.", func(a *icmpArgs) []string { return a.options(a.Zone, "--add-icmp-block="+a.Type) }),
		change("allow_icmp", "Allows an ICMP type again.", func(a *icmpArgs) []string { return a.options(a.Zone, "--remove-icmp-block="+a.Type) }),
		change("make_permanent", "Stores the settings in force.", func(*call.NoArgs) []string { return []string{"--runtime-to-permanent"} }),
		change("set_default_zone", "Sets the default zone.", func(a *zoneArgs) []string { return []string{"--set-default-zone=" + a.Zone} }),
		change("reload_rules", "Puts the permanent settings in force.", func(*call.NoArgs) []string { return []string{"--reload"} }),
	}
	for _, verb := range []string{"add", "remove"} {
		doc := "Runs `firewall-cmd --" + verb
		functions = append(functions,
			change(verb+"_service", doc+"-service`.", func(a *serviceArgs) []string { return a.options(a.Zone, "--"+verb+"-service="+a.Service) }),
			change(verb+"_port", doc+"-port`.", func(a *portArgs) []string { return a.options(a.Zone, "--"+verb+"-port="+a.Port) }),
			change(verb+"_interface", doc+"-interface`.", func(a *interfaceArgs) []string { return a.options(a.Zone, "--"+verb+"-interface="+a.Interface) }),
			change(verb+"_source", doc+"-source`.", func(a *sourceArgs) []string { return a.options(a.Zone, "--"+verb+"-source="+a.Source) }),
			change(verb+"_rich_rule", doc+"-rich-rule`.", func(a *ruleArgs) []string { return a.options(a.Zone, "--"+verb+"-rich-rule="+a.Rule) }),
			change(verb+"_masquerade", doc+"-masquerade`.", func(a *listArgs) []string { return a.options(a.Zone, "--"+verb+"-masquerade") }),
			call.Declare("firewalld."+verb+"_port_fwd", doc+"-forward-port`.", func(c *minion.Context, a *forwardArgs) (value.Value, error) { return a.change(c, verb) }),
			change(verb+"_service_port", doc+"-port` on a service.", func(a *servicePortArgs) []string { return a.options("--" + verb + "-port=" + a.Port) }),
			change(verb+"_service_protocol", doc+"-protocol` on a service.", func(a *protocolArgs) []string { return a.options("--" + verb + "-protocol=" + a.Protocol) }),
		)
	}
	for verb, doc := range map[string]string{"new": "Defines a ", "delete": "Removes a "} {
		functions = append(functions,
			call.Declare("firewalld."+verb+"_zone", doc+"zone.", func(c *minion.Context, a *newZoneArgs) (value.Value, error) {
				return a.define(c, "--"+verb+"-zone="+a.Zone)
			}),
			call.Declare("firewalld."+verb+"_service", doc+"service.", func(c *minion.Context, a *newServiceArgs) (value.Value, error) {
				return a.define(c, "--"+verb+"-service="+a.Name)
			}),
		)
	}
	return minion.Needing(firewalld.Client(), functions...)
}

func list(name, option, what string) *minion.Function {
	return call.Declare("firewalld."+name, "Lists "+what+".", func(c *minion.Context, a *listArgs) (value.Value, error) {
		return items(c, a.options(a.Zone, option))
	})
}

func items(c *minion.Context, options []string) (value.Value, error) {
	all, err := firewalld.List(c.Host, options...)
	return firewalld.Describe(all), err
}

func word(name, option, what string) *minion.Function {
	return call.Declare("firewalld."+name, "Gives "+what+".", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
		words, err := firewalld.List(c.Host, option)
		return value.String(strings.Join(words, "")), err
	})
}

func ofService(noun string) *minion.Function {
	return call.Declare("firewalld.get_service_"+noun+"s", "Lists the "+noun+"s of a service.", func(c *minion.Context, a *definitionArgs) (value.Value, error) {
		return items(c, a.options("--get-"+noun+"s"))
	})
}

func (a restartArgs) define(c *minion.Context, option string) (value.Value, error) {
	action := firewalld.Client().Action("--permanent", option)
	if a.Restart {
		action = system.InTurn(action, firewalld.Client().Action("--reload"))
	}
	return c.Answer(action, value.String("success"))
}

func change[A any](name, doc string, options func(*A) []string) *minion.Function {
	return call.Declare("firewalld."+name, doc, func(c *minion.Context, a *A) (value.Value, error) {
		return c.Answer(firewalld.Client().Action(options(a)...), value.String("success"))
	})
}

func (a *forwardArgs) change(c *minion.Context, verb string) (value.Value, error) {
	forward, _ := firewalld.Forward(a.From + ":" + a.To + ":" + a.Protocol + ":" + a.Address) // It has all its parts.
	action := firewalld.Client().Action(a.options(a.Zone, "--"+verb+"-forward-port="+forward)...)
	if a.Masquerade && verb == "add" {
		action = system.InTurn(firewalld.Client().Action(a.options(a.Zone, "--add-masquerade")...), action)
	}
	return c.Answer(action, value.String("success"))
}
