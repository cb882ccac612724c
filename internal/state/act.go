package state

import (
	"pinch/internal/system"
	"pinch/internal/value"
)

// Act is Carry for an action of another program.
func (c *Context) Act(action system.Action, pending, done Result) (Result, error) {
	return c.Change(Change{
		Comment: pending.Comment,
		Changes: pending.Changes,
		Apply:   func(w system.Writer) (Result, error) { return done, action(w) },
	})
}

// Noting returns r with one change, in the usual form {"name": "Present"}.
func (r Result) Noting(name, what string) Result {
	return r.With(value.NewDict().Set(name, value.String(what)))
}
