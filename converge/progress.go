package converge

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"pinch/internal/event"
	"pinch/internal/state"
	"pinch/internal/value"
)

// slowState is how long a state may run before its progress line says that it has started.
const slowState = time.Second

// announceIfSlow returns the function that cancels the announcement.
func (r *runner) announceIfSlow(c *chunk) (cancel func() bool) {
	if r.c.Progress == nil {
		return func() bool { return false }
	}
	return time.AfterFunc(slowState, func() { r.progress(r.finished.Load()+1, "running", c, "") }).Stop
}

func (r *runner) announceEnd(o *outcome) {
	if r.c.Progress != nil {
		r.progress(r.finished.Add(1), o.verdict(), o.chunk, fmt.Sprintf(" (%v)", o.duration.Round(100*time.Microsecond)))
	}
}

func (r *runner) progress(number int64, verdict string, c *chunk, suffix string) {
	// Listeners run after the states that the plan counts.
	total := strconv.FormatInt(max(number, int64(len(r.public))), 10)
	name := c.ID
	if c.nameOrder > 0 {
		name += ": " + c.shownName()
	}
	r.c.Progress(fmt.Sprintf("[%*d/%s] %-9s %s %s%s", len(total), number, total, verdict, c.FullFunction(), name, suffix))
}

func (o *outcome) verdict() string {
	switch {
	case o.Status == state.Failed:
		return "failed"
	case o.Status == state.Pending:
		return "pending"
	case o.Changed():
		return "changed"
	case o.heldBack || o.guarded:
		return "skipped"
	}
	return "unchanged"
}

// fireEvent tells "pinch watch" the result of a state that has "fire_event".
func (r *runner) fireEvent(o *outcome) {
	name := o.chunk.Args.Get("fire_event")
	if !value.Truth(name) || r.isDry() {
		return
	}
	if name == value.Value(value.True) {
		name = value.String(o.chunk.shownName())
	}
	_, result, _ := Report{o}.Value(r.c.Secrets).Only()
	if err := event.Report(r.c, "salt/state_result/"+r.c.Config.ID()+"/"+value.Str(name), result.(*value.Dict)); err != nil && !errors.Is(err, event.ErrNobody) {
		r.log.Warnf("%s: the event is not sent: %v", o.chunk.ID, err)
	}
}
