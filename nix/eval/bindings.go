package eval

import (
	"cmp"
	"slices"

	"pinch/nix/syntax"
)

// byName returns the names of bindings sorted by symbol, and the bindings in the same order.
func (c *compiler) byName(bindings []*syntax.Binding) (Attrs, []*syntax.Binding) {
	if len(bindings) == 0 {
		return Attrs{}, nil
	}
	names := make([]Attr, len(bindings))
	for i, binding := range bindings {
		names[i] = Attr{c.ev.Intern(binding.Name), c.pos(binding), Int(i)}
	}
	SortAttrs(names)
	sorted := make([]*syntax.Binding, len(bindings))
	for i, name := range names {
		sorted[i] = bindings[name.Value.(Int)]
	}
	return Attrs{names}, sorted
}

// block is the env of a let or a set, as code that fills its slots.
type block struct {
	scope *scope
	slots []*node
}

// block compiles variables, which see each other, and the sources of a set.
func (c *compiler) block(variables, sources []*syntax.Binding, outer *scope) block {
	b := block{scope: &scope{up: outer}, slots: make([]*node, 0, len(variables)+len(sources))}
	b.scope.names, variables = c.byName(variables)
	b.scope.sources, sources = c.byName(sources)
	for _, binding := range append(variables, sources...) {
		s := b.scope
		if binding.Inherited {
			s = &scope{up: outer} // The same env, with its own names hidden.
		}
		b.slots = append(b.slots, c.compile(binding.Value, s))
	}
	return b
}

func (b *block) enter(outer *env) *env {
	e := newEnv(outer, len(b.slots))
	for i, slot := range b.slots {
		e.slots[i] = slot.delay(e)
	}
	return e
}

func (c *compiler) let(e *syntax.Let, s *scope) *node {
	b := c.block(e.Set.Bindings, e.Set.Sources, s)
	body := c.compile(e.Body, b.scope).run
	return &node{run: func(e *env) Value { return body(b.enter(e)) }}
}

func (c *compiler) set(e *syntax.Set, s *scope) *node {
	switch {
	case len(e.Bindings)+len(e.Dynamic)+len(e.Sources) == 0:
		return constantNode(&Attrs{})
	case e.Rec:
		return c.recursiveSet(e, s)
	case len(e.Sources) == 0:
		return &node{run: c.plainSet(e, s)}
	}
	b := c.block(nil, e.Sources, s)
	set := c.plainSet(e, b.scope)
	return &node{run: func(e *env) Value { return set(b.enter(e)) }}
}

func (c *compiler) plainSet(e *syntax.Set, s *scope) code {
	names, bindings := c.byName(e.Bindings)
	values := make([]*node, len(bindings))
	for i, binding := range bindings {
		values[i] = c.compile(binding.Value, s)
	}
	ev, dynamic := c.ev, c.dynamicAttrs(e, s)
	return func(e *env) Value {
		set := EmptyAttrs(len(values) + len(dynamic))
		set.Items = set.Items[:len(values)]
		for i, name := range names.Items {
			set.Items[i] = Attr{name.Name, name.Pos, values[i].delay(e)}
		}
		if dynamic != nil {
			ev.addDynamic(set, dynamic, e)
		}
		return set
	}
}

func (c *compiler) recursiveSet(e *syntax.Set, s *scope) *node {
	b := c.block(e.Bindings, e.Sources, s)
	ev, at, names, dynamic := c.ev, c.pos(e), b.scope.names, c.dynamicAttrs(e, b.scope)
	overrides := names.Index(symOverrides)
	if overrides >= 0 {
		for _, slot := range b.slots {
			if slot.kind == variable { // It must read its slot after the overrides have.
				slot.kind = computed
			}
		}
	}
	return &node{run: func(outer *env) Value {
		e, set := b.enter(outer), EmptyAttrs(len(names.Items)+len(dynamic))
		for i, name := range names.Items {
			set.Items = append(set.Items, Attr{name.Name, name.Pos, e.slots[i]})
		}
		if overrides >= 0 {
			set = set.Update(ev.asAttrs(ev.force(e.slots[overrides], at), at))
			for i, name := range names.Items {
				e.slots[i] = set.Get(name.Name)
			}
		}
		ev.addDynamic(set, dynamic, e)
		return set
	}}
}

type dynamicAttr struct {
	name  code
	value *node
	at    Pos
}

func (c *compiler) dynamicAttrs(e *syntax.Set, s *scope) (attrs []dynamicAttr) {
	for _, binding := range e.Dynamic {
		attrs = append(attrs, dynamicAttr{c.compile(binding.Computed, s).run, c.compile(binding.Value, s), c.pos(binding)})
	}
	return attrs
}

// addDynamic adds to a set that nothing else has seen yet.
func (ev *Evaluator) addDynamic(set *Attrs, attrs []dynamicAttr, e *env) {
	for _, attr := range attrs {
		name := attr.name(e)
		if name == Value(Null) {
			continue
		}
		symbol := ev.Intern(ev.asText(name, attr.at))
		i, found := slices.BinarySearchFunc(set.Items, symbol, func(a Attr, name Symbol) int { return cmp.Compare(a.Name, name) })
		if found {
			panic(ev.errorAt(attr.at, "dynamic attribute '%s' already defined at %s", ev.Name(symbol).Text, ev.Locate(set.Items[i].Pos)))
		}
		set.Items = slices.Insert(set.Items, i, Attr{symbol, attr.at, attr.value.delay(e)})
	}
}
