package docker

import (
	"cmp"
	"slices"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Driven holds the arguments that a volume and a network share.
type Driven struct {
	Name    string      `arg:"name" doc:"Its name."`
	Driver  string      `arg:"driver=None" doc:"Its driver."`
	Options value.Value `arg:"driver_opts=None" doc:"The driver's options."`
}

// Network holds the arguments that describe a network.
type Network struct {
	Driven
	MoreOptions value.Value   `arg:"options=None" doc:"Another name for driver_opts."`
	Labels      value.Value   `arg:"labels=None" doc:"Its labels."`
	Internal    bool          `arg:"internal=False" doc:"Give it no way out."`
	Attachable  bool          `arg:"attachable=False" doc:"Let plain containers join a swarm's network."`
	IPv6        bool          `arg:"enable_ipv6=False" doc:"Enable IPv6."`
	Subnet      string        `arg:"subnet=None" doc:"Its addresses."`
	Gateway     string        `arg:"gateway=None" doc:"Its gateway."`
	Range       string        `arg:"iprange=None" doc:"The addresses to hand out."`
	Pools       []*value.Dict `arg:"ipam_pools=None" doc:"Several of subnet, gateway, iprange and aux_addresses."`
	Reserved    value.Value   `arg:"aux_addresses=None" doc:"Addresses not to hand out, by name."`
	IPAM        *value.Dict   `arg:"ipam=None" doc:"All of that in the API's form, in place of the other arguments."`
	IPAMDriver  string        `arg:"ipam_driver=None" doc:"What hands out addresses."`
	IPAMOptions value.Value   `arg:"ipam_opts=None" doc:"Its options."`
	Scope       string        `arg:"scope=None" doc:"local, global or swarm."`
	Ingress     bool          `arg:"ingress=False" doc:"Make it the routing mesh of a swarm."`
	_           call.Ignored  `arg:"skip_translate=None"`
	_           call.Ignored  `arg:"check_duplicate=True"`
}

// texts makes a dict of keys and texts in turn, less the empty ones.
func texts(pairs ...string) *value.Dict {
	dict := value.NewDict()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			dict.Set(pair[0], value.String(pair[1]))
		}
	}
	return dict
}

// Description gives what Create takes.
func (n Network) Description() (*value.Dict, error) {
	pools, own := value.NewList(), texts("subnet", n.Subnet, "gateway", n.Gateway, "iprange", n.Range)
	if value.Truth(n.Reserved) {
		own.Set("aux_addresses", n.Reserved)
	}
	for _, pool := range append(slices.Clone(n.Pools), own) {
		if pool.Len() > 0 {
			pools.Append(texts("Subnet", pool.Text("subnet"), "Gateway", pool.Text("gateway"), "IPRange", pool.Text("iprange")).
				Set("AuxiliaryAddresses", Pairs(pool.Get("aux_addresses"), "=")))
		}
	}
	if n.IPAM != nil && (len(pools.Items) > 0 || n.IPAMDriver != "" || value.Truth(n.IPAMOptions)) {
		return nil, call.BadArgument("ipam", "ipam takes the place of the other arguments for addresses")
	}
	ipam := texts("Driver", cmp.Or(n.IPAMDriver, "default")).Set("Options", Pairs(n.IPAMOptions, "=")).Set("Config", pools)
	return texts("Name", n.Name, "Driver", n.Driver, "Scope", n.Scope).Set("Options", Pairs(n.Options, "=").Update(Pairs(n.MoreOptions, "="))).
		Set("Labels", Pairs(n.Labels, "=")).Set("Internal", value.Bool(n.Internal)).Set("Attachable", value.Bool(n.Attachable)).
		Set("Ingress", value.Bool(n.Ingress)).Set("EnableIPv6", value.Bool(n.IPv6)).Set("IPAM", cmp.Or(n.IPAM, ipam)), nil
}

// CreateVolume makes a volume, and describes it.
func (e Engine) CreateVolume(w system.Writer, v Driven) (*value.Dict, error) {
	return e.Create(w, Volumes, texts("Name", v.Name, "Driver", v.Driver).Set("DriverOpts", Pairs(v.Options, "=")))
}

// Endpoint holds the arguments that say what a container is on a network.
type Endpoint struct {
	Aliases []string `arg:"aliases=None" doc:"More names for it."`
	IPv4    string   `arg:"ipv4_address=None" doc:"Its address."`
	IPv6    string   `arg:"ipv6_address=None" doc:"Its IPv6 address."`
}

// Description gives what Connect takes.
func (p Endpoint) Description() *value.Dict {
	endpoint := value.NewDict()
	if p.Aliases != nil {
		endpoint.Set("Aliases", value.StringList(p.Aliases...))
	}
	if p.IPv4+p.IPv6 != "" {
		endpoint.Set("IPAMConfig", value.NewDict().Set("IPv4Address", value.String(p.IPv4)).Set("IPv6Address", value.String(p.IPv6)))
	}
	return endpoint
}

// Connect puts a container on a network. The endpoint may be nil.
func (e Engine) Connect(network, container string, endpoint *value.Dict) system.Action {
	return e.Command(Networks, network, "connect", texts("Container", container).Set("EndpointConfig", endpoint.Clone()))
}

// Disconnect takes containers off a network.
func (e Engine) Disconnect(network string, containers ...string) system.Action {
	var steps []system.Action
	for _, container := range containers {
		steps = append(steps, e.Command(Networks, network, "disconnect", texts("Container", container)))
	}
	return system.InTurn(steps...)
}

// Members gives the names of the running containers on a network that Inspect has described.
func Members(network *value.Dict) (names []string) {
	for id := range network.Dict("Containers").Iterate() {
		names = append(names, network.Dict("Containers").Dict(value.Str(id)).Text("Name"))
	}
	slices.Sort(names)
	return names
}
