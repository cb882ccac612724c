// Package state is the contract between the engine and the state modules.
//
// A state observes, compares, and hands each change to Context.Change as a
// description and a closure. Only the closure gets a system.Writer, and only a
// real run calls it. So a dry run and a real run share one path, and no state
// knows which it is in:
//
//	func absent(c *state.Context, a *absentArgs) (state.Result, error) {
//		if !exists(c.Host, a.Name) {
//			return state.Done("File %s is not present", a.Name), nil
//		}
//		changes := value.NewDict().Set("removed", value.String(a.Name))
//		return c.Change(state.Change{
//			Comment: "File " + a.Name + " is set for removal",
//			Changes: changes,
//			Expect:  func(f *system.Forecast) { expectGone(f, a.Name) },
//			Apply: func(w system.Writer) (state.Result, error) {
//				return state.Done("Removed file %s", a.Name).With(changes), remove(w, a.Name)
//			},
//		})
//	}
//
// An error fails the state, with its text as the comment and no changes. To
// report a failure together with changes, return Fail(...).With(changes).
package state

import (
	"context"
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Function is a state function, such as file.managed.
type Function struct {
	*call.Func[*Context, Result]
	// Watch is Salt's mod_watch. It runs when a watched state changed and the
	// function itself changed nothing, or for "listen". It may be nil.
	Watch *call.Func[*Context, Result]
	// Absorb is Salt's mod_aggregate. If the own arguments of two states allow
	// it, it adds the later one's work to whole, with which the first then
	// runs, and returns true. It may be nil.
	Absorb func(whole, first, later *value.Dict) bool
	// Verify looks for faults that the tree alone decides, such as a broken
	// template, for "pinch check". It may be nil.
	Verify func(*Context, call.Args) error
	// Passive reports whether an argument lets the function do nothing but read,
	// up to its first Change, whose error it must return. If all do, the engine
	// may try it ahead of its turn. It may be nil.
	Passive func(argument string, v value.Value) bool
	// ReadAhead runs on another core while a plan with the function is made. It
	// only fills caches that are checked at each use. It may be nil.
	ReadAhead func(*system.Host)
}

// Declare makes a state function. The engine keeps the arguments that all
// states share (requisites, onlyif, order and so on) to itself, unless the
// struct A declares them. A state that declares check_cmd runs it itself.
func Declare[A any](name, doc string, fn func(*Context, A) (Result, error)) *Function {
	return &Function{Func: call.Declare(name, doc, fn)}
}

// DeclareWatched makes a state function that reacts to "watch".
func DeclareWatched[A any](name, doc string, fn, watch func(*Context, A) (Result, error)) *Function {
	return &Function{Func: call.Declare(name, doc, fn), Watch: call.Declare(name, doc, watch)}
}

// Verified sets the function's Verify.
func Verified[A any](f *Function, verify func(*Context, A) error) *Function {
	declared := call.Declare(f.Name, "", func(c *Context, a A) (struct{}, error) { return struct{}{}, verify(c, a) })
	f.Verify = func(c *Context, args call.Args) error {
		_, err := declared.Call(c, args)
		return err
	}
	return f
}

// PassiveWith sets the function's Passive to accept its name, and these arguments.
func PassiveWith(f *Function, arguments ...string) *Function {
	f.Passive = func(argument string, _ value.Value) bool {
		return argument == "name" || slices.Contains(arguments, argument)
	}
	return f
}

// Alias returns the same function under another name.
func (f *Function) Alias(name string) *Function {
	alias := *f
	alias.Func = f.Func.Alias(name)
	return &alias
}

// Context is the setting of one state call.
type Context struct {
	*minion.Context
	// Chunk is the state being run, and Chunks all of the run's, in order.
	Chunk  *Chunk
	Chunks []*Chunk
	// Triggers are the watched states that changed, in a call of Watch.
	Triggers []*Chunk
	// Stray reports an extra argument that nothing used. It warns, or under
	// --strict returns an error. The engine does this itself unless the state
	// collects "**kwargs".
	Stray func(argument string) error
}

// Change is one step towards a state's goal.
type Change struct {
	// Comment and Changes are what a dry run reports.
	Comment string
	Changes *value.Dict
	// Expect tells the later states of a dry run what the step would leave
	// behind. If it is nil, they assume that it may create anything.
	Expect func(*system.Forecast)
	// Preview, if set, gives a dry run's result in place of Comment and Changes.
	Preview func() (Result, error)
	// Apply makes the change and returns what really happened.
	Apply func(system.Writer) (Result, error)
	// Outcome, in place of Apply, is the real result of a step that writes
	// nothing, so that what was observed of the host still holds after it.
	Outcome *Result
}

// NothingNew is the Expect of a change that creates nothing which a later
// state could need.
func NothingNew(*system.Forecast) {}

// Change carries out a step, or in a dry run predicts it. A state may observe
// again afterwards, and take more steps.
func (c *Context) Change(step Change) (Result, error) {
	if err := context.Cause(c.Host.Context); err != nil {
		return Result{}, err
	}
	if c.OnTrial {
		return Result{}, minion.ErrOnTrial
	}
	forecast := c.Host.Forecast
	if forecast == nil && step.Outcome != nil {
		return *step.Outcome, nil
	}
	if forecast == nil {
		return system.Write(c.Host, step.Apply)
	}
	if step.Expect != nil {
		step.Expect(forecast)
	} else {
		forecast.ExpectAnything()
	}
	if step.Preview != nil {
		return step.Preview()
	}
	return Result{Status: Pending, Comment: step.Comment, Changes: step.Changes}, nil
}
