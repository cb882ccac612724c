package state

// Unchanged returns the success of a state that has nothing to do, for the few
// whose comment Salt words differently in a dry run.
func (c *Context) Unchanged(format, dryFormat string, args ...any) Result {
	if c.Host.Forecast != nil {
		format = dryFormat
	}
	return Done(format, args...)
}
