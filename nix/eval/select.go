package eval

import "pinch/nix/syntax"

// key is one step of an attribute path: a name, or else code that gives one.
type key struct {
	name     Symbol
	computed code
	at       Pos
}

func (c *compiler) keys(written []syntax.Key, s *scope) []key {
	keys := make([]key, len(written))
	for i, k := range written {
		if keys[i].at = c.pos(k.At); k.Computed != nil {
			keys[i].computed = c.compile(k.Computed, s).run
		} else {
			keys[i].name = c.ev.Intern(k.Name)
		}
	}
	return keys
}

// step returns what v has under a key, or nil if it lacks that or is no set.
func (ev *Evaluator) step(v Value, k *key, e *env) Value {
	name := k.name
	if k.computed != nil {
		name = ev.Known(ev.asText(k.computed(e), k.at))
	}
	if set, ok := v.(*Attrs); ok {
		return set.Get(name)
	}
	return nil
}

func (c *compiler) selection(e *syntax.Select, s *scope) *node {
	ev, at, source, keys := c.ev, c.pos(e), c.compile(e.From, s), c.keys(e.Keys, s)
	var fallback code
	if e.Default != nil {
		fallback = c.compile(e.Default, s).run
	}
	if known, ok := source.value.(*Attrs); ok && len(keys) == 1 {
		if builtin, ok := known.Get(keys[0].name).(*Builtin); ok {
			return constantNode(builtin)
		}
	}
	from := source.run
	return &node{run: func(e *env) Value {
		v := from(e)
		for i := range keys {
			next := ev.step(v, &keys[i], e)
			if next == nil {
				if fallback != nil {
					return fallback(e)
				}
				panic(ev.cannotSelect(v, &keys[i], e))
			}
			v = ev.force(next, at)
		}
		return v
	}}
}

func (ev *Evaluator) cannotSelect(v Value, k *key, e *env) *Error {
	set, name := ev.asAttrs(v, k.at), ev.Name(k.name).Text
	if k.computed != nil {
		name = ev.asText(k.computed(e), k.at)
	}
	return ev.missing(k.at, set, name)
}

func (c *compiler) has(e *syntax.Has, s *scope) *node {
	ev, at, from, keys := c.ev, c.pos(e), c.compile(e.From, s).run, c.keys(e.Keys, s)
	return &node{run: func(e *env) Value {
		v := from(e)
		for i := range keys {
			if v = ev.step(ev.force(v, at), &keys[i], e); v == nil {
				return Bool(false)
			}
		}
		return Bool(true)
	}}
}
