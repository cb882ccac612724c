package converge

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
	"strings"

	"pinch/internal/value"
)

// lastOrder is how far past every numbered state "last" is.
const lastOrder = 1000000

// sort orders the steps as Salt 3008 does. Of the steps whose needs are
// placed, the one with the lowest rank goes next.
func (p *Plan) sort() {
	ranks := ranker{unnumbered: 1}
	for _, c := range p.chunks {
		if n, ok := value.AsInt(c.Args.Get("order")); ok && n >= ranks.unnumbered {
			ranks.unnumbered = n + 100
		}
	}
	nodes, ready := p.nodes(), &readySteps{}
	release := func(n *node) {
		n.rank = ranks.rank(n)
		heap.Push(ready, n)
	}
	for _, n := range nodes {
		if n.waiting = len(n.needs); n.waiting == 0 {
			release(n)
		}
	}
	p.steps = make([]*node, 0, len(nodes))
	for ready.Len() > 0 {
		next := heap.Pop(ready).(*node)
		next.turn, p.steps = len(p.steps), append(p.steps, next)
		for _, e := range next.neededBy {
			if e.other.waiting--; e.other.waiting == 0 {
				release(e.other)
			}
		}
	}
	if stuck := slices.IndexFunc(nodes, func(n *node) bool { return n.waiting > 0 }); stuck >= 0 {
		p.add(p.cycle(nodes[stuck]))
	}
}

type ranker struct {
	// unnumbered is the order of a state that has none: after all that do.
	unnumbered int64
}

// written returns a chunk's order as a number.
func (r ranker) written(c *chunk) value.Value {
	order := c.Args.Get("order")
	switch {
	case c.order != nil:
		return c.order
	case value.IsNumber(order):
		return order
	case order == value.Value(value.String("first")):
		return value.Int(0)
	case order == value.Value(value.String("last")):
		return value.Int(r.unnumbered + lastOrder)
	}
	return value.Int(r.unnumbered)
}

// settle fixes a chunk's order: "names" keep theirs, and a negative one counts
// back from "last".
func (r ranker) settle(c *chunk) float64 {
	if c.order == nil {
		c.order = r.written(c)
		order, _ := value.AsFloat(c.order)
		if c.nameOrder > 0 {
			order += float64(c.nameOrder) / 10000
			c.order = value.Float(order)
		}
		if n, whole := value.AsInt(c.order); whole && n < 0 {
			c.order = value.Int(n + r.unnumbered + lastOrder)
		} else if order < 0 {
			c.order = value.Float(order + float64(r.unnumbered+lastOrder))
		}
	}
	order, _ := value.AsFloat(c.order)
	return order
}

// rank lets a step run as early as the states that wait for it directly. Going
// through those, Salt heeds one only if its requisite is as strong as all before.
func (r ranker) rank(n *node) [2]float64 {
	strengths := [...]string{
		"onfail", "onfail_any", "onfail_all", "require", "require_any",
		"onchanges", "onchanges_any", "watch", "watch_any", "prereq",
	}
	own := r.settle(n.chunk)
	earliest, strongest := math.Inf(1), 0
	for _, e := range n.neededBy {
		if strength := slices.Index(strengths[:], e.kind); strength >= strongest {
			order, _ := value.AsFloat(r.written(e.other.chunk))
			earliest, strongest = min(earliest, order), strength
		}
	}
	return [2]float64{min(own, earliest), own}
}

// readyStep repeats the rank, so that a large heap is compared without a visit to each node.
type readyStep struct {
	rank [2]float64
	*node
}

// readySteps is a heap of nodes.
type readySteps []readyStep

func (h *readySteps) Len() int      { return len(*h) }
func (h *readySteps) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *readySteps) Push(n any)    { *h = append(*h, readyStep{n.(*node).rank, n.(*node)}) }

func (h *readySteps) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last.node
}

func (h *readySteps) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	if order := slices.Compare(a.rank[:], b.rank[:]); order != 0 {
		return order < 0
	}
	label := func(c *chunk) string { return c.Module + c.Name + c.Function }
	return cmp.Or(strings.Compare(label(a.chunk), label(b.chunk)), strings.Compare(a.chunk.Key(), b.chunk.Key())) < 0
}
