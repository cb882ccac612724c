package rabbitmq

import (
	"cmp"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render/json"
)

const federation = "federation-upstream"

// Upstream holds the arguments that describe a broker from which this one takes messages.
type Upstream struct {
	Name     string      `arg:"name" doc:"Its name."`
	URI      value.Value `arg:"uri" doc:"Its AMQP address, or a list of them."`
	Prefetch value.Value `arg:"prefetch_count=None" doc:"How many messages may be on their way."`
	Delay    value.Value `arg:"reconnect_delay=None" doc:"Seconds before a lost link is tried again."`
	Ack      value.Value `arg:"ack_mode=None" doc:"on-confirm, on-publish or no-ack."`
	Trust    value.Value `arg:"trust_user_id=None" doc:"Keep the user-id of its messages."`
	Exchange value.Value `arg:"exchange=None" doc:"The exchange's name there."`
	Hops     value.Value `arg:"max_hops=None" doc:"How many links a message may cross."`
	Expires  value.Value `arg:"expires=None" doc:"Milliseconds that its queue outlives a lost link."`
	TTL      value.Value `arg:"message_ttl=None" doc:"Milliseconds that a message waits in that queue."`
	Policy   value.Value `arg:"ha_policy=None" doc:"The x-ha-policy of that queue."`
	Queue    value.Value `arg:"queue=None" doc:"The queue's name there."`
}

// Definition gives the settings that are set, by the broker's names.
func (u Upstream) Definition() *value.Dict {
	all := value.NewDict().Set("uri", u.URI).Set("prefetch-count", u.Prefetch).Set("reconnect-delay", u.Delay).Set("ack-mode", u.Ack).
		Set("trust-user-id", u.Trust).Set("exchange", u.Exchange).Set("max-hops", u.Hops).Set("expires", u.Expires).
		Set("message-ttl", u.TTL).Set("ha-policy", u.Policy).Set("queue", u.Queue)
	for _, key := range all.Keys() {
		if !value.Truth(all.Lookup(key)) {
			all.Remove(key)
		}
	}
	return all
}

// Upstreams gives the definition of each one of the virtual host "/".
func (b Broker) Upstreams(h *system.Host) (*value.Dict, error) {
	rows, err := b.ask(h, "list_parameters")
	all := value.NewDict()
	for _, item := range value.Items(rows) {
		if row, _ := item.(*value.Dict); row.Text("component") == federation {
			definition, fault := json.Load(&diag.Source{Name: "rabbitmqctl", Text: row.Text("value")})
			all, err = all.Set(row.Text("name"), definition), cmp.Or(err, fault)
		}
	}
	return all, err
}

// SetUpstream creates or replaces one. Its address has a password, so it goes by standard input, as an import.
func (b Broker) SetUpstream(u Upstream) system.Action {
	return func(w system.Writer) error {
		text, err := json.Dump(value.NewDict().Set("parameters", value.NewList(value.NewDict().Set("vhost", value.String("/")).
			Set("component", value.String(federation)).Set("name", value.String(u.Name)).Set("value", u.Definition()))), json.Options{})
		if err != nil {
			return err
		}
		return b.tool(Client()).Fed(text).Action("import_definitions")(w)
	}
}

// DeleteUpstream removes one.
func (b Broker) DeleteUpstream(name string) system.Action {
	return b.Do([]string{"clear_parameter"}, federation, name).Action
}
