// Package test holds states that only pretend, for trying out a tree's logic.
package test

import (
	"cmp"
	"math/rand/v2"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("test.nop", "Does nothing. Use it to group requisites.", nop, react[nopArgs]),
		state.DeclareWatched("test.succeed_without_changes", "Succeeds, and reports no changes.", succeedWithoutChanges, react[args]),
		state.DeclareWatched("test.succeed_with_changes", "Succeeds, and reports changes.", succeedWithChanges, react[args]),
		state.DeclareWatched("test.fail_without_changes", "Fails, and reports no changes.", failWithoutChanges, react[args]),
		state.DeclareWatched("test.fail_with_changes", "Fails, and reports changes.", failWithChanges, react[args]),
		state.DeclareWatched("test.configurable_test_state", "Gives the result and the changes that it is told to.", configurable, react[configurableArgs]),
		state.DeclareWatched("test.show_notification", "Shows a text in the run's output.", showNotification, react[notificationArgs]),
		state.DeclareWatched("test.check_pillar", "Fails unless the pillar has some keys, with values of the right types.", checkPillar, react[pillarArgs]),
	}
}

type named struct {
	Name string `arg:"name" doc:"Any name."`
}

type nopArgs struct {
	named
	Anything *value.Dict `arg:"**kwargs" doc:"Anything, for 'use' to copy."`
}

type args struct {
	named
	Comment string      `arg:"comment=None" doc:"The comment."`
	_       call.Strays `arg:"**kwargs"`
}

func pretended() *value.Dict {
	return value.NewDict().Set("testing", state.OldNew(value.String("Unchanged"), value.String("Something pretended to change")))
}

// pretend gives one result in a real run, and another in a dry one.
func pretend(c *state.Context, actual, predicted state.Result) (state.Result, error) {
	return c.Change(state.Change{
		Expect:  state.NothingNew,
		Preview: func() (state.Result, error) { return predicted, nil },
		Outcome: &actual,
	})
}

func pending(comment string) state.Result {
	return state.Result{Status: state.Pending, Comment: "If we weren't testing, this would be " + comment, Changes: pretended()}
}

func nop(*state.Context, *nopArgs) (state.Result, error) { return state.Done("Success!"), nil }

func succeedWithoutChanges(_ *state.Context, a *args) (state.Result, error) {
	return state.Result{Comment: cmp.Or(a.Comment, "Success!")}, nil
}

func succeedWithChanges(c *state.Context, a *args) (state.Result, error) {
	return pretend(c, state.Result{Comment: cmp.Or(a.Comment, "Success!"), Changes: pretended()}, pending("successful with changes"))
}

func failWithoutChanges(c *state.Context, a *args) (state.Result, error) {
	return pretend(c, state.Fail("%s", cmp.Or(a.Comment, "Failure!")), state.Fail("If we weren't testing, this would be a failure!"))
}

func failWithChanges(c *state.Context, a *args) (state.Result, error) {
	return pretend(c, state.Fail("%s", cmp.Or(a.Comment, "Failure!")).With(pretended()), pending("failed with changes"))
}

// coin is True, False or Random.
type coin struct{ heads, random bool }

func (c *coin) Unpack(v value.Value) error {
	fixed, isBool := v.(value.Bool)
	if *c = (coin{heads: bool(fixed)}); isBool {
		return nil
	}
	if !strings.EqualFold(value.Str(v), "random") {
		return call.Expected("True, False or Random", v)
	}
	*c = coin{heads: rand.IntN(2) == 0, random: true}
	return nil
}

type configurableArgs struct {
	named
	Changes         coin     `arg:"changes=True" doc:"Whether to report changes: True, False or Random."`
	Result          coin     `arg:"result=True" doc:"Whether to succeed: True, False or Random."`
	Comment         string   `arg:"comment=''" doc:"The comment."`
	Warnings        []string `arg:"warnings=None" doc:"Warnings to report."`
	FailInDryRunToo bool     `arg:"allow_test_mode_failure=False" doc:"Fail in a dry run too."`
}

func configurable(c *state.Context, a *configurableArgs) (state.Result, error) {
	actual := state.Result{Comment: a.Comment, Warnings: a.Warnings}
	if a.Changes.heads {
		actual.Changes = pretended()
	}
	predicted := actual
	predicted.Comment = cmp.Or(a.Comment, "This is a test")
	if a.Changes != (coin{}) {
		predicted.Status = state.Pending
	}
	if !a.Result.heads {
		actual.Status = state.Failed
	}
	if a.FailInDryRunToo && a.Result == (coin{}) {
		predicted.Status = state.Failed
	}
	return pretend(c, actual, predicted)
}

type notificationArgs struct {
	named
	Text value.Value `arg:"text=None" doc:"The text."`
	_    call.Strays `arg:"**kwargs"`
}

func showNotification(_ *state.Context, a *notificationArgs) (state.Result, error) {
	if !value.Truth(a.Text) {
		return state.Result{}, call.BadArgument("text", "test.show_notification needs the argument 'text'")
	}
	return state.Result{Comment: strings.Join(value.Strings(a.Text), "\n")}, nil
}

// react reports which watched states changed, unless the state's own result,
// comment or changes say otherwise.
func react[A any](c *state.Context, _ *A) (state.Result, error) {
	changed := value.NewList()
	for _, need := range c.Chunk.Needs {
		for _, trigger := range c.Triggers {
			if need.Chunk == trigger && need.Kind == "watch" {
				changed.Append(value.String(trigger.Module + ": " + trigger.ID))
				break
			}
		}
	}
	own := c.Chunk.Args
	result := state.Done("Watch statement fired.").With(value.NewDict().Set("Requisites with changes", changed))
	if own.Has("comment") {
		result.Comment = own.Text("comment")
	}
	if own.Has("changes") {
		result.Changes = own.Dict("changes")
	}
	if own.Has("result") && !value.Truth(own.Get("result")) {
		result.Status = state.Failed
	}
	return result, nil
}
