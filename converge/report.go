package converge

import (
	"slices"
	"time"

	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/value"
)

// outcome is what became of one state.
type outcome struct {
	state.Result
	chunk *chunk
	// heldBack states were stopped by their requisites, and guarded ones by
	// onlyif, unless or creates.
	heldBack, guarded bool
	number            int
	numbered          bool
	started           time.Time
	duration          time.Duration
	// done is closed when a parallel state finishes, and nil for the others.
	done chan struct{}
}

func (o *outcome) isRunning() bool {
	select {
	case <-o.done:
		return false
	default:
		return o.done != nil
	}
}

// Report is the outcome of each state of a run.
type Report []*outcome

// Failed reports whether a state failed, and no state with "onfail_stop: False"
// made up for it.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r, func(o *outcome) bool { return o.Status == state.Failed && !o.handled() })
}

func (o *outcome) handled() bool {
	if o.chunk.node == nil {
		return false
	}
	handled := false
	for _, e := range o.chunk.node.neededBy {
		if e.kind == "onfail" && e.other.chunk.Args.Get("onfail_stop") == value.Value(value.False) {
			if handler := e.other.outcome; handler == nil || handler.Status != state.Succeeded {
				return false
			}
			handled = true
		}
	}
	return handled
}

// Value returns the results as Salt does.
func (r Report) Value() *value.Dict {
	results := value.NewDictSized(len(r))
	for _, o := range r {
		shown := o.chunk.Chunk
		if o.chunk.isSecret() && shown.Name != shown.ID && o.chunk.nameOrder == 0 {
			shown.Name = hidden
		}
		results.Set(shown.Key(), o.value())
	}
	return results
}

const hidden = "**********"

func (c *chunk) isSecret() bool { return value.Truth(c.Args.Get("no_log")) }

func (c *chunk) shownName() string {
	if c.isSecret() {
		return hidden
	}
	return c.Name
}

func (o *outcome) value() *value.Dict {
	changes, comment := o.Changes, o.Comment
	if changes == nil {
		changes = value.NewDict()
	}
	if o.chunk.isSecret() {
		comment = hidden
		changes, _ = nested.MapLeaves(changes, func(value.Value) value.Value { return value.String(hidden) }).(*value.Dict)
	}
	var sls value.Value = value.None
	if o.chunk.SLS != "" {
		sls = value.String(o.chunk.SLS)
	}
	result := value.NewDictSized(10).
		Set("name", value.String(o.chunk.shownName())).
		Set("changes", changes).
		Set("result", o.Status.Value()).
		Set("comment", value.String(comment)).
		Update(o.Extra).
		Set("__sls__", sls).
		Set("__run_num__", value.Int(o.number)).
		Set("start_time", value.String(o.started.Format("15:04:05.000000"))).
		Set("duration", value.Float(float64(o.duration.Microseconds())/1000)).
		Set("__id__", value.String(o.chunk.ID))
	if len(o.Warnings) > 0 {
		result.Set("warnings", value.StringList(o.Warnings...))
	}
	if o.guarded {
		result.Set("skip_watch", value.True)
	}
	if o.heldBack {
		result.Set("__state_ran__", value.False)
	}
	if o.done != nil {
		result.Set("__parallel__", value.True)
	}
	return result
}

func (o *outcome) log(log *diag.Log) {
	comment := o.Comment
	if o.chunk.isSecret() {
		comment = hidden
	}
	if o.Status == state.Failed && !o.heldBack {
		log.Errorf("%s: %s", o.chunk.ID, comment)
	} else if log.Enabled(diag.LevelInfo) {
		log.Infof("Completed state [%s] in %v: %s", o.chunk.shownName(), o.duration.Round(time.Microsecond), comment)
	}
}
