package converge

import (
	"fmt"
	"strconv"
	"time"

	"pinch/internal/state"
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
