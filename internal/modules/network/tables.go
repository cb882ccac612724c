package network

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/hostname"
	"pinch/internal/system/network"
	"pinch/internal/value"
)

// tables read the kernel's own, so they need neither netstat nor arp.
func tables() []*minion.Function {
	neighbours := call.Declare("network.arp", "Returns the IPv4 address of each hardware address in the ARP table.", arp)
	return []*minion.Function{
		neighbours, neighbours.Alias("network.ip_neighs"), neighbours.Alias("network.ipneighs"),
		call.Declare("network.active_tcp", "Describes the established TCP connections.", activeTCP),
		call.Declare("network.ifacestartswith", "Lists the interfaces with an IPv4 address that starts with a text.", startingWith),
		minion.DeclareEdit("network.mod_hostname", "Gives the host a name, now and for the next boot.",
			func(c *minion.Context, a *nameArgs) (*hostname.Plan, error) { return hostname.Set(c.Host, a.Name) },
			func(*hostname.Plan, *nameArgs) (value.Value, error) { return value.True, nil }),
	}
}

type nameArgs struct {
	Name string `arg:"hostname" doc:"The name."`
}

// rows leaves out the heading. A table that the kernel lacks is empty.
func rows(path string, least int) (all [][]string) {
	text, _ := os.ReadFile(path)
	for _, line := range strings.Split(string(text), "\n")[1:] {
		if fields := strings.Fields(line); len(fields) >= least {
			all = append(all, fields)
		}
	}
	return all
}

func arp(*minion.Context, *call.NoArgs) (value.Value, error) {
	known := value.NewDict()
	for _, row := range rows("/proc/net/arp", 4) {
		if row[2] != "0x0" {
			known.Set(row[3], value.String(row[0]))
		}
	}
	return known, nil
}

func activeTCP(*minion.Context, *call.NoArgs) (value.Value, error) {
	const established = "01"
	all := value.NewDict()
	for _, row := range slices.Concat(rows("/proc/net/tcp", 4), rows("/proc/net/tcp6", 4)) {
		if row[3] != established {
			continue
		}
		entry := value.NewDict()
		for i, end := range []string{"local", "remote"} {
			digits, port, _ := strings.Cut(row[i+1], ":")
			raw, _ := hex.DecodeString(digits) // The kernel wrote them.
			for word := range slices.Chunk(raw, 4) {
				binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
			}
			address, _ := netip.AddrFromSlice(raw)
			number, _ := strconv.ParseInt(port, 16, 32)
			entry.Set(end+"_addr", value.String(address.String())).Set(end+"_port", value.Int(number))
		}
		all.Put(value.Int(all.Len()), entry)
	}
	return all, nil
}

func startingWith(_ *minion.Context, a *struct {
	Start string `arg:"cidr" doc:"The text, such as '10.0'."`
},
) (value.Value, error) {
	links, err := network.Interfaces()
	names := value.NewList()
	for _, link := range links {
		for _, address := range link.Addresses {
			if address.Addr().Is4() && strings.HasPrefix(address.Addr().String(), a.Start) {
				names.Append(value.String(link.Name))
			}
		}
	}
	return names, err
}
