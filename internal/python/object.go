package python

import (
	"pinch/internal/call"
	"pinch/internal/value"
)

// object is what is no plain data, such as a date or an address. It stays in
// Python, and a template may print it, read its attributes and call it.
type object struct {
	session          *Session
	id               value.Value
	class, str, repr string
	truth            bool
}

func (o *object) TypeName() string { return o.class }
func (o *object) Str() string      { return o.str }
func (o *object) Repr() string     { return o.repr }
func (o *object) Truth() bool      { return o.truth }

func (o *object) Equal(other value.Value) bool {
	answer, err := o.session.Request("equal", o, other)
	return err == nil && value.Truth(answer)
}

func (o *object) Attr(name string) (value.Value, error) {
	found, err := o.session.Request("attribute", o, value.String(name))
	if !value.Truth(found) {
		return nil, err
	}
	return value.Items(found)[0], nil
}

func (o *object) Call(args call.Args) (value.Value, error) {
	return o.session.Request("invoke", o, value.Tuple(args.Positional), args.Keywords)
}
