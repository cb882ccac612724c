// Package event holds the functions that send events to "pinch watch".
package event

import (
	"pinch/internal/call"
	"pinch/internal/event"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("event.send", "Sends an event to `pinch watch`. A reaction finds what was sent under `data['data']`.", send),
		call.Declare("event.fire_master", "Is `event.send` with the data first.", func(c *minion.Context, a *fireArgs) (value.Value, error) {
			return told(c, event.Report(c, a.Tag, a.Data))
		}),
		call.Declare("event.fire", "Sends an event whose data is exactly this.", func(c *minion.Context, a *fireArgs) (value.Value, error) {
			return told(c, event.Send(c, a.Tag, a.Data))
		}),
	}
}

type fireArgs struct {
	Data *value.Dict `arg:"data" doc:"What the event says."`
	Tag  string      `arg:"tag" doc:"Its tag."`
}

type sendArgs struct {
	Tag string `arg:"tag" doc:"The event's tag."`
	event.Payload
}

func send(c *minion.Context, a *sendArgs) (value.Value, error) {
	data, err := a.Build(c)
	if err != nil {
		return nil, err
	}
	return told(c, event.Report(c, a.Tag, data))
}

func told(c *minion.Context, err error) (value.Value, error) {
	if err != nil {
		c.Log.Errorf("The event is not sent: %v", err)
		c.SetRetcode(1)
	}
	return value.Bool(err == nil), nil
}
