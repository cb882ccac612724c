// Package module holds the states that call execution functions.
package module

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*state.Function {
	idle := func(*state.Context, *args) (state.Result, error) { return state.Result{}, nil }
	wait := state.Verified(state.DeclareWatched("module.wait", "Is `module.run`, but only when a watched state changes.", idle, run), verify)
	return []*state.Function{
		state.Verified(state.DeclareWatched("module.run", "Calls execution functions: each argument whose name has a dot, or else `name`.", run, run), verify),
		wait, wait.Alias("module.watch"),
	}
}

type args struct {
	Name     string      `arg:"name" doc:"The function, in the old style."`
	Returner string      `arg:"returner=None" doc:"In the old style, one of the tree's returners, which gets the result too."`
	Keywords *value.Dict `arg:"**kwargs" doc:"In the new style, 'module.function: [arguments]'. In the old, the function's arguments, with m_name, m_names, m_fun, m_state and m_saltenv for those that a state has too."`
}

func (a *args) isOldStyle() bool {
	return a.Keywords.Len() == 0 || a.Returner != "" || slices.ContainsFunc(a.Keywords.Keys(), func(key value.Value) bool { return !strings.Contains(value.Str(key), ".") })
}

func verify(c *state.Context, a *args) error {
	if a.isOldStyle() {
		return c.Resolve(a.Name)
	}
	_, err := functionsOf(c, a.Keywords)
	return err
}

func run(c *state.Context, a *args) (state.Result, error) {
	if a.isOldStyle() {
		return runNamed(c, a)
	}
	return runEach(c, a.Keywords)
}

// functionsOf reads the new style, in which "module.function:label" calls one function twice.
func functionsOf(c *state.Context, calls *value.Dict) (names []string, err error) {
	for key := range calls.Iterate() {
		name, _, _ := strings.Cut(value.Str(key), ":")
		if _, err := c.Functions.Lookup(name); err != nil {
			return nil, call.BadArgument(value.Str(key), "%v", err)
		}
		names = append(names, name)
	}
	return names, nil
}

func runEach(c *state.Context, calls *value.Dict) (state.Result, error) {
	names, err := functionsOf(c, calls)
	if err != nil {
		return state.Result{}, err
	}
	result, err := c.Change(state.Change{
		Comment: "Function " + strings.Join(names, ", ") + " to be executed.",
		Apply: func(system.Writer) (state.Result, error) {
			var failures, successes []string
			changes := value.NewDict()
			for i, key := range calls.Keys() {
				label := value.Str(key)
				returned, err := c.Call(names[i], call.Mixed(calls.Lookup(key)))
				switch {
				case err != nil:
					failures = append(failures, "'"+label+"' failed: "+err.Error())
				case returned == value.Value(value.False):
					failures = append(failures, "'"+label+"': False")
				case !succeeded(returned):
					failures = append(failures, "'"+label+"' failed: "+commentOf(returned, cmp.Or(failedStates(returned), "(error message N/A)")))
				default:
					successes = append(successes, label+": "+commentOf(returned, "Success"))
					changes.Put(key, returned)
				}
			}
			return outcome(len(failures) == 0, strings.Join(append(failures, successes...), ", "), changes), nil
		},
	})
	result.Extra = value.NewDict().Set("name", value.NewList(calls.Keys()...))
	return result, err
}

func outcome(succeeded bool, comment string, changes *value.Dict) state.Result {
	if succeeded {
		return state.Done("%s", comment).With(changes)
	}
	return state.Fail("%s", comment).With(changes)
}

func commentOf(returned value.Value, fallback string) string {
	data, ok := returned.(*value.Dict)
	switch {
	case !ok:
		return value.Str(returned)
	case data.Has("comment"):
		return value.Str(data.Get("comment"))
	}
	return fallback
}

// failedStates tells what went wrong in a nested run, of which nothing else is reported.
func failedStates(returned value.Value) (lines string) {
	run, _ := returned.(*value.Dict)
	for _, v := range run.All() {
		if result, _ := v.(*value.Dict); result.Has("__id__") && !succeeded(result) {
			lines += "\n" + result.Text("__id__") + ": " + result.Text("comment")
		}
	}
	return lines
}

// succeeded is false for False, and for data that holds "result: False" or a
// retcode other than 0 at any depth.
func succeeded(returned value.Value) bool {
	return returned != value.Value(value.False) && !reportsFailure(returned, 0)
}

func reportsFailure(v value.Value, depth int) bool {
	data, _ := v.(*value.Dict)
	if data.Get("result") == value.Value(value.False) || data.Has("retcode") && !value.Equal(data.Get("retcode"), value.Int(0)) {
		return true
	}
	for _, child := range data.All() {
		if depth < value.MaxDepth && reportsFailure(child, depth+1) {
			return true
		}
	}
	return false
}

// runNamed is the old style.
func runNamed(c *state.Context, a *args) (state.Result, error) {
	function, err := c.Functions.Lookup(a.Name)
	if err != nil {
		return state.Result{}, call.BadArgument("name", "%v", err)
	}
	arguments, err := namedArguments(c, function.Signature(), a.Keywords.Clone())
	if err != nil {
		return state.Result{}, err
	}
	send := func(*value.Dict) error { return nil }
	if a.Returner != "" { // A misspelled one is found before the function runs, so no result is lost.
		if send, err = c.Extensions.Returner(c.Context, a.Returner); err != nil {
			return state.Result{}, call.BadArgument("returner", "%v", err)
		}
	}
	return c.Change(state.Change{
		Comment: "Module function " + a.Name + " is set to execute",
		Apply: func(system.Writer) (state.Result, error) {
			returned, err := c.Call(a.Name, arguments)
			if err != nil {
				return state.Fail("Module function %s threw an exception. Exception: %v", a.Name, err), nil
			}
			changes := value.NewDict().Set("ret", returned)
			if err := send(changes.Clone().Set("id", c.Opts.Get("id")).Set("fun", value.String(a.Name)).Set("jid", minion.JobID())); err != nil {
				return state.Fail("Module function %s executed, but the returner %s failed: %v", a.Name, a.Returner, err).With(changes), nil
			}
			return outcome(succeeded(returned), "Module function "+a.Name+" executed", changes), nil
		},
	})
}

func namedArguments(c *state.Context, signature *call.Signature, given *value.Dict) (call.Args, error) {
	arguments := call.Args{Keywords: value.NewDict()}
	take := func(name string) value.Value {
		if given.Has("m_" + name) {
			return given.Delete("m_" + name)
		}
		return given.Delete(name)
	}
	var rest []value.Value
	if signature.VarArgs != nil {
		rest = value.Items(take(signature.VarArgs.Name))
	}
	for i, param := range signature.Params {
		switch v := take(param.Name); {
		case len(rest) > 0 && signature.ParamAt(i) == param:
			arguments.Positional = append(arguments.Positional, cmp.Or(v, param.Default, value.Value(value.None)))
		case v != nil:
			arguments.Keywords.Set(param.Name, v)
		}
	}
	arguments.Positional = append(arguments.Positional, rest...)
	if more, ok := given.Get("kwargs").(*value.Dict); ok {
		arguments.Keywords.Update(more)
		given.Delete("kwargs")
	}
	for stray := range given.Iterate() {
		if err := c.Stray(value.Str(stray)); err != nil {
			return arguments, err
		}
	}
	return arguments, nil
}
