package network

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/ipmath"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func arithmetic() []*minion.Function {
	is := func(kind string) func(*minion.Context, *addressArgs) (value.Value, error) {
		return func(_ *minion.Context, a *addressArgs) (value.Value, error) {
			return value.Bool(ipmath.Is(a.Address.Addr(), kind)), nil
		}
	}
	return []*minion.Function{
		call.Declare("network.is_private", "Reports whether an address is a private one.", is("private")),
		call.Declare("network.is_loopback", "Reports whether an address is a loopback one.", is("loopback")),
		call.Declare("network.ip_in_subnet", "Reports whether an address is in a network.", contains),
		call.Declare("network.calc_net", "Returns the network of an address and a mask.", calculate),
		call.Declare("network.convert_cidr", "Returns a network's address, mask and broadcast address.", convert),
		call.Declare("network.reverse_ip", "Returns the name under which DNS keeps an address's name.", reverse),
		call.Declare("network.iphexval", "Returns an address in hexadecimal digits.", func(_ *minion.Context, a *routeArgs) (value.Value, error) {
			return value.String(fmt.Sprintf("%X", a.Destination.Addr().AsSlice())), nil
		}),
	}
}

// prefix is an argument that is an address, with or without a mask.
type prefix struct{ netip.Prefix }

func (p *prefix) Unpack(v value.Value) (err error) {
	p.Prefix, err = ipmath.ParseInterface(value.Str(v))
	return err
}

func netmask(p netip.Prefix) netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(p.Bits(), p.Addr().BitLen()))
	return mask
}

type addressArgs struct {
	Address prefix `arg:"ip_addr" doc:"The address."`
}

type containsArgs struct {
	Addresses []string `arg:"ip_addr" doc:"The address, or several of which one is enough."`
	Network   string   `arg:"cidr" doc:"The network."`
}

// contains is false for what is no address, since formulas pass host names too.
func contains(_ *minion.Context, a *containsArgs) (value.Value, error) {
	within, malformed := ipmath.ParseInterface(a.Network)
	return value.Bool(malformed == nil && slices.ContainsFunc(a.Addresses, func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err == nil && within.Contains(address)
	})), nil
}

type calculateArgs struct {
	Address string `arg:"ip_addr" doc:"The address, with its mask unless netmask gives it."`
	Mask    string `arg:"netmask=None" doc:"The mask, or its length."`
}

func calculate(_ *minion.Context, a *calculateArgs) (value.Value, error) {
	p, err := ipmath.ParseInterface(strings.TrimSuffix(a.Address+"/"+a.Mask, "/"))
	return value.String(p.Masked().String()), err
}

func convert(_ *minion.Context, a *networkArgs) (value.Value, error) {
	first, mask := a.Network.Masked().Addr(), netmask(a.Network.Prefix)
	last := first.AsSlice()
	for i, bits := range mask.AsSlice() {
		last[i] |= ^bits
	}
	broadcast, _ := netip.AddrFromSlice(last)
	return value.NewDict().Set("network", value.String(first.String())).Set("netmask", value.String(mask.String())).
		Set("broadcast", value.String(broadcast.String())), nil
}

func reverse(_ *minion.Context, a *addressArgs) (value.Value, error) {
	address, name := a.Address.Addr(), "ip6.arpa"
	if address.Is4() {
		name = "in-addr.arpa"
	}
	for _, b := range address.AsSlice() {
		if address.Is4() {
			name = strconv.Itoa(int(b)) + "." + name
		} else {
			name = fmt.Sprintf("%x.%x.%s", b&0xf, b>>4, name)
		}
	}
	return value.String(name), nil
}
