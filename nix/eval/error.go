package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pinch/internal/diag"
)

// Error is a failed evaluation.
type Error struct {
	Err  error
	Hint string
	// Trace is the place of the fault, and then the calls and uses that led there.
	Trace []diag.Pos
	// Notes are the texts of builtins.addErrorContext, innermost first.
	Notes []string

	at Pos
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// WithHint sets the hint and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// Errorf returns an error to panic with. Its place is the call under way.
func (ev *Evaluator) Errorf(format string, args ...any) *Error { return ev.errorAt(0, format, args...) }

func (ev *Evaluator) errorAt(at Pos, format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...), at: at}
}

// Check fails unless err is nil.
func (ev *Evaluator) Check(err error) {
	if err != nil {
		panic(&Error{Err: err})
	}
}

// Throw fails in the way that Try catches.
func (ev *Evaluator) Throw(err *Error) {
	ev.thrown = true
	panic(err)
}

func (ev *Evaluator) wrongType(at Pos, wanted string, found Value) *Error {
	return ev.errorAt(at, "expected %s but found %s: %s", wanted, Describe(found), ev.Preview(found))
}

// checkpoint is how far an evaluation has gone.
type checkpoint struct{ frames, notes, callsLeft int }

func (ev *Evaluator) checkpoint() checkpoint {
	return checkpoint{len(ev.stack), len(ev.notes), ev.callsLeft}
}

// unwind goes back after a failure. The thunks that were under way can be forced again.
func (ev *Evaluator) unwind(to checkpoint) {
	for _, frame := range ev.stack[to.frames:] {
		if frame.thunk != nil {
			frame.thunk.value = nil
		}
	}
	ev.stack, ev.notes, ev.callsLeft, ev.thrown = ev.stack[:to.frames], ev.notes[:to.notes], to.callsLeft, false
}

// Try forces v, and returns nil if that ends in a throw or a failed assertion.
func (ev *Evaluator) Try(v Value) Value {
	start := ev.checkpoint()
	defer func() {
		if ev.thrown {
			_ = recover()
			ev.unwind(start)
		}
	}()
	return ev.Force(v)
}

// Explain forces v. If that fails, the error has the text of note.
func (ev *Evaluator) Explain(note, v Value) Value {
	ev.notes = append(ev.notes, note)
	v = ev.Force(v)
	ev.notes = ev.notes[:len(ev.notes)-1]
	return v
}

const mostNotes = 8

// Run calls work, and returns the *Error that it fails with. It stops early when ctx ends.
func (ev *Evaluator) Run(ctx context.Context, work func()) error {
	ev.context, ev.callsLeft = ctx, cmp.Or(ev.MaxCallDepth, DefaultMaxCallDepth)
	ev.interrupted.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { ev.interrupted.Store(true) })()
	failure, notes := ev.attempt(work)
	if failure == nil {
		return nil
	}
	for _, note := range slices.Backward(notes[max(0, len(notes)-mostNotes):]) {
		// A note that fails is left out.
		_, _ = ev.attempt(func() { failure.Notes = append(failure.Notes, ev.Coerce(note, KeepPaths).Text) })
	}
	return failure
}

func (ev *Evaluator) attempt(work func()) (failure *Error, notes []Value) {
	start := ev.checkpoint()
	defer func() {
		thrown := recover()
		if failure, _ = thrown.(*Error); failure != nil {
			failure.Trace, notes = ev.trace(failure.at), slices.Clone(ev.notes)
		}
		if ev.unwind(start); thrown != nil && failure == nil {
			panic(thrown)
		}
	}()
	work()
	return nil, nil
}

// trace returns at and the places on the stack, each once.
func (ev *Evaluator) trace(at Pos) []diag.Pos {
	var places []diag.Pos
	seen := map[Pos]bool{0: true}
	for _, frame := range slices.Backward(append(ev.stack, frame{at: at})) {
		if !seen[frame.at] {
			seen[frame.at], places = true, append(places, ev.Locate(frame.at))
		}
	}
	return places
}
