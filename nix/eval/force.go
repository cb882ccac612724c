package eval

import (
	"cmp"
	"context"
)

// code evaluates an expression. It never returns a thunk.
type code func(*env) Value

// Thunk is a value that is computed when it is first needed.
type Thunk struct {
	// code is nil once value is the result. Until then, value is set only while code runs.
	code  code
	env   *env
	value Value
}

func (*Thunk) TypeOf() string { return "thunk" }

// Lazy returns a thunk that calls compute when it is needed.
func (ev *Evaluator) Lazy(compute func() Value) Value {
	return &Thunk{code: func(*env) Value { return ev.Force(compute()) }}
}

// frame is a call, or a thunk, that is under way.
type frame struct {
	thunk *Thunk
	at    Pos
}

// maxFrames keeps Go's stack far from its limit. Calls run out long before, so
// it is for chains of thunks.
const maxFrames = 200_000

func (ev *Evaluator) push(thunk *Thunk, at Pos) {
	if len(ev.stack) == cap(ev.stack) {
		ev.growStack(at)
	}
	ev.stack = ev.stack[:len(ev.stack)+1]
	ev.stack[len(ev.stack)-1] = frame{thunk, at}
}

func (ev *Evaluator) growStack(at Pos) {
	if len(ev.stack) >= maxFrames {
		panic(ev.errorAt(at, "stack overflow: values depend on each other more than %d levels deep", maxFrames))
	}
	ev.stack = append(make([]frame, 0, min(max(64, 2*len(ev.stack)), maxFrames)), ev.stack...)
}

func (ev *Evaluator) pop() { ev.stack = ev.stack[:len(ev.stack)-1] }

// Enter counts one level of a call, or of a walk through a value, until Leave.
// An error within it that has no place of its own is at the given one.
func (ev *Evaluator) Enter(at Pos) {
	if ev.callsLeft--; ev.callsLeft < 0 || ev.interrupted.Load() {
		ev.stop(at)
	}
	ev.push(nil, at)
}

// Leave ends what Enter began.
func (ev *Evaluator) Leave() {
	ev.callsLeft++
	ev.pop()
}

func (ev *Evaluator) stop(at Pos) {
	if ev.callsLeft < 0 {
		panic(ev.errorAt(at, "stack overflow: calls or values are nested more than %d levels deep (max-call-depth); is the recursion infinite?",
			cmp.Or(ev.MaxCallDepth, DefaultMaxCallDepth)))
	}
	ev.Check(context.Cause(ev.context))
}

// Force returns the value that v stands for, which is no thunk.
func (ev *Evaluator) Force(v Value) Value { return ev.force(v, 0) }

func (ev *Evaluator) force(v Value, at Pos) Value {
	if t, ok := v.(*Thunk); ok {
		return ev.resolve(t, at)
	}
	return v
}

func (ev *Evaluator) resolve(t *Thunk, at Pos) Value {
	if t.code == nil {
		return t.value
	}
	if t.value != nil {
		panic(ev.errorAt(at, "infinite recursion encountered"))
	}
	ev.push(t, at)
	t.value = Null
	v := t.code(t.env)
	t.code, t.env, t.value = nil, nil, v
	ev.pop()
	return v
}

// ForceDeeply forces v and all that it holds.
func (ev *Evaluator) ForceDeeply(v Value) { ev.forceDeeply(v, 0, map[Value]bool{}) }

func (ev *Evaluator) forceDeeply(v Value, at Pos, seen map[Value]bool) {
	ev.Enter(at)
	switch v := ev.Force(v).(type) {
	case *Attrs:
		if !seen[v] {
			seen[v] = true
			for _, attr := range v.Items {
				ev.forceDeeply(attr.Value, attr.Pos, seen)
			}
		}
	case *List:
		if !seen[v] {
			seen[v] = true
			for _, item := range v.Items {
				ev.forceDeeply(item, 0, seen)
			}
		}
	}
	ev.Leave()
}

// Bool forces a Boolean.
func (ev *Evaluator) Bool(v Value) bool { return ev.asBool(ev.Force(v), 0) }

func (ev *Evaluator) asBool(v Value, at Pos) bool {
	b, ok := v.(Bool)
	if !ok {
		panic(ev.wrongType(at, "a Boolean", v))
	}
	return bool(b)
}

// Attrs forces a set.
func (ev *Evaluator) Attrs(v Value) *Attrs { return ev.asAttrs(ev.Force(v), 0) }

func (ev *Evaluator) asAttrs(v Value, at Pos) *Attrs {
	attrs, ok := v.(*Attrs)
	if !ok {
		panic(ev.wrongType(at, "a set", v))
	}
	return attrs
}

// List forces a list, and returns its items.
func (ev *Evaluator) List(v Value) []Value { return ev.asList(ev.Force(v), 0).Items }

func (ev *Evaluator) asList(v Value, at Pos) *List {
	list, ok := v.(*List)
	if !ok {
		panic(ev.wrongType(at, "a list", v))
	}
	return list
}

// Int forces an integer.
func (ev *Evaluator) Int(v Value) int64 {
	n, ok := ev.Force(v).(Int)
	if !ok {
		panic(ev.wrongType(0, "an integer", ev.Force(v)))
	}
	return int64(n)
}

// Float forces a number.
func (ev *Evaluator) Float(v Value) float64 {
	f, ok := asFloat(ev.Force(v))
	if !ok {
		panic(ev.wrongType(0, "a float", ev.Force(v)))
	}
	return f
}

// String forces a string.
func (ev *Evaluator) String(v Value) *String { return ev.asString(ev.Force(v), 0) }

func (ev *Evaluator) asString(v Value, at Pos) *String {
	s, ok := v.(*String)
	if !ok {
		panic(ev.wrongType(at, "a string", v))
	}
	return s
}

// Text forces a string that has no context.
func (ev *Evaluator) Text(v Value) string { return ev.asText(ev.Force(v), 0) }

func (ev *Evaluator) asText(v Value, at Pos) string {
	s := ev.asString(v, at)
	if s.Context != nil {
		panic(ev.errorAt(at, "the string '%s' is not allowed to refer to a store path (such as '%s')", s.Text, s.Context.needs[0].Path))
	}
	return s.Text
}

// Function forces something that can be called.
func (ev *Evaluator) Function(v Value) Value {
	switch f := ev.Force(v).(type) {
	case *Closure, *Builtin, *partial:
		return f
	case *Attrs:
		if f.Get(symFunctor) != nil {
			return f
		}
	}
	panic(ev.wrongType(0, "a function", ev.Force(v)))
}
