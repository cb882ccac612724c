package call

import "pinch/internal/value"

// Password is a text for which False, as from a pillar that has none, means unset.
// Read as any other text, it would make the password "False".
type Password string

// Unpack reads a text, a number, None or False.
func (p *Password) Unpack(v value.Value) error {
	if v == value.Value(value.False) {
		v = value.None
	}
	return Unpack((*string)(p), v)
}
