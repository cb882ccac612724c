// Package ipmath reads and classifies addresses as Python's ipaddress does.
package ipmath

import (
	"fmt"
	"math/big"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// ParseInterface reads an address, with or without a prefix length or a mask.
// It keeps the host bits, and drops a zone.
func ParseInterface(text string) (netip.Prefix, error) {
	host, mask, hasMask := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	length := address.BitLen()
	if hasMask {
		length = maskLength(mask, address.Is4())
	}
	if prefix := netip.PrefixFrom(address, length); err == nil && prefix.IsValid() {
		return prefix, nil
	}
	return netip.Prefix{}, fmt.Errorf("'%s' is no IP address or network", text)
}

// maskLength reads 24, 255.255.255.0 or 0.0.0.255, and else gives -1.
func maskLength(mask string, is4 bool) int {
	if length, err := strconv.ParseUint(mask, 10, 8); err == nil {
		return int(length)
	}
	if address, err := netip.ParseAddr(mask); err == nil && is4 && address.Is4() {
		number := uint32(new(big.Int).SetBytes(address.AsSlice()).Uint64())
		for _, hostBits := range []uint32{^number, number} {
			if hostBits&(hostBits+1) == 0 {
				return bits.LeadingZeros32(hostBits)
			}
		}
	}
	return -1
}

// Format writes an address as Python does, with no dotted part in IPv6.
func Format(address netip.Addr) string {
	if b := address.As16(); address.Is4In6() {
		return fmt.Sprintf("::ffff:%x:%x", int(b[12])<<8|int(b[13]), int(b[14])<<8|int(b[15]))
	}
	return address.String()
}

// Size returns the number of addresses in a network.
func Size(network netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(network.Addr().BitLen()-network.Bits()))
}

// Hosts returns the addresses that a host in the network may have.
func Hosts(network netip.Prefix) (hosts []string, err error) {
	const mostBits = 22
	hostBits := network.Addr().BitLen() - network.Bits()
	if hostBits > mostBits {
		return nil, fmt.Errorf("%s has too many hosts to list", network)
	}
	for address := network.Masked().Addr(); network.Contains(address); address = address.Next() {
		hosts = append(hosts, Format(address))
	}
	switch {
	case hostBits <= 1:
		return hosts, nil
	case network.Addr().Is4():
		return hosts[1 : len(hosts)-1], nil
	}
	return hosts[1:], nil
}

const private = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 192.0.2.0/24 " +
	"192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10"

// Is reports whether an address is of a kind: private, public, loopback,
// link-local, site-local, multicast, reserved or unspecified, in any of Salt's
// spellings. As in Salt, every address is of a kind that is not known.
func Is(address netip.Addr, kind string) bool {
	in := func(address netip.Addr, networks string) bool {
		return slices.ContainsFunc(strings.Fields(networks), func(n string) bool { return netip.MustParsePrefix(n).Contains(address) })
	}
	switch kind {
	case "private":
		return in(address.Unmap(), private)
	case "public", "global":
		return !in(address.Unmap(), private)
	case "loopback", "lo":
		return in(address, "127.0.0.0/8 ::1/128")
	case "link-local", "linklocal", "link_local", "ll":
		return in(address, "169.254.0.0/16 fe80::/10")
	case "site-local", "site_local", "sl":
		return in(address, "fec0::/10")
	case "multicast":
		return in(address, "224.0.0.0/4 ff00::/8")
	case "reserved":
		return in(address, "240.0.0.0/4 ::/0") && !in(address, "2000::/3 fc00::/7 fe80::/9 ff00::/8")
	case "unspecified":
		return address.IsUnspecified()
	}
	return true
}
