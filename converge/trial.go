package converge

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/diag"
	"pinch/internal/state"
	"pinch/internal/value"
)

// States that only look, and find all in order, give the same results in any
// order. So after a streak of those, the next ones are tried on all cores at
// once. A trial stops short of any change, and it counts only if all the
// trials before it did.
const shortestStreak, longestTrial = 16, 512

// trial is the result of a state that had nothing to do.
type trial struct {
	state.Result
	took time.Duration
}

// lookAhead is called before each step, with those that have run and those to come.
func (r *runner) lookAhead(past, next []*node) {
	if len(past) == 0 {
		return
	}
	if last := past[len(past)-1]; last.trial == nil && (!last.isPassive() || !isUneventful(last.outcome.Result)) {
		r.streak = 0
		return
	}
	if r.streak++; r.streak >= shortestStreak && next[0].trial == nil && !r.log.Enabled(diag.LevelInfo) {
		r.try(next[:min(len(next), r.streak, longestTrial)])
	}
}

func (r *runner) try(steps []*node) {
	trials := make([]trial, len(steps))
	good := onAllCores(len(steps), func(i int) bool {
		if !steps[i].isPassive() {
			return false
		}
		started := time.Now()
		result, _ := invocation{runner: r, c: r.c, chunk: steps[i].chunk, onTrial: true}.once()
		trials[i] = trial{result, time.Since(started)}
		return isUneventful(result)
	})
	for i := range good {
		steps[i].trial = &trials[i]
	}
}

func isUneventful(result state.Result) bool {
	return result.Status == state.Succeeded && !result.Changed()
}

// isPassive reports whether the step does nothing but look, up to its first change.
func (n *node) isPassive() bool {
	c := n.chunk
	if c.function == nil || c.function.Passive == nil || c.probe != nil {
		return false
	}
	for key, v := range c.Args.All() {
		switch name := value.Str(key); name {
		case "order", "require", "require_in", "watch_in", "onchanges_in", "listen_in":
		default:
			if !c.function.Passive(name, v) || slices.ContainsFunc(value.Items(v), hasSlot) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(n.needs, func(e edge) bool { return e.kind != "require" || e.other.chunk.Args.Has("parallel") })
}

// onAllCores does jobs 0 to count-1, and starts none after one has returned
// false. It returns how many, from the first on, returned true.
func onAllCores(count int, job func(i int) bool) int {
	const batch, mostCores = 16, 8
	var next atomic.Int64
	var mu sync.Mutex
	good := count
	work := func() {
		for first := int(next.Add(batch)) - batch; first < count; first = int(next.Add(batch)) - batch {
			for i := first; i < min(first+batch, count); i++ {
				if !job(i) {
					next.Store(int64(count))
					mu.Lock()
					good = min(good, i)
					mu.Unlock()
					return
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostCores, count/batch) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return good
}
