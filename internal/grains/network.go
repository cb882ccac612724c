package grains

import (
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/system"
	"pinch/internal/system/network"
	"pinch/internal/value"
)

func addNetwork(g *value.Dict, h *system.Host, c *config.Config) {
	fqdn := network.FQDN()
	host, domain, _ := strings.Cut(fqdn, ".")
	setText(g, "localhost", network.Hostname())
	setText(g, "fqdn", fqdn)
	setText(g, "host", host)
	setText(g, "domain", domain)

	interfaces, err := network.Interfaces()
	if err != nil {
		h.Log.Warnf("The address grains are empty: %v", err)
	}
	addAddresses(g, interfaces)
	for _, family := range []string{"ip4", "ip6"} {
		g.SetLazy("fqdn_"+family, func() value.Value {
			addresses, err := network.LookupIP(h.Context, "", family, fqdn)
			if err != nil {
				h.Log.Debugf("The grain fqdn_%s is empty: %v", family, err)
			}
			return value.StringList(addresses...)
		})
	}
	g.SetLazy("fqdns", func() value.Value {
		if c.Opts.Get("enable_fqdns_grains") == value.Value(value.False) {
			return value.NewList()
		}
		return value.StringList(network.ReverseNames(h.Context, interfaces)...)
	})
	g.SetLazy("ip4_gw", func() value.Value { return gateway(netip.Addr.Is4) })
	g.SetLazy("ip6_gw", func() value.Value { return gateway(netip.Addr.Is6) })
	g.SetLazy("ip_gw", func() value.Value { return value.Bool(value.Truth(gateway(netip.Addr.IsValid))) })
	g.SetLazy("dns", func() value.Value { return resolverSettings(read("/etc/resolv.conf")) })
}

func addAddresses(g *value.Dict, interfaces []network.Interface) {
	hardware := value.NewDict()
	for _, link := range interfaces {
		hardware.Set(link.Name, value.String(link.HardwareAddress))
	}
	byInterface := func(keep func(netip.Addr) bool) *value.Dict {
		all := value.NewDict()
		for _, link := range interfaces {
			addresses := value.NewList()
			for _, address := range link.Addresses {
				if keep(address.Addr()) {
					addresses.Append(value.String(address.Addr().String()))
				}
			}
			all.Set(link.Name, addresses)
		}
		return all
	}
	g.Set("hwaddr_interfaces", hardware).
		Set("ip4_interfaces", byInterface(netip.Addr.Is4)).
		Set("ip6_interfaces", byInterface(netip.Addr.Is6)).
		Set("ip_interfaces", byInterface(netip.Addr.IsValid)).
		Set("ipv4", value.StringList(network.Addresses(interfaces, netip.Addr.Is4)...)).
		Set("ipv6", value.StringList(network.Addresses(interfaces, netip.Addr.Is6)...))
}

// gateway returns the default route's gateway, True if it needs none, or False.
func gateway(family func(netip.Addr) bool) value.Value {
	for _, route := range network.Routes() {
		if route.Destination.Bits() == 0 && family(route.Gateway) && (route.Gateway.Is4() || route.Interface != "lo") {
			if route.Gateway.IsUnspecified() {
				return value.True
			}
			return value.String(route.Gateway.String())
		}
	}
	return value.False
}

func resolverSettings(text string) *value.Dict {
	settings := map[string][]string{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line[:strings.IndexAny(line+"#", "#;")])
		if len(fields) < 2 {
			continue
		}
		switch key := fields[0]; key {
		case "nameserver":
			if address, err := netip.ParseAddr(fields[1]); err == nil && !slices.Contains(settings[key], fields[1]) {
				settings[key] = append(settings[key], fields[1])
				family := map[bool]string{true: "ip4", false: "ip6"}[address.Is4()]
				settings[family] = append(settings[family], fields[1])
			}
		case "options", "sortlist":
			settings[key] = append(settings[key], fields[1:]...)
		default:
			settings[key] = fields[1:]
		}
	}
	return value.NewDict().
		Set("nameservers", value.StringList(settings["nameserver"]...)).
		Set("ip4_nameservers", value.StringList(settings["ip4"]...)).
		Set("ip6_nameservers", value.StringList(settings["ip6"]...)).
		Set("sortlist", value.StringList(settings["sortlist"]...)).
		Set("domain", value.String(strings.Join(settings["domain"], " "))).
		Set("search", value.StringList(settings["search"]...)).
		Set("options", value.StringList(settings["options"]...))
}
