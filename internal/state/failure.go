package state

import "pinch/internal/system"

// Failure returns the result of a state, or of one of its steps, that met an
// error. In a dry run it is pending if an earlier state may do away with the cause.
func Failure(h *system.Host, err error) Result {
	excuse := h.Forecast.Excuse(err)
	if excuse == "" {
		return Fail("%v", err)
	}
	h.Forecast.ExpectAnything() // What the state would do is now unknown.
	return Result{Status: Pending, Comment: err.Error() + "\n" + excuse + ", so this one is pending."}
}

// Judge turns the error of one step into its result, for a state that goes on after it.
func (c *Context) Judge(step Result, err error) (Result, error) {
	if err != nil {
		return Failure(c.Host, err), nil
	}
	return step, nil
}
