package converge

import (
	"slices"
	"time"

	"pinch/internal/state"
	"pinch/internal/value"
)

func inRunOrder(chunks []*chunk) []*chunk { return slices.SortedFunc(slices.Values(chunks), byTurn) }

// runListeners runs, once and at the very end, the reaction of each state that
// listens to one that changed.
func (r *runner) runListeners() {
	var listeners []*chunk
	var broken []reference
	notified := map[*chunk]bool{}
	find := func(entry value.Value) []*chunk {
		ref, _ := parseReference(entry) // A malformed entry matches nothing.
		found := r.known.find(ref)
		if len(found) == 0 && ref.kind == "id" {
			r.log.Warnf("listen names '%s', and there is no such state", ref.name)
		} else if len(found) == 0 {
			broken = append(broken, ref)
		}
		return found
	}
	notify := func(listener, speaker *chunk) {
		if o := speaker.node.outcome; o != nil && o.Changed() && !notified[listener] {
			notified[listener] = true
			listeners = append(listeners, listener)
		}
	}
	for _, n := range r.steps {
		c := n.chunk
		for _, entry := range value.Items(c.Args.Get("listen")) {
			for _, speaker := range find(entry) {
				// The whole declaration listens, with all of its names.
				for _, listener := range inRunOrder(r.known.find(reference{c.Module, c.ID})) {
					if listener.ID == c.ID {
						notify(listener, speaker)
					}
				}
			}
		}
		for _, entry := range requisiteEntries(c.Args.Get("listen_in")) {
			for _, listener := range inRunOrder(find(entry)) {
				notify(listener, c)
			}
		}
	}
	for _, c := range listeners {
		// In Salt, a state that was held back at its prereq's dry run stays in that dry run.
		if c.probe != nil && c.probe.outcome == c.node.outcome {
			continue
		}
		if r.failsHard(r.react(c)) {
			break
		}
	}
	r.reportBroken(broken)
}

func (r *runner) react(c *chunk) *outcome {
	listener := *c
	listener.ID, listener.Function = "listener_"+c.ID, "mod_watch"
	o := &outcome{chunk: &listener, started: time.Now()}
	if c.canReact() {
		o.Result, o.guarded = invocation{runner: r, c: r.c, chunk: c, reacting: true}.withRetries()
	} else {
		o.Result = state.Fail("%s cannot react to a change, so it cannot listen", c.FullFunction())
	}
	r.report = append(r.report, o)
	r.finish(o)
	return o
}

// reportBroken fails late, as Salt does, for each state that listen names in vain.
func (r *runner) reportBroken(broken []reference) {
	seen := map[reference]bool{}
	for _, ref := range broken {
		if seen[ref] {
			continue
		}
		seen[ref] = true
		c := &chunk{Chunk: state.Chunk{Module: "Listen_Error", Function: "Listen_Error", ID: "listen_" + ref.name, Name: "listen_" + ref.kind}}
		o := &outcome{chunk: c, started: time.Now(), Result: state.Fail("Referenced state %s does not exist", ref)}
		r.report = append(r.report, o)
		r.finish(o)
	}
}
