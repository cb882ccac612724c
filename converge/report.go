package converge

import (
	"slices"
	"strconv"
	"time"

	"pinch/internal/cores"
	"pinch/internal/diag"
	"pinch/internal/mask"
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
	heldBack, guarded  bool
	number             int
	numbered, finished bool
	started            time.Time
	duration           time.Duration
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

// Value returns the results as Salt does, with secrets hidden. secrets may be nil.
func (r Report) Value(secrets *mask.Secrets) *value.Dict {
	entries := make([][2]value.Value, len(r))
	const batch = 64
	cores.While(len(r), batch, func(i int) bool {
		shown := r[i].chunk.shown(secrets)
		entries[i] = [2]value.Value{value.String(shown.Key()), r[i].value(&shown, secrets)}
		return true
	})
	results := value.NewDictSized(len(r))
	for i, o := range r {
		key := entries[i][0]
		// Masking must not make one state's result replace another's.
		for n := 2; results.Contains(key) && value.Str(key) != o.chunk.Key(); n++ {
			other := o.chunk.shown(secrets)
			other.Name += " #" + strconv.Itoa(n)
			key = value.String(other.Key())
		}
		results.Put(key, entries[i][1])
	}
	return results
}

func (c *chunk) shown(secrets *mask.Secrets) state.Chunk {
	shown := c.Chunk
	shown.ID, shown.Name = secrets.Text(c.ID), secrets.Text(c.shownName())
	return shown
}

func (c *chunk) isSecret() bool { return value.Truth(c.Args.Get("no_log")) }

func (c *chunk) shownName() string {
	if c.isSecret() {
		return mask.Hidden
	}
	return c.Name
}

func (o *outcome) shownComment() string {
	if o.chunk.isSecret() {
		return mask.Hidden
	}
	return o.Comment
}

func (o *outcome) shownChanges(secrets *mask.Secrets) value.Value {
	switch {
	case !o.Changed():
		return value.NewDict()
	case o.chunk.isSecret():
		return nested.MapLeaves(o.Changes, func(value.Value) value.Value { return value.String(mask.Hidden) })
	case secrets != nil && o.Changes.Has("diff") && value.Truth(o.chunk.Args.Get("contents_pillar")):
		return o.Changes.Clone().Set("diff", value.String(mask.Diff(o.Changes.Text("diff"))))
	}
	return secrets.Dict(o.Changes)
}

func (o *outcome) value(shown *state.Chunk, secrets *mask.Secrets) *value.Dict {
	var sls value.Value = value.None
	if o.chunk.SLS != "" {
		sls = value.String(o.chunk.SLS)
	}
	result := value.NewDictSized(9).
		Set("name", value.String(shown.Name)).
		Set("changes", o.shownChanges(secrets)).
		Set("result", o.Status.Value()).
		Set("comment", value.String(secrets.Text(o.shownComment()))).
		Update(secrets.Dict(o.Extra)).
		Set("__sls__", sls).
		Set("__run_num__", value.Int(o.number)).
		Set("start_time", value.String(o.started.Format("15:04:05.000000"))).
		Set("duration", value.Float(float64(o.duration.Microseconds())/1000)).
		Set("__id__", value.String(shown.ID))
	if len(o.Warnings) > 0 {
		result.Update(secrets.Dict(value.NewDict().Set("warnings", value.StringList(o.Warnings...))))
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
	comment := o.shownComment()
	if o.Status == state.Failed && !o.heldBack {
		log.Errorf("%s: %s", o.chunk.ID, comment)
	} else if log.Enabled(diag.LevelInfo) {
		log.Infof("Completed state [%s] in %v: %s", o.chunk.shownName(), o.duration.Round(time.Microsecond), comment)
	}
}
