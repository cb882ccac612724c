package converge

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/value"
)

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
	if r.aggregating == nil {
		for _, n := range r.steps {
			if r.aggregates(n.chunk) {
				r.aggregating = append(r.aggregating, n.chunk)
			}
		}
	}
	whole := *first
	whole.Args = first.Args.Clone()
	for _, later := range r.aggregating {
		if later.function == first.function && !later.absorbed && later.node.outcome == nil && isSureToRun(later.node) {
			later.absorbed = first.function.Absorb(whole.Args, withoutEngineArguments(first), withoutEngineArguments(later))
		}
	}
	return &whole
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
