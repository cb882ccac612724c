package converge

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// runner carries out a plan.
type runner struct {
	*Plan
	// rescuers, once set, are the only steps that may still run.
	rescuers map[*node]bool
	public   []*state.Chunk
	// report is in the order in which the states started.
	report            Report
	numbers, finished atomic.Int64
	aggregation       aggregation
	lookout           lookout
	// disabled has globs of the state functions that may not run.
	disabled []string

	background sync.WaitGroup
	slots      chan struct{} // nil if any number of states may run at once
	warnings   sync.Mutex
}

// Run applies the plan. It is a dry run if it was compiled in a DryRun context.
// A plan runs once.
func (p *Plan) Run() Report {
	r := p.newRunner()
	r.runAll(p.steps)
	r.runListeners()
	return r.report
}

// RunID applies the states with one ID, after what they need.
func (p *Plan) RunID(id string) Report {
	var steps []*node
	added := map[*node]bool{}
	var add func(n *node)
	add = func(n *node) {
		if !added[n] {
			added[n] = true
			for _, e := range n.needs {
				add(e.other)
			}
			steps = append(steps, n)
		}
	}
	for _, n := range p.steps {
		if n.chunk.ID == id && !n.isProbe() {
			add(n)
		}
	}
	r := p.newRunner()
	r.runAll(steps)
	return r.report
}

// IDs returns the ID of each state.
func (p *Plan) IDs() []string {
	ids := make([]string, len(p.chunks))
	for i, c := range p.chunks {
		ids[i] = c.ID
	}
	return ids
}

func (p *Plan) newRunner() *runner {
	r := &runner{Plan: p, report: make(Report, 0, len(p.steps)), disabled: value.Strings(p.c.Grains.Get(DisabledGrain))}
	for _, n := range p.steps {
		if !n.isProbe() {
			r.public = append(r.public, &n.chunk.Chunk)
			noteSecrets(p.c, n.chunk)
		}
	}
	if limit, _ := value.AsInt(p.c.Opts.Get("state_max_parallel")); limit > 0 {
		r.slots = make(chan struct{}, limit)
	}
	return r
}

func (r *runner) isDry() bool { return r.c.Host.Forecast != nil }

func (r *runner) runAll(steps []*node) {
	defer r.background.Wait()
	defer parseSourcesAhead(r.c, steps)()
	for i, n := range steps {
		if r.lookAhead(steps, i); n.outcome != nil {
			continue // Its probe settled it.
		}
		if value.Truth(n.chunk.Args.Get("parallel")) && !n.isProbe() {
			r.startInBackground(n)
			continue
		}
		awaitNeeds(n)
		n.outcome = &outcome{chunk: n.chunk}
		if n.isProbe() {
			r.probe(n)
		} else {
			r.report = append(r.report, n.outcome)
			r.step(r.c, n)
			r.reload(n.chunk)
		}
		if r.failsHard(n.chunk.node.outcome) && !r.isHalted(n) {
			if !n.chunk.isBatched() {
				return
			}
			r.background.Wait() // They read what is set next.
			r.rescuers = rescuers(steps)
		}
	}
}

func awaitNeeds(n *node) {
	for _, e := range n.needs {
		if done := e.other.outcome.done; done != nil {
			<-done
		}
	}
}

// startInBackground gives the state its own pillar and grains, since its
// templates may change them.
func (r *runner) startInBackground(n *node) {
	n.outcome = &outcome{chunk: n.chunk, done: make(chan struct{})}
	r.report = append(r.report, n.outcome)
	if !slices.ContainsFunc(n.needs, func(e edge) bool { return e.other.outcome.isRunning() }) {
		n.outcome.number, n.outcome.numbered = r.nextNumber(), true
	}
	c := r.c.Isolated()
	r.background.Go(func() {
		defer close(n.outcome.done)
		awaitNeeds(n)
		if r.slots != nil {
			r.slots <- struct{}{}
			defer func() { <-r.slots }()
		}
		r.step(c, n)
	})
}

func (r *runner) nextNumber() int { return int(r.numbers.Add(1) - 1) }

// step fills in the outcome of a state whose needs have finished.
func (r *runner) step(c *minion.Context, n *node) {
	o := n.outcome
	o.started = time.Now()
	defer r.finish(o)
	defer r.announceIfSlow(n.chunk)()
	if cause := context.Cause(c.Host.Context); cause != nil {
		o.Result, o.heldBack = state.Fail("State was not run because the run was %v", cause), true
		return
	}
	switch v := judge(n.needs); {
	case r.isHalted(n):
		o.Result, o.heldBack = state.Fail("State was not run because a batch with failhard failed"), true
	case v == blocked && n.chunk.probe != nil:
		// Salt reports the dry run of a state whose prereq failed.
		o.Result = n.chunk.probe.outcome.With(nil)
	case v != run && v != runAndReact:
		o.Result, o.heldBack = heldBack(v, n.needs), true
	case n.trial != nil:
		o.Result, o.guarded, o.started = n.trial.Result, n.trial.guarded, o.started.Add(-n.trial.took)
	default:
		call := invocation{runner: r, c: c, chunk: r.withAbsorbed(n.chunk)}
		o.Result, o.guarded = call.withRetries()
		if v == runAndReact && (!o.Changed() || o.ForceWatch) && !o.guarded && n.chunk.canReact() {
			r.nextNumber() // Salt numbers the first call too.
			call.reacting, call.triggers = true, triggers(n.needs)
			o.Result, o.guarded = call.withRetries()
		}
	}
}

func (c *chunk) canReact() bool { return c.function != nil && c.function.Watch != nil }

func (r *runner) finish(o *outcome) {
	o.duration, o.finished = time.Since(o.started), true
	if !o.numbered {
		o.number = r.nextNumber()
	}
	o.log(r.log)
	r.announceEnd(o)
	r.fireEvent(o)
}

// probe tries the target of a prereq. If the target's own requisites hold it
// back, that is its result, there and then.
func (r *runner) probe(n *node) {
	if v := judge(n.needs); v != run && v != runAndReact {
		n.outcome.Result, n.outcome.heldBack, n.outcome.started = heldBack(v, n.needs), true, time.Now()
		n.chunk.node.outcome = n.outcome
		r.report = append(r.report, n.outcome)
		r.finish(n.outcome)
		return
	}
	call := invocation{runner: r, c: DryRun(r.c), chunk: n.chunk}
	n.outcome.Result, _ = call.once()
}

// DryRun returns a context in which states predict their changes.
func DryRun(c *minion.Context) *minion.Context {
	if c.Host.Forecast != nil {
		return c
	}
	dry := *c
	dry.Host, dry.Opts = new(*c.Host), c.Opts.Clone().Set("test", value.True)
	dry.Host.Forecast = system.NewForecast()
	return &dry
}

func (r *runner) failsHard(o *outcome) bool {
	if o == nil || o.Status != state.Failed || r.isDry() || r.c.Host.Context.Err() != nil {
		return false
	}
	if own := o.chunk.Args.Get("failhard"); own != nil {
		return value.Truth(own)
	}
	return value.Truth(r.c.Opts.Get("failhard"))
}

// mayInstallPython picks the states after whose changes Salt loads its modules again.
func (c *chunk) mayInstallPython() bool {
	return value.Truth(c.Args.Get("reload_modules")) || c.Module == "pkg" || c.Module == "pip" ||
		c.Module == "file" && (c.Function == "recurse" || strings.HasSuffix(c.Name, ".py"))
}

func (r *runner) reload(c *chunk) {
	if o := c.node.outcome; !o.heldBack {
		if value.Truth(c.Args.Get("reload_grains")) {
			o.Add(state.Result{}, r.c.ReloadGrains())
		}
		if value.Truth(c.Args.Get("reload_pillar")) {
			r.c.ReloadPillar()
		}
		if !r.isDry() && (value.Truth(c.Args.Get("force_reload_modules")) || o.Changed() && c.mayInstallPython()) {
			r.c.Extensions.Reload()
		}
	}
}
