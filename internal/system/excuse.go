package system

import (
	"errors"
	"fmt"
)

// MissingError says that something which a state needs, and does not itself
// create, is not there: a file to edit, a user, a unit, a program.
type MissingError struct{ Message string }

func (e *MissingError) Error() string { return e.Message }

// Missing returns a MissingError.
func Missing(format string, args ...any) error {
	return &MissingError{fmt.Sprintf(format, args...)}
}

type obstacleError struct{ error }

// InTheWay says that something on the host keeps a state from its goal: a file
// where a link should be, an ID that another group has.
func InTheWay(format string, args ...any) error { return obstacleError{fmt.Errorf(format, args...)} }

type unforeseenError struct{ error }

func (e unforeseenError) Unwrap() error { return e.error }

// Unforeseen marks the failure of another program, which sees the host as it is
// and not as a dry run expects it. It returns nil for nil.
func Unforeseen(err error) error {
	if err == nil {
		return nil
	}
	return unforeseenError{err}
}

type remoteError struct{ error }

func (e remoteError) Unwrap() error { return e.error }

// Remote marks the failure of a server that Salt's dry run does not ask, so that one passes without a network.
func Remote(err error) error { return remoteError{err} }

// Excuse says why a real run may not meet an error of this dry run, or is "".
func (f *Forecast) Excuse(err error) string {
	_, missing := errors.AsType[*MissingError](err)
	_, obstacle := errors.AsType[obstacleError](err)
	_, unforeseen := errors.AsType[unforeseenError](err)
	_, remote := errors.AsType[remoteError](err)
	switch {
	case remote && f != nil:
		return "The real run may reach it"
	case missing && f.Opaque():
		return "An earlier state may provide it"
	case obstacle && f.Opaque():
		return "An earlier state may clear the way"
	case unforeseen && !f.empty():
		return "An earlier state may change that"
	}
	return ""
}
