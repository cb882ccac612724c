package state

import "pinch/internal/system"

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
