// Package network holds the functions that read the host's network settings.
package network

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"pinch/internal/call"
	"pinch/internal/ipmath"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system/network"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	v4, v6 := family(netip.Addr.Is4), family(netip.Addr.Is6)
	name := func(read func() string) func(*minion.Context, *call.NoArgs) (value.Value, error) {
		return func(*minion.Context, *call.NoArgs) (value.Value, error) { return value.String(read()), nil }
	}
	addresses := call.Declare("network.ip_addrs", "Lists the host's IPv4 addresses.", v4.addresses)
	addresses6 := call.Declare("network.ip_addrs6", "Lists the host's IPv6 addresses.", v6.addresses)
	hardware := call.Declare("network.hw_addr", "Returns an interface's hardware address.", ofInterface(func(link *value.Dict) value.Value {
		return link.Get("hwaddr")
	}))
	return slices.Concat(arithmetic(), probes(), tables(), []*minion.Function{
		addresses, addresses.Alias("network.ipaddrs"), addresses6, addresses6.Alias("network.ipaddrs6"), hardware, hardware.Alias("network.hwaddr"),
		call.Declare("network.get_hostname", "Returns the host's name.", name(network.Hostname)),
		call.Declare("network.get_fqdn", "Returns the host's full name, from /etc/hosts.", name(network.FQDN)),
		call.Declare("network.fqdns", "Returns the names that DNS has for the host's addresses.", fqdns),
		call.Declare("network.interfaces", "Describes each interface.", interfaces),
		call.Declare("network.interface", "Describes an interface's IPv4 addresses.", ofInterface(func(link *value.Dict) value.Value {
			return value.NewList(value.Items(link.Get("inet"))...)
		})),
		call.Declare("network.interface_ip", "Returns an interface's first IPv4 address.", ofInterface(firstAddress)),
		call.Declare("network.subnets", "Lists the IPv4 networks that the host is in.", v4.subnets),
		call.Declare("network.subnets6", "Lists the IPv6 networks that the host is in.", v6.subnets),
		call.Declare("network.ip_networks", "Lists the IPv4 networks that the host is in.", v4.networks),
		call.Declare("network.ip_networks6", "Lists the IPv6 networks that the host is in.", v6.networks),
		call.Declare("network.in_subnet", "Reports whether the host has an address in a network.", inSubnet),
		call.Declare("network.routes", "Lists the routes.", routes(func(network.Route) bool { return true })),
		call.Declare("network.default_route", "Lists the default routes.", routes(func(r network.Route) bool { return r.Destination.Bits() == 0 })),
	})
}

func fqdns(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	links, err := network.Interfaces()
	return value.NewDict().Set("fqdns", value.StringList(network.ReverseNames(c.Host.Context, links)...)), err
}

func describe(link network.Interface) *value.Dict {
	described := value.NewDict().Set("up", value.Bool(link.Up)).Set("hwaddr", value.String(link.HardwareAddress))
	for _, address := range link.Addresses {
		group, entry := "inet", value.NewDict()
		if address.Secondary {
			group = "secondary"
			entry.Set("type", value.String("inet"))
		}
		if entry.Set("address", value.String(address.Addr().String())); address.Addr().Is6() {
			group = "inet6"
			entry.Set("prefixlen", value.String(strconv.Itoa(address.Bits()))).Set("scope", value.String(address.Scope))
		} else {
			entry.Set("netmask", value.String(netmask(address.Prefix).String())).Set("broadcast", value.None).Set("label", value.String(address.Label))
			if address.Broadcast.IsValid() {
				entry.Set("broadcast", value.String(address.Broadcast.String()))
			}
		}
		described.Set(group, value.NewList(append(value.Items(described.Get(group)), entry)...))
	}
	return described
}

func interfaces(*minion.Context, *call.NoArgs) (value.Value, error) {
	links, err := network.Interfaces()
	all := value.NewDict()
	for _, link := range links {
		all.Set(link.Name, describe(link))
	}
	return all, err
}

type interfaceArgs struct {
	Name string `arg:"iface" doc:"The interface."`
}

func ofInterface(part func(*value.Dict) value.Value) func(*minion.Context, *interfaceArgs) (value.Value, error) {
	return func(_ *minion.Context, a *interfaceArgs) (value.Value, error) {
		links, err := network.Interfaces()
		if found := network.Select(links, []string{a.Name}); len(found) > 0 {
			return part(describe(found[0])), err
		}
		// Salt returns its complaint as the value, which then lands in a file.
		return nil, fmt.Errorf("this host has no network interface '%s'", a.Name)
	}
}

func firstAddress(link *value.Dict) value.Value {
	for _, address := range value.Items(link.Get("inet")) {
		return address.(*value.Dict).Get("address")
	}
	return value.String("")
}

// family tells IPv4 addresses from IPv6 ones.
type family func(netip.Addr) bool

type selection struct {
	Interfaces shell.CommaList `arg:"interface=None" doc:"Only these interfaces: names or globs."`
	Loopback   bool            `arg:"include_loopback=False" doc:"Also loopback addresses."`
}

func (f family) selected(s selection) ([]network.Interface, func(netip.Addr) bool, error) {
	links, err := network.Interfaces()
	return network.Select(links, s.Interfaces), func(a netip.Addr) bool { return f(a) && (s.Loopback || !a.IsLoopback()) }, err
}

type addressesArgs struct {
	selection
	Within *prefix `arg:"cidr=None" doc:"Only those in this network."`
	Kind   string  `arg:"type=None" doc:"Only public ones, or only private ones."`
}

func (f family) addresses(_ *minion.Context, a *addressesArgs) (value.Value, error) {
	links, wanted, err := f.selected(a.selection)
	return value.StringList(network.Addresses(links, func(address netip.Addr) bool {
		if a.Within != nil {
			return wanted(address) && a.Within.Contains(address)
		}
		return wanted(address) && (a.Kind == "" || ipmath.Is(address, "private") == (a.Kind == "private"))
	})...), err
}

type networksArgs struct {
	selection
	Verbose bool `arg:"verbose=False" doc:"Describe each network."`
}

func (f family) networks(_ *minion.Context, a *networksArgs) (value.Value, error) {
	links, wanted, err := f.selected(a.selection)
	var found []netip.Prefix
	for _, link := range links {
		for _, address := range link.Addresses {
			if wanted(address.Addr()) {
				found = append(found, address.Masked())
			}
		}
	}
	slices.SortFunc(found, netip.Prefix.Compare)
	described := value.NewDict()
	for _, n := range found {
		described.Set(n.String(), value.NewDict().Set("address", value.String(n.Addr().String())).Set("netmask", value.String(netmask(n).String())).
			Set("num_addresses", value.FromBig(ipmath.Size(n))).Set("prefixlen", value.Int(n.Bits())))
	}
	if a.Verbose {
		return described, err
	}
	return value.NewList(described.Keys()...), err
}

type subnetsArgs struct {
	Interfaces shell.CommaList `arg:"interfaces=None" doc:"Only these interfaces."`
}

func (f family) subnets(c *minion.Context, a *subnetsArgs) (value.Value, error) {
	return f.networks(c, &networksArgs{selection: selection{Interfaces: a.Interfaces}})
}

type networkArgs struct {
	Network prefix `arg:"cidr" doc:"The network."`
}

func inSubnet(_ *minion.Context, a *networkArgs) (value.Value, error) {
	links, err := network.Interfaces()
	return value.Bool(len(network.Addresses(links, func(ip netip.Addr) bool { return !ip.IsLoopback() && a.Network.Contains(ip) })) > 0), err
}

type routesArgs struct {
	Family string `arg:"family=None" doc:"Only inet, or only inet6."`
}

func routes(keep func(network.Route) bool) func(*minion.Context, *routesArgs) (value.Value, error) {
	return func(_ *minion.Context, a *routesArgs) (value.Value, error) {
		if !slices.Contains([]string{"", "inet", "inet6"}, a.Family) {
			return nil, call.BadArgument("family", "the family is inet or inet6, not '%s'", a.Family)
		}
		found := value.NewList()
		for _, r := range network.Routes() {
			kind, destination, mask, flags := "inet6", r.Destination.String(), "", "U"
			if r.Gateway.Is4() {
				kind, destination, mask = "inet", r.Destination.Addr().String(), netmask(r.Destination).String()
			}
			if !r.Gateway.IsUnspecified() {
				flags += "G"
			}
			if keep(r) && (a.Family == "" || a.Family == kind) {
				found.Append(value.NewDict().Set("addr_family", value.String(kind)).Set("destination", value.String(destination)).
					Set("gateway", value.String(r.Gateway.String())).Set("netmask", value.String(mask)).
					Set("flags", value.String(flags)).Set("interface", value.String(r.Interface)))
			}
		}
		return found, nil
	}
}
