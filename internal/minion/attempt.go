package minion

import (
	"pinch/internal/system"
	"pinch/internal/value"
)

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
