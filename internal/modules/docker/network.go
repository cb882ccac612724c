package docker

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/value"
)

// networking returns the functions for networks and volumes.
func networking() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.create_network", "Creates a network, and gives its ID.", func(c *minion.Context, a *docker.Network) (value.Value, error) {
			description, err := a.Description()
			if err != nil {
				return nil, err
			}
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return engine(c).Create(w, docker.Networks, description) })
		}),
		minion.DeclareAction("docker.remove_network", "Removes a network.", func(c *minion.Context, a *networkArgs) system.Action {
			return removal(c, docker.Networks, a.Network, false)
		}),
		part("connected", "Lists the running containers on a network.", docker.Networks, func(network *value.Dict) value.Value {
			return value.StringList(docker.Members(network)...)
		}),
		minion.DeclareAction("docker.connect_container_to_network", "Puts a container on a network.", func(c *minion.Context, a *connectArgs) system.Action {
			return engine(c).Connect(a.Network, a.Container, a.Description())
		}),
		minion.DeclareAction("docker.disconnect_container_from_network", "Takes a container off a network.", func(c *minion.Context, a *disconnectArgs) system.Action {
			return engine(c).Disconnect(a.Network, a.Container)
		}),
		call.Declare("docker.disconnect_all_containers_from_network", "Takes all containers off a network, and lists them.", disconnectAll),
		call.Declare("docker.create_volume", "Creates a volume, and describes it.", func(c *minion.Context, a *docker.Driven) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return engine(c).CreateVolume(w, *a) })
		}),
		minion.DeclareAction("docker.remove_volume", "Removes a volume, with its data.", func(c *minion.Context, a *nameArgs) system.Action {
			return removal(c, docker.Volumes, a.Name, false)
		}),
	}
}

type (
	networkArgs struct {
		Network string `arg:"network_id" doc:"The network."`
	}
	connectArgs struct {
		Container string `arg:"container" doc:"The container."`
		Network   string `arg:"net_id" doc:"The network."`
		docker.Endpoint
	}
	disconnectArgs struct {
		Container string `arg:"container" doc:"The container."`
		networkArgs
	}
)

func disconnectAll(c *minion.Context, a *networkArgs) (value.Value, error) {
	network, err := find(c, docker.Networks, a.Network)
	if err != nil {
		return nil, err
	}
	members := docker.Members(network)
	return c.Answer(engine(c).Disconnect(a.Network, members...), value.StringList(members...))
}
