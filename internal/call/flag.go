package call

import (
	"strconv"
	"strings"

	"pinch/internal/value"
)

// Flag is a truth value that may also be written as text, where only "true"
// and a positive number are true. Declare a *Flag to tell unset from false.
type Flag bool

// Unpack reads any value.
func (f *Flag) Unpack(v value.Value) error {
	*f = Flag(value.Truth(v))
	if text, ok := v.(value.String); ok {
		n, err := strconv.Atoi(string(text))
		*f = Flag(strings.EqualFold(string(text), "true") || err == nil && n > 0)
	}
	return nil
}

// Or returns the flag, or unset if it is nil.
func (f *Flag) Or(unset bool) bool {
	if f == nil {
		return unset
	}
	return bool(*f)
}
