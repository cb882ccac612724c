package converge

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/value"
)

// aggregation follows a run, so that no state need look through all the later ones.
type aggregation struct {
	counted bool
	// started counts the entries of the report that ready takes into account.
	started int
	ready   []*chunk
}

// aggregates reports whether a state may share its work with others of its function.
func (r *runner) aggregates(c *chunk) bool {
	if c.function == nil || c.function.Absorb == nil || c.Args.Has("parallel") || c.absorbed || c.probe != nil {
		return false
	}
	setting := c.Args.Get("aggregate")
	if setting == nil {
		setting = r.c.Opts.Get("state_aggregate")
	}
	_, isList := setting.(*value.List)
	if setting != value.Value(value.True) && (!isList || !slices.Contains(value.Strings(setting), c.Module)) {
		return false
	}
	return !slices.ContainsFunc([]string{"onlyif", "unless", "creates"}, c.Args.Has)
}

// withAbsorbed returns a state that also does the work of the later ones which
// are sure to run. Those still run in their turn, and find it done.
func (r *runner) withAbsorbed(first *chunk) *chunk {
	if !r.aggregates(first) {
		return first
	}
	whole := *first
	whole.Args = first.Args.Clone()
	for _, later := range r.candidates() {
		if later.function == first.function && isSureToRun(later.node) {
			later.absorbed = first.function.Absorb(whole.Args, withoutEngineArguments(first), withoutEngineArguments(later))
		}
	}
	return &whole
}

// candidates returns the states that may be merged and whose needs have all started, in the order of the run.
func (r *runner) candidates() []*chunk {
	a := &r.aggregation
	if !a.counted {
		a.counted = true
		for _, n := range r.steps {
			if n.waiting = len(n.needs); n.waiting == 0 && r.aggregates(n.chunk) {
				a.ready = append(a.ready, n.chunk)
			}
		}
	}
	for ; a.started < len(r.report); a.started++ {
		for _, e := range r.report[a.started].chunk.node.neededBy {
			if e.other.waiting--; e.other.waiting == 0 && r.aggregates(e.other.chunk) {
				a.ready = append(a.ready, e.other.chunk)
			}
		}
	}
	a.ready = slices.DeleteFunc(a.ready, func(c *chunk) bool { return c.absorbed || c.node.outcome != nil })
	slices.SortFunc(a.ready, byTurn)
	return a.ready
}

func isSureToRun(n *node) bool {
	return !slices.ContainsFunc(n.needs, func(e edge) bool {
		o := e.other.outcome
		return e.kind != "require" || o == nil || o.isRunning() || !o.finished || o.Status == state.Failed
	})
}

func withoutEngineArguments(c *chunk) *value.Dict {
	own := c.Args.Clone()
	for _, name := range engineArguments() {
		own.Delete(name)
	}
	return own
}
