package converge

import (
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/value"
)

// verdict is what a step's requisites decide.
type verdict int

const (
	run verdict = iota
	runAndReact
	blocked
	skipPrereq
	skipOnfail
	skipOnchanges
)

// tally counts the outcomes of the states under one kind of requisite.
type tally struct {
	total, succeeded, failed, pending int
	// changedWell leaves out states that failed half way.
	changedWell int
	// ranWell and ranBadly leave out states that their own requisites held
	// back. A pending state counts as both.
	ranWell, ranBadly int
}

func count(needs []edge, kind string) (t tally) {
	for _, e := range needs {
		if e.kind != kind {
			continue
		}
		o := e.other.outcome
		t.total++
		switch o.Status {
		case state.Succeeded:
			t.succeeded++
		case state.Failed:
			t.failed++
		case state.Pending:
			t.pending++
		}
		if o.Status != state.Failed && o.triggersOthers() {
			t.changedWell++
		}
		if o.Status != state.Failed && !o.heldBack {
			t.ranWell++
		}
		if o.Status != state.Succeeded && !o.heldBack {
			t.ranBadly++
		}
	}
	return t
}

// triggersOthers reports whether there are changes, and the state did not mark
// them as too slight for its watchers.
func (o *outcome) triggersOthers() bool { return o.Changed() && !value.Truth(o.Extra.Get("skip_req")) }

// judge reads the outcomes of a step's needs, which have all finished.
func judge(needs []edge) verdict {
	if !slices.ContainsFunc(needs, func(e edge) bool { return e.kind != "require" || e.other.outcome.Status == state.Failed }) {
		return run
	}
	of := func(kind string) tally { return count(needs, kind) }
	require, requireAny, watch, watchAny := of("require"), of("require_any"), of("watch"), of("watch_any")
	prereq := of("prereq")
	noneWell := func(t tally) bool { return t.failed > 0 && t.ranWell == 0 }
	if require.failed+watch.failed+prereq.failed > 0 || noneWell(requireAny) || noneWell(watchAny) {
		return blocked
	}
	// A prereq whose targets are only partly pending overrides all that follows.
	if prereq.succeeded > 0 {
		if prereq.pending > 0 {
			return run
		}
		return skipPrereq
	}
	noneFailed := func(t tally) bool { return t.succeeded > 0 && t.ranBadly == 0 }
	lacksFailure := noneFailed(of("onfail")) || noneFailed(of("onfail_any")) || of("onfail_all").succeeded > 0
	onchanges, onchangesAny := of("onchanges"), of("onchanges_any")
	triggered := onchanges.changedWell+onchangesAny.changedWell > 0
	switch {
	case lacksFailure && !triggered:
		return skipOnfail
	case onchanges.total+onchangesAny.total > 0 && !triggered:
		return skipOnchanges
	case watch.changedWell+watchAny.changedWell > 0:
		return runAndReact
	case lacksFailure:
		return skipOnfail
	}
	return run
}

// heldBack returns the result of a step that its requisites keep from running.
func heldBack(v verdict, needs []edge) state.Result {
	switch v {
	case skipPrereq:
		return state.Done("No changes detected")
	case skipOnfail:
		return state.Done("State was not run because onfail req did not change")
	case skipOnchanges:
		return state.Done("State was not run because none of the onchanges reqs changed")
	}
	var failed []string
	for _, e := range needs {
		if e.other.outcome.Status == state.Failed {
			failed = append(failed, e.other.chunk.SLS+"."+e.other.chunk.ID)
		}
	}
	slices.Sort(failed)
	return state.Fail("One or more requisite failed: %s", strings.Join(slices.Compact(failed), ", "))
}

// triggers returns the watched states that changed.
func triggers(needs []edge) []*state.Chunk {
	var changed []*state.Chunk
	for _, e := range needs {
		if strings.HasPrefix(e.kind, "watch") && e.other.outcome.triggersOthers() {
			changed = append(changed, &e.other.chunk.Chunk)
		}
	}
	return changed
}
