package rabbitmq

import (
	"cmp"
	"slices"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Peer holds the arguments that name a node of a cluster, and say how to join it.
type Peer struct {
	Host string `arg:"host" doc:"The node's host."`
	User string `arg:"user='rabbit'" doc:"The part of its name before the @."`
	RAM  bool   `arg:"ram_node=None" doc:"Keep this node's tables only in memory."`
}

func (p Peer) String() string { return p.User + "@" + p.Host }

// HasJoined reports whether a node is in the broker's cluster.
func (b Broker) HasJoined(h *system.Host, p Peer) (bool, error) {
	status, err := b.ask(h, "cluster_status")
	nodes, _ := status.(*value.Dict)
	return slices.Contains(append(value.Strings(nodes.Get("disk_nodes")), value.Strings(nodes.Get("ram_nodes"))...), p.String()), err
}

// Join gives up the broker's own data for that of a cluster. The broker runs afterwards, also if that fails.
func (b Broker) Join(p Peer) program.Step {
	return func(w system.Writer) (result process.Result, err error) {
		if err := b.Do([]string{"stop_app"}).Action(w); err != nil {
			return result, err
		}
		result, err = b.Do(program.Options{"join_cluster"}.Switch("--ram", p.RAM), p.String())(w)
		return result, cmp.Or(err, b.Do([]string{"start_app"}).Action(w))
	}
}
