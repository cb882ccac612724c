package rabbitmq

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
	"pinch/render/json"
)

// peers returns the functions that tie the broker to others.
func peers() []*minion.Function {
	return []*minion.Function{
		change("join_cluster", "Gives up the broker's data for that of a cluster", "Join", func(a *joinArgs) program.Step { return a.Join(a.Peer) }),
		call.Declare("rabbitmq.list_upstreams", "Gives the definition of each upstream, as JSON.", func(c *minion.Context, a *rabbitmq.Broker) (value.Value, error) {
			all, err := a.Upstreams(c.Host)
			for _, name := range all.Keys() {
				text, fault := json.Dump(all.Lookup(name), json.Options{})
				all, err = all.Put(name, value.String(text)), cmp.Or(err, fault)
			}
			return all, err
		}),
		call.Declare("rabbitmq.upstream_exists", "Tells whether an upstream exists.", func(c *minion.Context, a *nameArgs) (value.Value, error) {
			all, err := a.Upstreams(c.Host)
			return value.Bool(all.Has(a.Name)), err
		}),
		minion.DeclareAction("rabbitmq.set_upstream", "Sets an upstream of a federation.", func(c *minion.Context, a *upstreamArgs) system.Action {
			c.Secrets.AddLogins(a.URI)
			return a.SetUpstream(a.Upstream)
		}),
		minion.DeclareAction("rabbitmq.delete_upstream", "Removes an upstream.", func(_ *minion.Context, a *nameArgs) system.Action {
			return a.DeleteUpstream(a.Name)
		}),
	}
}

type (
	joinArgs struct {
		rabbitmq.Peer
		rabbitmq.Broker
	}
	upstreamArgs struct {
		rabbitmq.Upstream
		rabbitmq.Broker
	}
)
