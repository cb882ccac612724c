package eval

import "pinch/nix/syntax"

// lambda is a compiled function.
type lambda struct {
	at   Pos
	body code
	// inner is the function that the body is, if it is one.
	inner *lambda
	// whole names the whole argument, if anything does.
	whole                Symbol
	hasPattern, ellipsis bool
	// formals are the names of the pattern. defaults has a node for each, or nil.
	formals  Attrs
	defaults []*node
}

// Closure is a function written in Nix.
type Closure struct {
	lambda *lambda
	env    *env
}

func (*Closure) TypeOf() string { return "lambda" }

// Signature is how a function takes its argument.
type Signature struct {
	Pos Pos
	// Whole is the name of the whole argument, or "".
	Whole                string
	HasPattern, Ellipsis bool
	// Formals maps each name of the pattern to whether it has a default.
	Formals *Attrs
}

// Signature describes a function.
func (ev *Evaluator) Signature(f *Closure) Signature {
	l := f.lambda
	return Signature{l.at, ev.Name(l.whole).Text, l.hasPattern, l.ellipsis, &l.formals}
}

func (c *compiler) lambda(e *syntax.Lambda, s *scope) *node {
	l := c.function(e, s)
	return &node{kind: immediate, run: func(e *env) Value { return &Closure{l, e} }}
}

func (c *compiler) function(e *syntax.Lambda, outer *scope) *lambda {
	l, s := &lambda{at: c.pos(e)}, &scope{up: outer}
	if e.Param != "" {
		l.whole = c.ev.Intern(e.Param)
		s.whole = l.whole
	}
	if e.Pattern != nil {
		var formals []*syntax.Binding
		s.names, formals = c.byName(e.Pattern.Formals)
		l.hasPattern, l.ellipsis, l.formals, l.defaults = true, e.Pattern.Ellipsis, s.names, make([]*node, len(formals))
		for i, formal := range formals {
			if l.formals.Items[i].Value = Bool(formal.Value != nil); formal.Value != nil {
				l.defaults[i] = c.compile(formal.Value, s)
			}
		}
	}
	if body, ok := e.Body.(*syntax.Lambda); ok {
		l.inner = c.function(body, s)
		l.body = func(e *env) Value { return &Closure{l.inner, e} }
	} else {
		l.body = c.compile(e.Body, s).run
	}
	return l
}

// bind returns the env in which the body runs.
func (ev *Evaluator) bind(l *lambda, outer *env, arg Value) *env {
	if !l.hasPattern {
		return new(envOfOne).fill(outer, arg)
	}
	given, size := ev.Attrs(arg), len(l.defaults)
	var e *env
	if l.whole == noSymbol {
		e = newEnv(outer, size)
	} else {
		e = newEnv(outer, size+1)
		e.slots[size] = arg
	}
	used := 0
	for i, formal := range l.formals.Items {
		switch v := given.Get(formal.Name); {
		case v != nil:
			e.slots[i] = v
			used++
		case l.defaults[i] != nil:
			e.slots[i] = l.defaults[i].delay(e)
		default:
			name := ev.Name(formal.Name).Text
			panic(ev.errorAt(formal.Pos, "function called without required argument '%s'", name).WithHint(ev.didYouMean(name, given)))
		}
	}
	if !l.ellipsis && used < len(given.Items) {
		ev.refuseExtra(l, given)
	}
	return e
}

func (ev *Evaluator) refuseExtra(l *lambda, given *Attrs) {
	for _, attr := range ev.Sorted(given) {
		if name := ev.Name(attr.Name).Text; l.formals.Index(attr.Name) < 0 {
			panic(ev.errorAt(l.at, "function called with unexpected argument '%s'", QuoteName(name)).WithHint(ev.didYouMean(name, &l.formals)))
		}
	}
}

// Builtin is a function written in Go. One of its functions is set, by its number
// of arguments. Those may be thunks, and so may its result.
type Builtin struct {
	Unary   func(a Value) Value
	Binary  func(a, b Value) Value
	Ternary func(a, b, c Value) Value
	// Strict says that Unary may be given its argument already evaluated.
	Strict bool
}

func (*Builtin) TypeOf() string { return "lambda" }

// partial is a builtin that has some of its arguments.
type partial struct {
	builtin *Builtin
	args    [3]Value
	count   int
}

func (*partial) TypeOf() string { return "lambda" }

// feed gives a builtin as many arguments as it takes, and returns the rest.
func (p partial) feed(args []Value) (result Value, rest []Value) {
	for i, arg := range args {
		p.args[p.count] = arg
		switch p.count++; {
		case p.builtin.Unary != nil:
			return p.builtin.Unary(arg), args[i+1:]
		case p.count == 2 && p.builtin.Binary != nil:
			return p.builtin.Binary(p.args[0], arg), args[i+1:]
		case p.count == 3:
			return p.builtin.Ternary(p.args[0], p.args[1], arg), args[i+1:]
		}
	}
	return new(p), nil
}
