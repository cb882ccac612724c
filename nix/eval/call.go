package eval

import "pinch/nix/syntax"

func (c *compiler) call(e *syntax.Call, s *scope) *node {
	ev, at, function, args := c.ev, c.pos(e), c.compile(e.Function, s).run, c.compileAll(e.Args, s)
	switch len(args) {
	case 1:
		a := args[0]
		return &node{run: func(e *env) Value {
			f := function(e)
			if a.kind == computed && isStrict(f) {
				return ev.call(at, f, a.run(e))
			}
			return ev.call(at, f, a.delay(e))
		}}
	case 2:
		a, b := args[0], args[1]
		return &node{run: func(e *env) Value { return ev.call(at, function(e), a.delay(e), b.delay(e)) }}
	}
	return &node{run: func(e *env) Value {
		values := make([]Value, 0, 4)
		for _, arg := range args {
			values = append(values, arg.delay(e))
		}
		return ev.call(at, function(e), values...)
	}}
}

// isStrict reports whether a function forces its argument at once, so that a thunk would be wasted.
func isStrict(f Value) bool {
	switch f := f.(type) {
	case *Closure:
		return f.lambda.hasPattern
	case *Builtin:
		return f.Strict
	}
	return false
}

// Call applies a function to one argument after another, and forces the result.
func (ev *Evaluator) Call(f Value, args ...Value) Value { return ev.call(0, ev.Force(f), args...) }

func (ev *Evaluator) call(at Pos, f Value, args ...Value) Value {
	ev.Enter(at)
	for len(args) > 0 {
		switch function := f.(type) {
		case *Closure:
			l := function.lambda
			e := ev.bind(l, function.env, args[0])
			// "a: b: ..." needs no closure in between.
			for args = args[1:]; l.inner != nil && len(args) > 0; args = args[1:] {
				l = l.inner
				e = ev.bind(l, e, args[0])
			}
			f = l.body(e)
		case *Builtin:
			f, args = partial{builtin: function}.feed(args)
			f = ev.Force(f)
		case *partial:
			f, args = function.feed(args)
			f = ev.Force(f)
		default:
			f, args = ev.callFunctor(f, args[0]), args[1:]
		}
	}
	ev.Leave()
	return f
}

func (ev *Evaluator) callFunctor(f, arg Value) Value {
	if set, ok := f.(*Attrs); ok && set.Get(symFunctor) != nil {
		return ev.Call(set.Get(symFunctor), set, arg)
	}
	panic(ev.Errorf("attempt to call something which is not a function but %s: %s", Describe(f), ev.Preview(f)))
}

// here is the place of the innermost call or use that has one.
func (ev *Evaluator) here() Pos {
	for i := len(ev.stack) - 1; i >= 0; i-- {
		if at := ev.stack[i].at; at != 0 {
			return at
		}
	}
	return 0
}

// Map returns a list of the calls of f with each item, none of them made yet.
func (ev *Evaluator) Map(f Value, length int, item func(i int) Value) *List {
	at, list := ev.here(), sizedList(length)
	apply := func(e *env) Value { return ev.call(at, ev.Force(f), e.slots[0]) }
	calls := make([]struct {
		thunk Thunk
		arg   envOfOne
	}, length)
	for i := range calls {
		call := &calls[i]
		call.thunk.code, call.thunk.env = apply, call.arg.fill(nil, item(i))
		list.Items[i] = &call.thunk
	}
	return list
}

// MapAttrs returns a set of the calls of f with each name and value, none of them made yet.
func (ev *Evaluator) MapAttrs(f Value, attrs []Attr) *Attrs {
	at, set := ev.here(), EmptyAttrs(len(attrs))
	apply := func(e *env) Value { return ev.call(at, ev.Force(f), e.slots...) }
	calls := make([]struct {
		thunk Thunk
		env   env
		args  [2]Value
	}, len(attrs))
	for i, attr := range attrs {
		call := &calls[i]
		call.args = [2]Value{ev.Name(attr.Name), attr.Value}
		call.thunk.code, call.thunk.env, call.env.slots = apply, &call.env, call.args[:]
		set.Items = append(set.Items, Attr{Name: attr.Name, Value: &call.thunk})
	}
	return set
}
