// Package event holds the states that send events to "pinch watch".
package event

import (
	"pinch/internal/event"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Functions returns the event states.
func Functions() []*state.Function {
	wait := state.DeclareWatched("event.wait", "Sends an event when a watched state changes.",
		func(*state.Context, *sendArgs) (state.Result, error) { return state.Result{}, nil }, send)
	sending := state.DeclareWatched("event.send", "Sends an event.", send, send)
	return []*state.Function{sending, sending.Alias("event.fire_master"), wait, wait.Alias("event.watch")}
}

type sendArgs struct {
	Tag         string `arg:"name" doc:"The event's tag."`
	ShowChanged bool   `arg:"show_changed=True" doc:"Report the event as a change."`
	event.Payload
}

func send(c *state.Context, a *sendArgs) (state.Result, error) {
	data, err := a.Build(c.Context)
	if err != nil {
		return state.Result{}, err
	}
	changes := value.NewDict()
	if a.ShowChanged {
		if changes.Set("tag", value.String(a.Tag)).Set("data", value.None); a.Data != nil {
			changes.Set("data", a.Data)
		}
	}
	return c.Change(state.Change{
		Comment: "Event would have been fired", Changes: changes, Expect: state.NothingNew,
		Apply: func(system.Writer) (state.Result, error) {
			return state.Done("Event fired").With(changes), event.Report(c.Context, a.Tag, data)
		},
	})
}
