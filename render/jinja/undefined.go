package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// Undefined stands for a variable, attribute or item that does not exist. It
// may be passed round and tested; any other use is an error that points at the
// place where it arose. Most are only tested, so the message is made late.
type Undefined struct {
	pos diag.Pos
	// A lenient one also prints as nothing, and is false and empty.
	lenient bool

	// The cause is a variable in a frame, a key of an owner, or a reason.
	variable   *nameExpr
	frame      *frame
	owner, key value.Value
	methods    methodTable
	reason     string
}

// Explainer is the ability of a value to say why it lacks an attribute or item.
type Explainer interface {
	Explain(key value.Value) error
}

// TypeName makes an Undefined a value.
func (*Undefined) TypeName() string { return "Undefined" }

// Repr is what shows when it is printed inside a list.
func (*Undefined) Repr() string { return "Undefined" }

// Truth is false.
func (*Undefined) Truth() bool { return false }

// Equal holds for any other Undefined.
func (*Undefined) Equal(other value.Value) bool {
	_, ok := other.(*Undefined)
	return ok
}

func (s *State) missing(owner, key value.Value) *Undefined {
	return &Undefined{lenient: s.AllowUndefined, owner: owner, key: key, methods: s.Library.methods.of(owner)}
}

func (s *State) absent(reason string) *Undefined {
	return &Undefined{reason: reason, lenient: s.AllowUndefined}
}

func (f *frame) undefined(offset int, reason string) *Undefined {
	return f.adopt(&Undefined{reason: reason}, offset)
}

// adopt gives a place to an Undefined that was made without one.
func (f *frame) adopt(u *Undefined, offset int) *Undefined {
	if u.pos.Source == nil {
		u.pos, u.lenient = f.at(offset), f.AllowUndefined
	}
	return u
}

type undefinedError struct{ error }

func isUndefinedError(err error) bool {
	_, ok := errors.AsType[undefinedError](err)
	return ok
}

// Err says what is undefined.
func (u *Undefined) Err() error {
	cause, hint := errors.New(u.reason), ""
	switch owner := u.owner.(type) {
	case nil:
		if u.variable != nil {
			cause = fmt.Errorf("'%s' is undefined", u.variable.name)
			hint = diag.DidYouMean(u.variable.name, u.visibleNames())
		}
	case Explainer:
		cause = owner.Explain(u.key)
	case *module:
		cause = fmt.Errorf("the template '%s' does not export %s", owner.name, value.Repr(u.key))
		hint = diag.DidYouMean(value.Str(u.key), owner.exports())
	default:
		what := "item"
		if _, named := u.key.(value.String); named {
			what = "attribute"
		}
		cause = fmt.Errorf("this %s has no %s %s", owner.TypeName(), what, value.Repr(u.key))
		hint = diag.DidYouMean(value.Str(u.key), u.attributeNames())
	}
	return &diag.Error{Pos: u.pos, Err: undefinedError{cause}, Hint: hint}
}

func (u *Undefined) visibleNames() []string {
	var names []string
	for _, local := range u.variable.scope.locals(nil) {
		names = append(names, local.name)
	}
	return append(names, u.frame.contextNames()...)
}

func (u *Undefined) attributeNames() []string {
	owner := u.owner
	var names []string
	if ns, ok := owner.(*namespace); ok {
		owner = ns.attributes
	}
	if dict, ok := owner.(*value.Dict); ok {
		names = value.Strings(value.Tuple(dict.Keys()))
	}
	return append(names, slices.Sorted(maps.Keys(u.methods))...)
}

// Defined returns the error of an undefined value that may not be used.
func Defined(v value.Value) error {
	if u, ok := v.(*Undefined); ok && !u.lenient {
		return u.Err()
	}
	return nil
}

// wrongType is the error for a value that an operation cannot use.
func wrongType(expected string, got value.Value) error {
	if u, ok := got.(*Undefined); ok {
		return u.Err()
	}
	return call.Expected(expected, got)
}
