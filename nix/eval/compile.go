package eval

import (
	"errors"
	"math"
	"strings"

	"pinch/nix/syntax"
)

// node is a compiled expression.
type node struct {
	run  code
	kind nodeKind
	// value is that of a constant, and levels and slot say where a variable is.
	value        Value
	levels, slot int
}

// nodeKind says how a node can be passed on without a thunk.
type nodeKind uint8

const (
	computed nodeKind = iota
	constant
	variable
	// immediate code cannot fail, and costs no more than a thunk.
	immediate
)

func constantNode(v Value) *node {
	return &node{kind: constant, value: v, run: func(*env) Value { return v }}
}

// delay returns the node's value without evaluating anything.
func (n *node) delay(e *env) Value {
	switch n.kind {
	case constant:
		return n.value
	case variable:
		if v := e.above(n.levels).slots[n.slot]; v != nil { // A let may not have filled it yet.
			return v
		}
	case immediate:
		return n.run(e)
	}
	return &Thunk{code: n.run, env: e}
}

type compiler struct {
	ev    *Evaluator
	unit  *Unit
	depth int
}

// Compile returns a source as a function that evaluates it afresh on each call.
func (ev *Evaluator) Compile(unit *Unit) func() Value {
	run := ev.compile(unit, nil)
	return func() Value { return run(nil) }
}

// A large program, such as the module system of nixpkgs, makes values so fast
// that collecting a small heap takes a third of its time. The ballast is never
// touched, so it takes no memory, but it makes the collector wait longer.
const (
	largeProgram = 100 << 10
	ballastSize  = 16 << 20
)

func (ev *Evaluator) compile(unit *Unit, s *scope) code {
	size := len(unit.Source.Text) + 1
	if int64(ev.nextPos)+int64(size) > math.MaxUint32 {
		panic(ev.Errorf("the Nix sources are larger than 4 GiB"))
	}
	unit.base, ev.units = ev.nextPos, append(ev.units, unit)
	ev.nextPos += Pos(size)
	if ev.ballast == nil && ev.nextPos > largeProgram {
		ev.ballast = make([]byte, ballastSize)
	}
	c := &compiler{ev: ev, unit: unit}
	tree, err := syntax.Parse(unit.Source.Text)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		panic(&Error{Err: fault, at: c.pos(fault)})
	}
	unit.Start = c.pos(tree)
	return c.compile(tree, s).run
}

func (c *compiler) pos(e syntax.Expr) Pos { return c.unit.base + Pos(e.Offset()) }

// levelsPerFrame bounds how much of Go's stack lies between two frames of ours.
const levelsPerFrame = 12

func (c *compiler) compile(e syntax.Expr, s *scope) *node {
	if c.depth++; c.depth > syntax.MaxDepth {
		panic(c.ev.errorAt(c.pos(e), "expressions are nested more than %d levels deep", syntax.MaxDepth))
	}
	n := c.dispatch(e, s)
	if ev, run := c.ev, n.run; n.kind == computed && c.depth%levelsPerFrame == 0 {
		n.run = func(e *env) Value {
			ev.push(nil, 0)
			v := run(e)
			ev.pop()
			return v
		}
	}
	c.depth--
	return n
}

func (c *compiler) compileAll(expressions []syntax.Expr, s *scope) []*node {
	nodes := make([]*node, len(expressions))
	for i, e := range expressions {
		nodes[i] = c.compile(e, s)
	}
	return nodes
}

func (c *compiler) dispatch(e syntax.Expr, s *scope) *node {
	switch e := e.(type) {
	case *syntax.Int:
		return constantNode(Int(e.Value))
	case *syntax.Float:
		return constantNode(Float(e.Value))
	case *syntax.String:
		return constantNode(NewString(e.Text))
	case *syntax.Var:
		if e.Name == "__curPos" {
			return constantNode(c.ev.PosValue(c.pos(e)))
		}
		return c.variable(e.Name, c.pos(e), s)
	case *syntax.Interpolation:
		return c.interpolation(e, s)
	case *syntax.Path:
		return c.path(e, s)
	case *syntax.Select:
		return c.selection(e, s)
	case *syntax.Has:
		return c.has(e, s)
	case *syntax.List:
		return c.list(e, s)
	case *syntax.Set:
		return c.set(e, s)
	case *syntax.Let:
		return c.let(e, s)
	case *syntax.With:
		set, body := c.compile(e.Set, s), c.compile(e.Body, &scope{up: s, isWith: true}).run
		return &node{run: func(e *env) Value { return body(new(envOfOne).fill(e, set.delay(e))) }}
	case *syntax.If:
		return c.conditional(e, s)
	case *syntax.Assert:
		return c.assertion(e, s)
	case *syntax.Lambda:
		return c.lambda(e, s)
	case *syntax.Call:
		return c.call(e, s)
	case *syntax.Not:
		operand := c.condition(e.Operand, s)
		return &node{run: func(e *env) Value { return Bool(!operand.holds(e)) }}
	}
	return c.binary(e.(*syntax.Binary), s)
}

func (c *compiler) list(e *syntax.List, s *scope) *node {
	if len(e.Items) == 0 {
		return constantNode(&List{})
	}
	items := c.compileAll(e.Items, s)
	return &node{run: func(e *env) Value {
		list := sizedList(len(items))
		for i, item := range items {
			list.Items[i] = item.delay(e)
		}
		return list
	}}
}

// condition is an expression that must give a Boolean.
type condition struct {
	ev  *Evaluator
	run code
	at  Pos
}

func (c *compiler) condition(e syntax.Expr, s *scope) condition {
	return condition{c.ev, c.compile(e, s).run, c.pos(e)}
}

func (c condition) holds(e *env) bool { return c.ev.asBool(c.run(e), c.at) }

func (c *compiler) conditional(e *syntax.If, s *scope) *node {
	test, then, otherwise := c.condition(e.Condition, s), c.compile(e.Then, s).run, c.compile(e.Else, s).run
	return &node{run: func(e *env) Value {
		if test.holds(e) {
			return then(e)
		}
		return otherwise(e)
	}}
}

func (c *compiler) assertion(e *syntax.Assert, s *scope) *node {
	ev, at, text := c.ev, c.pos(e), e.Text
	test, body := c.condition(e.Condition, s), c.compile(e.Body, s).run
	return &node{run: func(e *env) Value {
		if !test.holds(e) {
			ev.Throw(ev.errorAt(at, "assertion '%s' failed", strings.Join(strings.Fields(text), " ")))
		}
		return body(e)
	}}
}

// PosValue returns { file, line, column } for a place in a file, or else null.
func (ev *Evaluator) PosValue(at Pos) Value {
	if at == 0 || ev.unitOf(at).File == "" {
		return Null
	}
	place := ev.Locate(at)
	before := place.Source.Text[:place.Offset]
	return ev.Record(Fields{
		"file":   NewString(string(ev.unitOf(at).File)),
		"line":   ev.Lazy(func() Value { return Int(1 + strings.Count(before, "\n")) }),
		"column": Int(len(before) - strings.LastIndexByte(before, '\n')),
	})
}
