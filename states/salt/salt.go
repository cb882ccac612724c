// Package salt holds the states of an orchestration, which drive the hosts of the roster.
package salt

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/fleet"
	"pinch/internal/output"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/internal/words"
)

// Functions returns the module.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("salt.state", "Applies states on hosts of the roster.", applyStates),
		state.Declare("salt.function", "Calls an execution function on hosts of the roster.", callFunction),
		state.Declare("salt.runner", "Calls a runner on the control node.", callRunner),
	}
}

type stateArgs struct {
	Name string `arg:"name" doc:"Any name."`
	rollout
	Highstate  bool            `arg:"highstate=None" doc:"Apply what the top file assigns."`
	SLS        shell.CommaList `arg:"sls=None" doc:"The SLS files to apply."`
	Top        string          `arg:"top=None" doc:"Apply what this top file assigns."`
	Saltenv    value.Value     `arg:"saltenv=None" doc:"The environment."`
	Pillarenv  value.Value     `arg:"pillarenv=None" doc:"The one pillar environment to read."`
	Pillar     value.Value     `arg:"pillar=None" doc:"Data to merge over each host's pillar."`
	Exclude    value.Value     `arg:"exclude=None" doc:"SLS names or IDs to leave out."`
	Concurrent value.Value     `arg:"concurrent=False" doc:"Run beside another run on the host."`
	Queue      value.Value     `arg:"queue=False" doc:"Wait for another run on the host to end."`
	Test       value.Value     `arg:"test=None" doc:"Predict the changes and make none. False does not override a dry run of the orchestration."`
	AllowFail  int             `arg:"allow_fail=0" doc:"Succeed although this many hosts fail."`
	_          call.Ignored    `arg:"orchestration_jid=None"`
}

func applyStates(c *state.Context, a *stateArgs) (state.Result, error) {
	function, args := "state.sls", call.Args{Keywords: value.NewDict()}
	switch {
	case a.Highstate:
		function = "state.highstate"
	case a.Top != "":
		function, args.Positional = "state.top", []value.Value{value.String(a.Top)}
	case len(a.SLS) > 0:
		args.Positional = []value.Value{value.StringList(a.SLS...)}
	default:
		return state.Fail("No highstate or sls specified, no execution made"), nil
	}
	for name, given := range map[string]value.Value{
		"saltenv": a.Saltenv, "pillarenv": a.Pillarenv, "pillar": a.Pillar, "exclude": a.Exclude, "concurrent": a.Concurrent, "queue": a.Queue, "test": a.Test,
	} {
		if !value.IsNone(given) {
			args.Keywords.Set(name, given)
		}
	}
	run := func() (state.Result, error) {
		t, err := a.run(c, fleet.Call{Line: []string{function}, Args: &args}, a.AllowFail)
		if err != nil {
			return state.Result{}, err
		}
		return a.judge(t), nil
	}
	return c.Change(state.Change{
		Expect: state.NothingNew,
		Apply:  func(system.Writer) (state.Result, error) { return run() },
		Preview: func() (state.Result, error) {
			args.Keywords.Set("test", value.True)
			return run()
		},
	})
}

func (a *stateArgs) judge(t *tally) state.Result {
	if len(t.returns) == 0 {
		return t.nobody("No minions returned")
	}
	var result state.Result
	var same, updated, faults []string
	changes := value.NewDict()
	for _, r := range t.returns {
		_, isRun := r.Value.(*value.Dict)
		if !isRun {
			faults = append(faults, fmt.Sprintf("\nMinion %s returned errors: %s", r.ID, strings.Join(value.Strings(r.Value), "; ")))
		}
		if r.Retcode == 0 && !output.Changed(r.Value) {
			same = append(same, r.ID)
			continue
		}
		if isRun {
			updated = append(updated, r.ID)
		}
		if changes.Set(r.ID, r.Value); isPending(r.Value) {
			result.Status = state.Pending
		}
	}
	if changes.Len() > 0 {
		result.Changes = value.NewDict().Set("out", value.String("highstate")).Set("ret", changes)
	}
	if len(t.failed) > a.AllowFail {
		result.Status, result.Comment = state.Failed, "Run failed on minions: "+strings.Join(t.failed, ", ")
	} else {
		result.Comment = "States ran successfully." + sentence(" Updating", updated) + sentence(" No changes made to", same)
	}
	result.Comment += strings.Join(faults, "") + t.omissions()
	return result
}

func isPending(run value.Value) bool {
	states, _ := run.(*value.Dict)
	for _, entry := range states.All() {
		if fields, ok := entry.(*value.Dict); ok && value.IsNone(fields.Get("result")) {
			return true
		}
	}
	return false
}

func sentence(start string, ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return start + " " + strings.Join(ids, ", ") + "."
}

type functionArgs struct {
	Name string `arg:"name" doc:"The execution function."`
	rollout
	Arg   value.Value      `arg:"arg=None" doc:"Its arguments. One of the form name=value is a keyword argument."`
	Kwarg *value.Dict      `arg:"kwarg=None" doc:"Its keyword arguments."`
	_     call.Unsupported `arg:"fail_function=None"`
}

func (a *functionArgs) arguments() *call.Args {
	args, given := &call.Args{Keywords: value.NewDict()}, value.Items(a.Arg)
	if text, ok := a.Arg.(value.String); ok {
		given = value.StringList(strings.Fields(string(text))...).Items
	}
	for _, item := range given {
		text, _ := item.(value.String)
		if keyword, setting := words.CutKeyword(string(text)); keyword != "" {
			args.Keywords.Set(keyword, words.Value(setting))
		} else {
			args.Positional = append(args.Positional, item)
		}
	}
	args.Keywords.Update(a.Kwarg)
	return args
}

func callFunction(c *state.Context, a *functionArgs) (state.Result, error) {
	return c.Change(state.Change{
		Comment: fmt.Sprintf("Function %s would be executed on target %s", a.Name, value.Str(a.Target)),
		Expect:  state.NothingNew,
		Apply: func(system.Writer) (state.Result, error) {
			t, err := a.run(c, fleet.Call{Line: []string{a.Name}, Args: a.arguments()}, 0)
			if err != nil {
				return state.Result{}, err
			}
			if len(t.returns) == 0 {
				return t.nobody("No minions responded"), nil
			}
			result, returns := state.Done("Function ran successfully."), value.NewDict()
			if len(t.failed) > 0 {
				result = state.Fail("Running function %s failed on minions: %s", a.Name, strings.Join(t.failed, ", "))
			}
			for _, r := range t.returns {
				returns.Set(r.ID, r.Value)
			}
			result.Comment += sentence(" Function "+a.Name+" ran on", value.Strings(value.NewList(returns.Keys()...))) + t.omissions()
			return result.With(value.NewDict().Set("ret", returns)), nil
		},
	})
}

type runnerArgs struct {
	Name      string        `arg:"name" doc:"The runner, such as state.orchestrate."`
	Arg       []value.Value `arg:"arg=None" doc:"Its arguments."`
	Saltenv   value.Value   `arg:"saltenv=None" doc:"Passed on to it."`
	Arguments *value.Dict   `arg:"**kwargs" doc:"Its keyword arguments."`
}

func callRunner(c *state.Context, a *runnerArgs) (state.Result, error) {
	function, err := fleet.Runner(a.Name)
	if err != nil {
		return state.Result{}, err
	}
	args := call.Args{Positional: slices.Clone(a.Arg), Keywords: a.Arguments.Clone()}
	if inner, ok := args.Keywords.Delete("kwarg").(*value.Dict); ok {
		args.Keywords.Update(inner)
	}
	if a.Saltenv != nil {
		args.Keywords.Set("saltenv", a.Saltenv)
	}
	return c.Change(state.Change{
		Comment: fmt.Sprintf("Runner function '%s' would be executed.", a.Name),
		Apply: func(system.Writer) (state.Result, error) {
			master, err := c.AsMaster()
			if err != nil {
				return state.Result{}, err
			}
			returned, retcode, err := master.CallForRetcode(function, args)
			if err != nil {
				return state.Result{}, fmt.Errorf("the runner %s failed: %w", a.Name, err)
			}
			result := state.Done("Runner function '%s' executed.", a.Name)
			if retcode != 0 {
				result = state.Fail("Runner function '%s' failed.", a.Name)
			}
			return result.With(value.NewDict().Set("return", returned)), nil
		},
	})
}
