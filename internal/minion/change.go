package minion

import (
	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Carry applies a plan for a function whose result is known beforehand.
func (c *Context) Carry(plan system.Plan, result value.Value) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return result, plan.Apply(w) })
}

// Editable is something, such as a file, that is changed in memory first.
type Editable interface {
	system.Plan
	Changed() bool
}

// DeclareEdit makes a function that opens something, uses it, and saves it if it changed.
func DeclareEdit[E Editable, A any](name, doc string, open func(*Context, A) (E, error), use func(E, A) (value.Value, error)) *Function {
	return call.Declare(name, doc, func(c *Context, a A) (value.Value, error) {
		opened, err := open(c, a)
		if err != nil {
			return nil, err
		}
		result, err := use(opened, a)
		if err != nil || !opened.Changed() {
			return result, err
		}
		return c.Carry(opened, result)
	})
}

// Attempt makes a change for a function that answers True or False. It logs the cause of a failure.
func (c *Context) Attempt(change func(system.Writer) error) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		err := change(w)
		if err != nil {
			c.Log.Errorf("%v", err)
			c.SetRetcode(1)
		}
		return value.Bool(err == nil), nil
	})
}

// DeclareAction makes a function that takes an action, and answers True or False.
func DeclareAction[A any](name, doc string, plan func(*Context, *A) system.Action) *Function {
	return call.Declare(name, doc, func(c *Context, a *A) (value.Value, error) { return c.Attempt(plan(c, a)) })
}

// Answer is Carry for an action of another program.
func (c *Context) Answer(action system.Action, result value.Value) (value.Value, error) {
	return c.Carry(action, result)
}
