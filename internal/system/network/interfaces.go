package network

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"pinch/internal/glob"
)

// Interface is a network interface.
type Interface struct {
	Name, HardwareAddress string
	Up                    bool
	Addresses             []Address
}

// Address is one address of an interface.
type Address struct {
	netip.Prefix
	Label     string
	Broadcast netip.Addr
	// Scope is "global", "site", "link" or "host".
	Scope     string
	Secondary bool
}

// Interfaces asks the kernel twice in all, where the net package asks once
// for each interface.
func Interfaces() ([]Interface, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	addresses, err := addressesByLink()
	interfaces := make([]Interface, len(links))
	for i, link := range links {
		interfaces[i] = Interface{link.Name, link.HardwareAddr.String(), link.Flags&net.FlagUp != 0, addresses[link.Index]}
		if link.Flags&net.FlagLoopback != 0 {
			interfaces[i].HardwareAddress = "00:00:00:00:00:00"
		}
	}
	return interfaces, err
}

func addressesByLink() (map[int][]Address, error) {
	table, err := syscall.NetlinkRIB(syscall.RTM_GETADDR, syscall.AF_UNSPEC)
	if err != nil {
		return nil, fmt.Errorf("cannot list the network addresses: %w", err)
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	addresses := map[int][]Address{}
	for _, message := range messages {
		if message.Header.Type != syscall.RTM_NEWADDR || len(message.Data) < syscall.SizeofIfAddrmsg {
			continue
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&message)
		if err != nil {
			return nil, err
		}
		link := int(binary.NativeEndian.Uint32(message.Data[4:]))
		addresses[link] = append(addresses[link], parseAddress(message.Data, attributes))
	}
	return addresses, err
}

// parseAddress reads a struct ifaddrmsg and its attributes.
func parseAddress(header []byte, attributes []syscall.NetlinkRouteAttr) Address {
	bits, flags, scope := int(header[1]), header[2], header[3]
	address := Address{Scope: "global", Secondary: header[0] == syscall.AF_INET && flags&syscall.IFA_F_SECONDARY != 0}
	switch scope {
	case syscall.RT_SCOPE_SITE:
		address.Scope = "site"
	case syscall.RT_SCOPE_LINK:
		address.Scope = "link"
	case syscall.RT_SCOPE_HOST:
		address.Scope = "host"
	}
	for _, attribute := range attributes {
		ip, _ := netip.AddrFromSlice(attribute.Value)
		switch kind := attribute.Attr.Type; {
		case kind == syscall.IFA_LOCAL, kind == syscall.IFA_ADDRESS && !address.IsValid():
			address.Prefix = netip.PrefixFrom(ip, bits)
		case kind == syscall.IFA_BROADCAST:
			address.Broadcast = ip
		case kind == syscall.IFA_LABEL:
			address.Label = strings.TrimRight(string(attribute.Value), "\x00")
		}
	}
	return address
}

// Addresses returns the addresses that keep accepts, sorted by number, each once.
func Addresses(interfaces []Interface, keep func(netip.Addr) bool) []string {
	var all []netip.Addr
	for _, link := range interfaces {
		for _, address := range link.Addresses {
			if keep(address.Addr()) {
				all = append(all, address.Addr())
			}
		}
	}
	slices.SortFunc(all, netip.Addr.Compare)
	var texts []string
	for _, address := range slices.Compact(all) {
		texts = append(texts, address.String())
	}
	return texts
}

// Select returns the interfaces whose names match any of some globs, or all if there is none.
func Select(interfaces []Interface, patterns []string) []Interface {
	return slices.DeleteFunc(slices.Clone(interfaces), func(link Interface) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, link.Name) })
	})
}
