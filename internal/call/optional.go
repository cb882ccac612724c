package call

import (
	"pinch/internal/value"
)

// Optional is text that False switches off, as None does: trees write "template: False".
type Optional string

// Unpack reads any false value as "".
func (o *Optional) Unpack(v value.Value) error {
	if !value.Truth(v) {
		v = value.None
	}
	return Unpack((*string)(o), v)
}
