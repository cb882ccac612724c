package converge

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/state"
	"pinch/internal/value"
)

// node is one step of a run: a state, or the dry run of one that a prereq asks for.
type node struct {
	chunk *chunk
	// needs must come first, and neededBy come after.
	needs, neededBy []edge

	waiting int        // needs that sort has yet to place, and later that have yet to start
	rank    [2]float64 // decides between steps that are both ready
	turn    int        // its place among the steps
	outcome *outcome   // nil until the step starts
	trial   *trial     // set if its result was found ahead of its turn
}

type edge struct {
	kind  string
	other *node
}

func (n *node) isProbe() bool { return n == n.chunk.probe }

func byTurn(a, b *chunk) int { return a.node.turn - b.node.turn }

// link turns requisites into edges.
func (p *Plan) link(disabled []string) {
	p.known = newIndex[*chunk](3 * len(p.chunks))
	for _, c := range p.chunks {
		c.node = &node{chunk: c}
		p.known.add(reference{c.Module, c.Name}, c)
		if c.ID != c.Name {
			p.known.add(reference{c.Module, c.ID}, c)
		}
		p.known.add(reference{"sls", c.SLS}, c)
		for _, sls := range c.block.includedFrom {
			p.known.add(reference{"sls", sls}, c)
		}
	}
	l := linker{p, map[link]bool{}, map[string]bool{}}
	for _, c := range p.chunks {
		l.demoteWatch(c)
		for _, kind := range requisiteKinds() {
			if entries := c.Args.Get(kind); entries != nil && !slices.Contains(disabled, kind) {
				l.linkAll(c, kind, value.Items(entries))
			}
		}
	}
}

type link struct {
	from, to *node
	kind     string
}

type linker struct {
	*Plan
	linked    map[link]bool
	watchable map[string]bool // by module
}

// demoteWatch makes "watch" a "require" where the module cannot react to it.
func (l linker) demoteWatch(c *chunk) {
	if !c.Args.Has("watch") && !c.Args.Has("watch_any") {
		return
	}
	if _, known := l.watchable[c.Module]; !known {
		l.watchable[c.Module] = slices.ContainsFunc(l.states.Names(c.Module), func(name string) bool {
			function, _ := l.states.Find(name)
			return function.Watch != nil
		})
	}
	for _, suffix := range []string{"", "_any"} {
		if !l.watchable[c.Module] && c.Args.Has("watch"+suffix) {
			joined := slices.Concat(value.Items(c.Args.Get("require"+suffix)), value.Items(c.Args.Delete("watch"+suffix)))
			c.Args.Set("require"+suffix, value.NewList(joined...))
		}
	}
}

func (l linker) linkAll(c *chunk, kind string, entries []value.Value) {
	for _, entry := range entries {
		ref, err := parseReference(entry)
		if err == nil && ref.name == "" {
			continue
		}
		found := l.known.find(ref)
		if err != nil {
			l.add(diag.Errorf(c.entryPos(entry), "%s in ID '%s': %w", kind, c.ID, err))
		} else if len(found) == 0 {
			l.add(dangling{diag.Errorf(c.entryPos(entry), "%s in ID '%s' names '%s', and there is no such state", kind, c.ID, ref).
				WithHint(l.known.hint(ref))})
		}
		for _, target := range found {
			if kind == "prereq" {
				l.linkPrereq(c, target)
				continue
			}
			if c.probe != nil {
				l.connect(target.node, c.probe, kind)
			}
			l.connect(target.node, c.node, kind)
		}
	}
}

// linkPrereq puts c between a dry run of target and its real run.
func (l linker) linkPrereq(c, target *chunk) {
	c.hasPrereq = true
	if target.probe == nil {
		target.probe = &node{chunk: target}
		for _, need := range target.node.needs {
			if need.kind != "prereq" {
				l.connect(need.other, target.probe, need.kind)
			}
		}
	}
	l.connect(target.probe, c.node, "prereq")
	l.connect(c.node, target.node, "require")
	if c.probe != nil {
		l.connect(target.probe, c.probe, "prereq")
	}
}

func (l linker) connect(first, then *node, kind string) {
	if l.isNew(link{first, then, kind}) {
		first.neededBy = append(first.neededBy, edge{kind, then})
		then.needs = append(then.needs, edge{kind, first})
		if !then.isProbe() {
			then.chunk.Needs = append(then.chunk.Needs, state.Need{Kind: kind, Chunk: &first.chunk.Chunk})
		}
	}
}

// isNew scans the first few edges at each end, and remembers only those that it would miss.
func (l linker) isNew(key link) bool {
	const scanned = 16
	needs, neededBy := key.to.needs, key.from.neededBy
	if slices.Contains(needs[:min(len(needs), scanned)], edge{key.kind, key.from}) ||
		slices.Contains(neededBy[:min(len(neededBy), scanned)], edge{key.kind, key.to}) || l.linked[key] {
		return false
	}
	if min(len(needs), len(neededBy)) >= scanned {
		l.linked[key] = true
	}
	return true
}

// cycle reports one cycle among the steps that sort could not place.
func (p *Plan) cycle(stuck *node) error {
	var path []edge
	visited := map[*node]int{}
	for at := (edge{other: stuck}); ; {
		path = append(path, at)
		if start, again := visited[at.other]; again {
			path = path[start:]
			break
		}
		visited[at.other] = len(path) - 1
		needs := at.other.needs
		at = needs[slices.IndexFunc(needs, func(e edge) bool { return e.other.waiting > 0 })]
	}
	label := func(e edge) string { return e.other.chunk.Module + ": " + e.other.chunk.ID }
	text := label(path[0])
	for _, e := range path[1:] {
		text += fmt.Sprintf(" -(%s)-> %s", e.kind, label(e))
	}
	first := path[0].other.chunk
	err := diag.Errorf(first.argumentPos(path[1].kind), "Recursive requisites were found: %s", text)
	for i := 1; i+1 < len(path); i++ {
		err = err.WithNote("through", path[i].other.chunk.argumentPos(path[i+1].kind))
	}
	return err
}

// DOT returns the requisites as a graph for Graphviz.
func (p *Plan) DOT() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	name := func(n *node) string {
		if n.isProbe() {
			return quote(n.chunk.Key() + "_|-__prereq_test__")
		}
		return quote(n.chunk.Key())
	}
	lines := []string{"digraph G {"}
	for _, n := range p.nodes() {
		label := n.chunk.FullFunction() + "\n" + n.chunk.ID
		if n.chunk.Name != n.chunk.ID {
			label += "\n(" + n.chunk.Name + ")"
		}
		lines = append(lines, fmt.Sprintf(`  "%s" [label="%s"];`, name(n), quote(label)))
	}
	for _, n := range p.nodes() {
		for _, e := range n.neededBy {
			lines = append(lines, fmt.Sprintf(`  "%s" -> "%s" [label="%s"];`, name(n), name(e.other), e.kind))
		}
	}
	return strings.Join(append(lines, "}"), "\n")
}

func (p *Plan) nodes() []*node {
	nodes := make([]*node, 0, len(p.chunks))
	for _, c := range p.chunks {
		nodes = append(nodes, c.node)
	}
	for _, c := range p.chunks {
		if c.probe != nil {
			nodes = append(nodes, c.probe)
		}
	}
	return nodes
}
