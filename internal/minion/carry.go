package minion

import (
	"pinch/internal/system"
	"pinch/internal/value"
)

// Carry applies a plan for a function whose result is known beforehand.
func (c *Context) Carry(plan system.Plan, result value.Value) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return result, plan.Apply(w) })
}
