package rabbitmq

import (
	"pinch/internal/state"
	"pinch/internal/system/rabbitmq"
	"pinch/internal/value"
)

// Cluster returns the rabbitmq_cluster states.
func Cluster() []*state.Function {
	joined := state.Declare("rabbitmq_cluster.joined", "Joins the cluster of a node, and so gives up the broker's own data.", joined)
	return []*state.Function{joined, joined.Alias("rabbitmq_cluster.join")}
}

// Upstream returns the rabbitmq_upstream states.
func Upstream() []*state.Function {
	return []*state.Function{
		state.Declare("rabbitmq_upstream.present", "Sets an upstream of a federation.", upstreamPresent),
		state.Declare("rabbitmq_upstream.absent", "Removes an upstream.", upstreamAbsent),
	}
}

type (
	joinArgs struct {
		Name string `arg:"name" doc:"A label."`
		rabbitmq.Peer
		rabbitmq.Broker
	}
	upstreamArgs struct {
		rabbitmq.Upstream
		rabbitmq.Broker
	}
)

func joined(c *state.Context, a *joinArgs) (state.Result, error) {
	if has, err := a.HasJoined(c.Host, a.Peer); err != nil || has {
		return state.Done("Already in cluster"), err
	}
	changes := texts("", a.String())
	return c.Act(a.Join(a.Peer).Action, state.Done("Node is set to join cluster %s", a.Peer).With(changes), state.Done("Joined the cluster of %s", a.Peer).With(changes))
}

func upstreamPresent(c *state.Context, a *upstreamArgs) (state.Result, error) {
	all, err := a.Upstreams(c.Host)
	have, want := all.Dict(a.Name).Clone(), a.Definition()
	if err != nil || value.Equal(have, want) {
		return state.Done("Upstream \"%s\" already present as specified.", a.Name), err
	}
	c.Secrets.AddLogins(have.Get("uri"))
	c.Secrets.AddLogins(a.URI)
	verb, changes := "created", state.OldNew(value.None, want)
	if all.Has(a.Name) {
		for _, key := range have.Keys() {
			if value.Equal(have.Lookup(key), value.OrNone(want.Lookup(key))) {
				have.Remove(key)
				want.Remove(key)
			}
		}
		verb, changes = "updated", value.NewDict()
		if have.Len() > 0 {
			changes.Set("old", have)
		}
		if want.Len() > 0 {
			changes.Set("new", want)
		}
	}
	return c.Act(a.SetUpstream(a.Upstream), state.Done("Upstream \"%s\" would have been %s.", a.Name, verb), state.Done("Upstream \"%s\" %s.", a.Name, verb).With(changes))
}

func upstreamAbsent(c *state.Context, a *nameArgs) (state.Result, error) {
	if all, err := a.Upstreams(c.Host); err != nil || !all.Has(a.Name) {
		return state.Done("The upstream \"%s\" is already absent.", a.Name), err
	}
	return c.Act(a.DeleteUpstream(a.Name), state.Done("Upstream \"%s\" would have been deleted.", a.Name),
		state.Done("Upstream \"%s\" has been deleted.", a.Name).With(state.OldNew(value.String(a.Name), value.None)))
}
