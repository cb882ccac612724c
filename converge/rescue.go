package converge

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// isBatched is true of a rollout, whose failhard stops the batch and the
// orchestration, but not the states that restore the hosts.
func (c *chunk) isBatched() bool { return c.Module == "salt" && value.Truth(c.Args.Get("batch")) }

func (e edge) isOnfail() bool { return strings.HasPrefix(e.kind, "onfail") }

// rescuers returns the steps that have an onfail, those that they require, and those that follow from them.
func rescuers(steps []*node) map[*node]bool {
	found := map[*node]bool{}
	for _, n := range steps {
		found[n] = slices.ContainsFunc(n.needs, func(e edge) bool { return e.isOnfail() || found[e.other] })
	}
	helpers := map[*node]bool{}
	for _, n := range slices.Backward(steps) {
		if helpers[n] || slices.ContainsFunc(n.needs, edge.isOnfail) {
			found[n] = true
			for _, e := range n.needs {
				helpers[e.other] = helpers[e.other] || !e.isOnfail()
			}
		}
	}
	return found
}

func (r *runner) isHalted(n *node) bool { return r.rescuers != nil && !r.rescuers[n] }
