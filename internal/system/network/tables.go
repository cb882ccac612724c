package network

import (
	"encoding/binary"
	"encoding/hex"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Route is one entry of the kernel's routing table.
type Route struct {
	Destination netip.Prefix
	// Gateway is the unspecified address for a direct route.
	Gateway   netip.Addr
	Interface string
}

// Routes returns the routes of both families, but for those that only refuse or drop packets. Without /proc there are none.
func Routes() []Route {
	var routes []Route
	for _, f := range procTable("/proc/net/route", 8) {
		bits, _ := net.IPMask(hexAddress(f[7], true).AsSlice()).Size()
		routes = append(routes, Route{netip.PrefixFrom(hexAddress(f[1], true), bits), hexAddress(f[2], true), f[0]})
	}
	for _, f := range procTable("/proc/net/ipv6_route", 10) {
		if bits, err := hex.DecodeString(f[1]); err == nil && len(bits) == 1 && !rejects(f[8]) {
			routes = append(routes, Route{netip.PrefixFrom(hexAddress(f[0], false), int(bits[0])), hexAddress(f[4], false), f[9]})
		}
	}
	return slices.DeleteFunc(routes, func(r Route) bool { return !r.Destination.IsValid() || r.Interface == "*" })
}

func rejects(hexFlags string) bool {
	const reject = 0x200                            // RTF_REJECT
	flags, _ := strconv.ParseUint(hexFlags, 16, 32) // The kernel wrote them.
	return flags&reject != 0
}

// Socket is one end of a connection, or a listener.
type Socket struct {
	// Protocol is tcp, tcp6, udp or udp6, and State is as netstat spells it.
	Protocol, State string
	Local, Remote   netip.AddrPort
	Unsent, Unread  uint64
	UID, Inode      string
}

// Sockets returns those of TCP and UDP.
func Sockets() (all []Socket) {
	number := func(digits string) uint64 {
		n, _ := strconv.ParseUint(digits, 16, 64) // The kernel wrote them.
		return n
	}
	end := func(text string) netip.AddrPort {
		address, port, _ := strings.Cut(text, ":")
		return netip.AddrPortFrom(hexAddress(address, true), uint16(number(port)))
	}
	states := strings.Fields("UNKNOWN ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING SYN_RECV")
	for _, protocol := range []string{"tcp", "tcp6", "udp", "udp6"} {
		for _, f := range procTable("/proc/net/"+protocol, 10) {
			unsent, unread, _ := strings.Cut(f[4], ":")
			if local := end(f[1]); local.IsValid() {
				all = append(all, Socket{protocol, states[number(f[3])%uint64(len(states))], local, end(f[2]), number(unsent), number(unread), f[7], f[9]})
			}
		}
	}
	return all
}

// Neighbour is an entry of the ARP table.
type Neighbour struct{ Address, HardwareAddress string }

// Neighbours returns the complete entries.
func Neighbours() (all []Neighbour) {
	for _, f := range procTable("/proc/net/arp", 4) {
		if strings.HasPrefix(f[2], "0x") && f[2] != "0x0" {
			all = append(all, Neighbour{f[0], f[3]})
		}
	}
	return all
}

func procTable(path string, columns int) [][]string {
	text, _ := os.ReadFile(path)
	var rows [][]string
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) >= columns {
			rows = append(rows, fields)
		}
	}
	return rows
}

// hexAddress reads an address, which most tables write as words in the host's byte order.
func hexAddress(text string, hostOrder bool) netip.Addr {
	raw, _ := hex.DecodeString(text) // The heading row gives an invalid address.
	for i := 0; hostOrder && i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	return address
}
