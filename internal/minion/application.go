package minion

import (
	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Needing hides functions from templates for as long as their program is not
// installed. Trees test for that to decide whether to install it.
func Needing(client program.Program, functions ...*Function) []*Function {
	for _, f := range functions {
		f.Available = client.Check
	}
	return functions
}

// DeclareAction makes a function that takes an action, and answers True or False.
func DeclareAction[A any](name, doc string, plan func(*Context, *A) system.Action) *Function {
	return call.Declare(name, doc, func(c *Context, a *A) (value.Value, error) { return c.Attempt(plan(c, a)) })
}

// Setting returns an argument, or if it was not given the Option that stands in for it.
func (c *Context) Setting(name, given string) string {
	if given == "" {
		given, _ = c.Option(name, "") // A run reports a broken pillar before any state starts.
	}
	return given
}

// Answer is Carry for an action of another program.
func (c *Context) Answer(action system.Action, result value.Value) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return result, action(w) })
}
