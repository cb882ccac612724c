package state

import (
	"pinch/internal/system"
)

// Carry is Change for a plan whose outcome is known beforehand. Of pending it
// takes the comment and the changes.
func (c *Context) Carry(plan system.Plan, pending, done Result) (Result, error) {
	return c.Change(Change{
		Comment: pending.Comment,
		Changes: pending.Changes,
		Expect:  plan.Expect,
		Apply:   func(w system.Writer) (Result, error) { return done, plan.Apply(w) },
	})
}

// Act is Carry for an action of another program.
func (c *Context) Act(action system.Action, pending, done Result) (Result, error) {
	return c.Carry(action, pending, done)
}

// Unchanged returns the success of a state that has nothing to do, for the few
// whose comment Salt words differently in a dry run.
func (c *Context) Unchanged(format, dryFormat string, args ...any) Result {
	if c.Host.Forecast != nil {
		format = dryFormat
	}
	return Done(format, args...)
}
