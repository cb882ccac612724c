package eval

import (
	"math"

	"pinch/nix/syntax"
)

func (c *compiler) binary(e *syntax.Binary, s *scope) *node {
	if e.Op == syntax.And || e.Op == syntax.Or || e.Op == syntax.Implies {
		return &node{run: logical(e.Op, c.condition(e.Left, s), c.condition(e.Right, s))}
	}
	if call := c.redefined(e, s); call != nil {
		return c.compile(call, s)
	}
	ev, at, op, left, right := c.ev, c.pos(e), e.Op, c.compile(e.Left, s).run, c.compile(e.Right, s).run
	var run code
	switch op {
	case syntax.Equal:
		run = func(e *env) Value { return Bool(ev.equal(left(e), right(e), at)) }
	case syntax.NotEqual:
		run = func(e *env) Value { return Bool(!ev.equal(left(e), right(e), at)) }
	case syntax.Less:
		run = func(e *env) Value { return Bool(ev.less(left(e), right(e), at)) }
	case syntax.GreaterOrEqual:
		run = func(e *env) Value { return Bool(!ev.less(left(e), right(e), at)) }
	case syntax.Greater:
		run = func(e *env) Value { return Bool(ev.less(right(e), left(e), at)) }
	case syntax.LessOrEqual:
		run = func(e *env) Value { return Bool(!ev.less(right(e), left(e), at)) }
	case syntax.Update:
		run = func(e *env) Value { return ev.asAttrs(left(e), at).Update(ev.asAttrs(right(e), at)) }
	case syntax.Concat:
		run = func(e *env) Value { return ev.concat(left(e), right(e), at) }
	case syntax.Add:
		run = func(e *env) Value { return ev.add(left(e), right(e), at) }
	default:
		run = func(e *env) Value { return ev.arithmetic(op, left(e), right(e), at) }
	}
	return &node{run: run}
}

func logical(op syntax.Token, left, right condition) code {
	switch op {
	case syntax.And:
		return func(e *env) Value { return Bool(left.holds(e) && right.holds(e)) }
	case syntax.Or:
		return func(e *env) Value { return Bool(left.holds(e) || right.holds(e)) }
	}
	return func(e *env) Value { return Bool(!left.holds(e) || right.holds(e)) }
}

// redefined returns the call that an operator stands for, where a variable
// hides the builtin behind it.
func (c *compiler) redefined(e *syntax.Binary, s *scope) syntax.Expr {
	var name string
	switch e.Op {
	case syntax.Subtract:
		name = "__sub"
	case syntax.Multiply:
		name = "__mul"
	case syntax.Divide:
		name = "__div"
	case syntax.Less, syntax.LessOrEqual, syntax.Greater, syntax.GreaterOrEqual:
		name = "__lessThan"
	default:
		return nil
	}
	if _, slot := s.find(c.ev.Intern(name)); slot < 0 {
		return nil
	}
	call := &syntax.Call{At: e.At, Function: &syntax.Var{At: e.At, Name: name}, Args: []syntax.Expr{e.Left, e.Right}}
	if e.Op == syntax.Greater || e.Op == syntax.LessOrEqual {
		call.Args = []syntax.Expr{e.Right, e.Left}
	}
	if e.Op == syntax.LessOrEqual || e.Op == syntax.GreaterOrEqual {
		return &syntax.Not{At: e.At, Operand: call}
	}
	return call
}

func (ev *Evaluator) concat(a, b Value, at Pos) Value {
	left, right := ev.asList(a, at).Items, ev.asList(b, at).Items
	if len(left) == 0 {
		return b
	}
	if len(right) == 0 {
		return a
	}
	ev.CheckListLength(int64(len(left) + len(right)))
	list := sizedList(len(left) + len(right))
	copy(list.Items[copy(list.Items, left):], right)
	return list
}

func (ev *Evaluator) add(a, b Value, at Pos) Value {
	switch first := a.(type) {
	case Int, Float:
		if _, ok := asFloat(b); !ok {
			panic(ev.errorAt(at, "cannot add %s to %s", Describe(b), Describe(a)))
		}
		return ev.arithmetic(syntax.Add, a, b, at)
	case Path:
		return ev.extendPath(string(first), at, ev.coerce(b, KeepPaths, at))
	case *String:
		return ev.Join("", first, ev.coerce(b, CopyPaths, at))
	}
	return ev.Join("", ev.coerce(a, KeepPaths, at), ev.coerce(b, KeepPaths, at))
}

func asFloat(v Value) (float64, bool) {
	if n, ok := v.(Int); ok {
		return float64(n), true
	}
	f, ok := v.(Float)
	return float64(f), ok
}

// Arithmetic adds, subtracts, multiplies or divides two numbers.
func (ev *Evaluator) Arithmetic(op syntax.Token, a, b Value) Value {
	return ev.arithmetic(op, ev.Force(a), ev.Force(b), 0)
}

func (ev *Evaluator) arithmetic(op syntax.Token, a, b Value, at Pos) Value {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok {
			return ev.intArithmetic(op, x, y, at)
		}
	}
	x, ok := asFloat(a)
	if !ok {
		panic(ev.wrongType(at, "a number", a))
	}
	y, ok := asFloat(b)
	if !ok {
		panic(ev.wrongType(at, "a number", b))
	}
	switch op {
	case syntax.Add:
		return Float(x + y)
	case syntax.Subtract:
		return Float(x - y)
	case syntax.Multiply:
		return Float(x * y)
	}
	if y == 0 {
		panic(ev.errorAt(at, "division by zero"))
	}
	return Float(x / y)
}

func (ev *Evaluator) intArithmetic(op syntax.Token, x, y Int, at Pos) (result Int) {
	var sign rune
	var fits bool
	switch op {
	case syntax.Add:
		result, sign = x+y, '+'
		fits = result > x == (y > 0)
	case syntax.Subtract:
		result, sign = x-y, '-'
		fits = result < x == (y > 0)
	case syntax.Multiply:
		result, sign = x*y, '*'
		fits = x == 0 || result/x == y && (x != -1 || y != math.MinInt64)
	default:
		if y == 0 {
			panic(ev.errorAt(at, "division by zero"))
		}
		result, sign = x/y, '/'
		fits = x != math.MinInt64 || y != -1
	}
	if !fits {
		panic(ev.errorAt(at, "integer overflow in %d %c %d", x, sign, y))
	}
	return result
}
