package state

import (
	"fmt"

	"pinch/internal/value"
)

// Status is Salt's "result".
type Status int

// The statuses, from best to worst.
const (
	Succeeded Status = iota
	// Pending is a dry run's "would change".
	Pending
	Failed
)

// Value returns True, None or False.
func (s Status) Value() value.Value {
	if s == Pending {
		return value.None
	}
	return value.Bool(s == Succeeded)
}

// Result is the outcome of a state, or of one of its steps.
type Result struct {
	Status  Status
	Comment string
	// Changes is nil or empty if nothing changed.
	Changes  *value.Dict
	Warnings []string
	// Extra holds more keys for the reported result, or replaces its "name"
	// or "comment". It may be nil.
	Extra *value.Dict
	// ForceWatch runs the reaction to "watch" although there are changes.
	ForceWatch bool
}

// Done returns a success.
func Done(format string, args ...any) Result { return Result{Comment: fmt.Sprintf(format, args...)} }

// Fail returns a failure.
func Fail(format string, args ...any) Result {
	return Result{Status: Failed, Comment: fmt.Sprintf(format, args...)}
}

// With returns r with these changes.
func (r Result) With(changes *value.Dict) Result {
	r.Changes = changes
	return r
}

// Changed reports whether there are changes.
func (r Result) Changed() bool { return r.Changes.Len() > 0 }

// Add folds the outcome of one more step into r: the worse status, both
// comments on lines of their own, and all changes. It takes the two results of
// Context.Change, and reports whether the state may go on.
func (r *Result) Add(step Result, err error) bool {
	if err != nil {
		step = Fail("%v", err)
	}
	r.Status = max(r.Status, step.Status)
	if r.Comment != "" && step.Comment != "" {
		r.Comment += "\n"
	}
	r.Comment += step.Comment
	if step.Changed() {
		r.Changes = r.Changes.Clone().Update(step.Changes)
	}
	r.Warnings = append(r.Warnings, step.Warnings...)
	r.ForceWatch = r.ForceWatch || step.ForceWatch
	return r.Status != Failed
}

// OldNew returns Salt's usual record of one change.
func OldNew(before, after value.Value) *value.Dict {
	return value.NewDict().Set("old", before).Set("new", after)
}

// Noting returns r with one change, in the usual form {"name": "Present"}.
func (r Result) Noting(name, what string) Result {
	return r.With(value.NewDict().Set(name, value.String(what)))
}
