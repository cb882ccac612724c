package network

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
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
		call.Declare("network.netstat", "Describes each TCP and UDP socket.", netstat),
		call.Declare("network.ifacestartswith", "Lists the interfaces with an IPv4 address that starts with a text.", startingWith),
		minion.DeclareEdit("network.mod_hostname", "Gives the host a name, now and for the next boot.",
			func(c *minion.Context, a *nameArgs) (*hostname.Plan, error) { return hostname.Set(c.Host, a.Name) },
			func(*hostname.Plan, *nameArgs) (value.Value, error) { return value.True, nil }),
	}
}

type nameArgs struct {
	Name string `arg:"hostname" doc:"The name."`
}

func arp(*minion.Context, *call.NoArgs) (value.Value, error) {
	known := value.NewDict()
	for _, neighbour := range network.Neighbours() {
		known.Set(neighbour.HardwareAddress, value.String(neighbour.Address))
	}
	return known, nil
}

func activeTCP(*minion.Context, *call.NoArgs) (value.Value, error) {
	all := value.NewDict()
	for _, s := range network.Sockets() {
		if s.State == "ESTABLISHED" && strings.HasPrefix(s.Protocol, "tcp") {
			all.Put(value.Int(all.Len()), value.NewDict().Set("local_addr", value.String(s.Local.Addr().String())).Set("local_port", value.Int(s.Local.Port())).
				Set("remote_addr", value.String(s.Remote.Addr().String())).Set("remote_port", value.Int(s.Remote.Port())))
		}
	}
	return all, nil
}

func netstat(*minion.Context, *call.NoArgs) (value.Value, error) {
	spell := func(end netip.AddrPort) value.Value {
		if end.Port() == 0 {
			return value.String(end.Addr().String() + ":*")
		}
		return value.String(fmt.Sprint(end.Addr(), ":", end.Port()))
	}
	all, programs := value.NewList(), socketOwners()
	for _, s := range network.Sockets() {
		entry := value.NewDict().Set("proto", value.String(s.Protocol)).Set("recv-q", value.String(fmt.Sprint(s.Unread))).
			Set("send-q", value.String(fmt.Sprint(s.Unsent))).Set("local-address", spell(s.Local)).Set("remote-address", spell(s.Remote))
		if strings.HasPrefix(s.Protocol, "tcp") {
			entry.Set("state", value.String(s.State))
		}
		all.Append(entry.Set("user", value.String(s.UID)).Set("inode", value.String(s.Inode)).
			Set("program", value.String(cmp.Or(programs["socket:["+s.Inode+"]"], "-"))))
	}
	return all, nil
}

// socketOwners gives "PID/NAME" by what a descriptor leads to, for the processes that this user may look into.
func socketOwners() map[string]string {
	owners := map[string]string{}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") && owners[target] == "" {
			process := filepath.Dir(filepath.Dir(descriptor))
			name, _ := os.ReadFile(process + "/comm")
			owners[target] = filepath.Base(process) + "/" + strings.TrimSpace(string(name))
		}
	}
	return owners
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
