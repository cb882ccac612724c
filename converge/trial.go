package converge

import (
	"slices"
	"time"

	"pinch/internal/cores"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/value"
)

// States that only look, and find all in order, give the same results in any
// order. So after a streak of those, the next ones are tried on all cores at
// once. A trial stops short of any effect, and it counts only if all the
// trials before it did.
const shortestStreak, fewestTried, mostTried = 3, 32, 1024

// trial is the result of a state that had nothing to do.
type trial struct {
	state.Result
	guarded bool
	took    time.Duration
}

// lookout decides when trials are worth their cost.
type lookout struct {
	// streak counts the steps in a row that had nothing to do. Each attempt
	// that covers few steps doubles the streak that the next one needs.
	streak, setbacks int
	// covered is how many of the steps have been tried.
	covered int
	// trials serves each attempt, since the steps of the last one are done by then.
	trials []trial
}

// lookAhead is called before step i.
func (r *runner) lookAhead(steps []*node, i int) {
	l := &r.lookout
	if i == 0 || i < l.covered {
		return
	}
	if last := steps[i-1].outcome; last.done != nil || !isUneventful(last.Result) {
		l.streak = 0
		return
	}
	if l.streak++; l.streak < shortestStreak<<l.setbacks || len(steps)-i < fewestTried || !r.isPassive(steps[i]) {
		return
	}
	tried := r.try(steps[i:min(len(steps), i+mostTried)])
	if l.covered = i + tried; tried < fewestTried {
		l.streak, l.setbacks = 0, l.setbacks+1
	}
}

// try returns how many of the steps, from the first on, will have nothing to do.
func (r *runner) try(steps []*node) int {
	if r.log.Enabled(diag.LevelInfo) || !r.c.CanTry() { // The log tells of each state in its turn.
		return 0
	}
	const batch = 8
	if len(r.lookout.trials) < len(steps) {
		r.lookout.trials = make([]trial, len(steps))
	}
	c, trials := r.c.ForTrials(), r.lookout.trials
	good := cores.While(len(steps), batch, func(i int) bool {
		return isDormant(steps[i]) || r.isPassive(steps[i]) && r.tryOne(c, steps[i].chunk, &trials[i])
	})
	for i, n := range steps[:good] {
		if !isDormant(n) {
			n.trial = &trials[i]
		}
	}
	return good
}

func (r *runner) tryOne(c *minion.Context, tried *chunk, t *trial) bool {
	started := time.Now()
	t.Result, t.guarded = invocation{runner: r, c: c, chunk: tried}.once()
	t.took = time.Since(started)
	return isUneventful(t.Result)
}

func isUneventful(result state.Result) bool {
	return result.Status == state.Succeeded && !result.Changed()
}

// isPassive reports whether a step does nothing but look, up to its first change.
func (r *runner) isPassive(n *node) bool {
	c := n.chunk
	if c.function == nil || c.function.Passive == nil || c.absorbed || r.aggregates(c) || !needsNothingNew(n) {
		return false
	}
	for key, v := range c.Args.All() {
		switch name := value.Str(key); name {
		case "order", "creates", "require", "watch", "listen", "require_in", "watch_in", "onchanges_in", "listen_in":
		default:
			if !c.function.Passive(name, v) {
				return false
			}
		}
	}
	return true
}

// isDormant reports whether onchanges will hold a step back, if those before it have nothing to do.
func isDormant(n *node) bool {
	return slices.ContainsFunc(n.needs, func(e edge) bool { return e.kind == "onchanges" }) && !n.chunk.Args.Has("parallel") && needsNothingNew(n)
}

// needsNothingNew reports whether a step has only plain requisites, none of which has failed or gives it work.
func needsNothingNew(n *node) bool {
	return n.chunk.probe == nil && !slices.ContainsFunc(n.needs, func(e edge) bool {
		switch o := e.other.outcome; {
		case e.other.chunk.Args.Has("parallel"), o != nil && o.Status == state.Failed:
			return true
		case e.kind == "watch", e.kind == "onchanges":
			return o != nil && o.Changed()
		}
		return e.kind != "require"
	})
}
