package converge

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/value"
)

// invocation is the call of one state function, or of its reaction to "watch".
type invocation struct {
	*runner
	c        *minion.Context
	chunk    *chunk
	reacting bool
	triggers []*state.Chunk
}

type retryPolicy struct {
	Until    bool    `arg:"until=True"`
	Attempts int     `arg:"attempts=2"`
	Interval float64 `arg:"interval=30"`
	Splay    int     `arg:"splay=0"`
}

// withRetries also reports whether a guard such as "unless" skipped the state.
func (i invocation) withRetries() (result state.Result, guarded bool) {
	written := i.chunk.Args.Get("retry")
	if _, disabled := i.refusal(); disabled || written == nil || written == value.Value(value.False) {
		return i.once()
	}
	options, _ := written.(*value.Dict)
	policy, err := call.Bind[retryPolicy]("retry", call.Args{Keywords: options})
	if err != nil {
		return state.Fail("%v", diag.At(i.chunk.argumentPos("retry"), err)), false
	}
	result, guarded = i.once()
	if i.c.Host.Forecast != nil {
		result.Comment += fmt.Sprintf("  The state would be retried every %v seconds (with a splay of up to %d seconds) "+
			"a maximum of %d times or until a result of %s is returned", policy.Interval, policy.Splay, policy.Attempts, value.Str(value.Bool(policy.Until)))
		return result, guarded
	}
	history := ""
	for attempt := 1; attempt < policy.Attempts && (result.Status == state.Succeeded) != policy.Until; attempt++ {
		pause := policy.Interval + float64(rand.IntN(max(policy.Splay, 0)+1))
		if i.c.Host.Sleep(time.Duration(pause*float64(time.Second))) != nil {
			break
		}
		history += fmt.Sprintf("Attempt %d: Returned a result of \"%s\", with the following comment: \"%s\"\n",
			attempt, value.Str(result.Status.Value()), result.Comment)
		i.nextNumber() // Salt numbers each attempt.
		result, guarded = i.once()
	}
	result.Comment = history + result.Comment
	return result, guarded
}

func (i invocation) once() (result state.Result, guarded bool) {
	defer func() {
		// One state's bug must not lose the report of what has changed.
		if bug := recover(); bug != nil {
			result = state.Fail("internal error in %s; please report it: %v\n%s", i.chunk.FullFunction(), bug, debug.Stack())
		}
	}()
	if refusal, disabled := i.refusal(); disabled {
		return refusal, false
	}
	if i.log.Enabled(diag.LevelInfo) {
		i.log.Infof("Executing state %s for [%s]", i.chunk.FullFunction(), i.chunk.shownName())
	}
	result, guarded, err := i.call()
	if err != nil {
		result = i.failure(err)
	}
	if i.chunk.Args.Has("check_cmd") && result.Status != state.Pending && i.chunk.function != nil &&
		i.chunk.function.Signature().Param("check_cmd") == nil {
		checked := i.checkCmd()
		result.Status, result.Comment = checked.Status, checked.Comment
	}
	return result, guarded
}

func (i invocation) call() (result state.Result, guarded bool, err error) {
	function := i.chunk.function
	if function == nil {
		// An earlier state may have installed what the tree's module needs.
		if function, _ = i.states.Find(i.chunk.FullFunction()); function == nil {
			return result, false, i.missingFunction(i.chunk)
		}
		i.chunk.function = function
	}
	if i.c, err = i.setting(); err != nil {
		return result, false, err
	}
	if comment, skip, err := i.guards(); skip || err != nil {
		return state.Result{Comment: comment}, skip, err
	}
	if i.c.Mocked {
		return state.Done("Not called, mocked"), false, nil
	}
	target := function.Func
	if i.reacting {
		target = function.Watch
	}
	noteSecrets(i.c, i.chunk) // An earlier state may have refreshed the pillar.
	arguments, err := i.arguments(target.Signature())
	if err != nil {
		return result, false, err
	}
	c := &state.Context{Context: i.c, Chunk: &i.chunk.Chunk, Chunks: i.public, Triggers: i.triggers, Stray: i.stray}
	result, err = target.Call(c, arguments)
	return result, false, err
}

// noteSecrets hides what comes from contents_pillar wherever else it shows.
func noteSecrets(c *minion.Context, of *chunk) {
	for _, path := range value.Items(of.Args.Get("contents_pillar")) {
		pillar, _ := c.Pillar() // The state reports a fault in it.
		switch found := nested.Find(pillar, path, of.Args.Text("contents_delimiter")); found.(type) {
		case value.String, *value.List:
			c.Secrets.AddFile(strings.Join(value.Strings(found), "\n"))
		}
	}
}

// setting applies saltenv, runas, umask and no_log to this call alone.
func (i invocation) setting() (*minion.Context, error) {
	args := i.chunk.Args
	c := *i.c
	c.Saltenv, c.Retcode = i.chunk.Env, nil
	if env := args.Text("saltenv"); env != "" && !value.Truth(c.Opts.Get("lock_saltenv")) {
		c.Saltenv = env
	}
	if !args.Has("runas") && !args.Has("umask") && !args.Has("no_log") {
		return &c, nil
	}
	if c.Host = new(*c.Host); i.chunk.isSecret() {
		c.Host.Log = nil
	}
	c.Host.Runas = args.Text("runas")
	if written := args.Get("umask"); !value.IsNone(written) {
		var umask shell.Umask
		if err := umask.Unpack(written); err != nil {
			return nil, call.BadArgument("umask", "%v", err)
		}
		c.Host.Umask = umask.Mode()
	}
	return &c, nil
}

// written returns the state's arguments, among which those of the engine are foreign.
func (i invocation) written(signature *call.Signature) (call.Args, error) {
	if i.chunk.Args.Has("provider") && signature.Param("provider") == nil {
		return call.Args{}, call.BadArgument("provider", "pinch does not implement the argument 'provider' of %s", i.chunk.FullFunction())
	}
	return call.Args{Keywords: i.chunk.Args, Foreign: isEngineArgument, Fleeting: i.c.OnTrial}, nil
}

// arguments is written, with slots filled in.
func (i invocation) arguments(signature *call.Signature) (call.Args, error) {
	args, err := i.written(signature)
	if args.Keywords.Has("template") { // It may change its variables, which states can share by a YAML anchor.
		args = signature.Own(args)
		args.Keywords = args.Keywords.DeepCopy()
	}
	for key, v := range args.Keywords.All() {
		if !slices.ContainsFunc(value.Items(v), hasSlot) {
			continue
		}
		if args = signature.Own(args); !args.Keywords.Contains(key) {
			continue
		}
		filled, err := fillSlots(i.c, v, 0)
		if err != nil {
			return args, call.BadArgument(value.Str(key), "%v", err)
		}
		args.Keywords.Put(key, filled)
	}
	return args, err
}

func (i invocation) stray(name string) error {
	if i.chunk.isForEngine(name) {
		return nil
	}
	if i.strict {
		return i.chunk.stray(name)
	}
	i.warnings.Lock()
	defer i.warnings.Unlock()
	i.warn(i.chunk.stray(name))
	return nil
}

func (i invocation) failure(err error) state.Result {
	if _, ok := errors.AsType[*call.ArgumentError](err); ok {
		err = i.placed(err)
	}
	return state.Failure(i.c.Host, err)
}

// placed gives an error that has no place that of its argument, or else of the state.
func (i invocation) placed(err error) error {
	argument := ""
	if bad, ok := errors.AsType[*call.ArgumentError](err); ok {
		argument = bad.Argument
	}
	return diag.At(i.chunk.argumentPos(argument), err)
}
