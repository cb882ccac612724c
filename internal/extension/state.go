package extension

import (
	"cmp"
	"slices"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

func (t *Tree) stateOverlay() call.Overlay[*state.Function] {
	return overlay[*state.Function]{t, States, func(name string, f *function) *state.Function {
		declared := &state.Function{Func: t.stateFunction(name, f)}
		if watch := f.functions["mod_watch"]; watch != nil {
			module, _, _ := strings.Cut(name, ".")
			declared.Watch = t.stateFunction(module+".mod_watch", watch)
		}
		return declared
	}}
}

// stateFunction runs the same Python in a dry run as in a real one, and the module heeds __opts__["test"].
func (t *Tree) stateFunction(name string, declared *function) *call.Func[*state.Context, state.Result] {
	return call.Dynamic(declared.doc, call.NewSignature(name, declared.params), func(c *state.Context, args call.Args) (state.Result, error) {
		f, err := t.current(c.Context, name, declared)
		if err != nil {
			return state.Result{}, err
		}
		k := &caller{Tree: t, c: c.Context, running: c, low: low(c.Chunk)}
		if strings.HasSuffix(name, ".mod_watch") {
			addWatchArguments(c, call.NewSignature(name, f.params), args.Keywords)
		}
		run := func() (state.Result, error) { return k.runState(name, f, args) }
		result, err := c.Change(state.Change{
			Expect:  state.NothingNew,
			Preview: run,
			Apply:   func(system.Writer) (state.Result, error) { return run() },
		})
		if c.Host.Forecast != nil && result.Status == state.Pending {
			c.Host.Forecast.ExpectAnything()
		}
		return result, err
	})
}

// low returns a state as Salt's modules know it.
func low(c *state.Chunk) *value.Dict {
	return value.NewDict().Set("state", value.String(c.Module)).Set("name", value.String(c.Name)).
		Set("__sls__", value.String(c.SLS)).Set("__env__", value.String(c.Env)).Set("__id__", value.String(c.ID)).
		Update(c.Args).Set("fun", value.String(c.Function))
}

func addWatchArguments(c *state.Context, signature *call.Signature, keywords *value.Dict) {
	watched := value.NewList()
	for _, need := range c.Chunk.Needs {
		if strings.HasPrefix(need.Kind, "watch") {
			watched.Append(low(need.Chunk))
		}
	}
	for name, v := range value.NewDict().Set("sfun", value.String(c.Chunk.Function)).Set("__reqs__", value.NewDict().Set("watch", watched)).All() {
		if signature.VarKeywords != nil || signature.Param(value.Str(name)) != nil {
			keywords.Put(name, v)
		}
	}
}

func (k *caller) runState(name string, f *function, args call.Args) (state.Result, error) {
	variables := value.NewDict()
	if strings.Contains(f.source.Text, "__lowstate__") {
		all := value.NewList()
		for _, chunk := range k.running.Chunks {
			all.Append(low(chunk))
		}
		variables.Set("__lowstate__", all)
	}
	if setUp := f.functions["mod_init"]; setUp != nil && !f.initialised.Load() {
		done, err := k.call("mod_init", setUp, call.Args{Positional: []value.Value{k.low}}, variables)
		if err != nil {
			return state.Result{}, err
		}
		f.initialised.Store(value.Truth(done))
	}
	returned, err := k.call(name, f, args, variables)
	if err != nil {
		return state.Result{}, err
	}
	return readResult(name, f, returned)
}

func readResult(name string, f *function, returned value.Value) (state.Result, error) {
	given, ok := returned.(*value.Dict)
	if !ok {
		return state.Result{}, diag.Errorf(f.pos(), "%s must return a dictionary, not %s", name, value.TypeName(returned))
	}
	if missing := slices.DeleteFunc([]string{"name", "result", "changes", "comment"}, given.Has); len(missing) > 0 {
		return state.Result{}, diag.Errorf(f.pos(), "the dictionary that %s returns lacks: %s", name, strings.Join(missing, ", "))
	}
	var result state.Result
	if result.Changes, ok = given.Delete("changes").(*value.Dict); !ok {
		return state.Result{}, diag.Errorf(f.pos(), "the 'changes' that %s returns must be a dictionary", name)
	}
	if verdict := given.Delete("result"); value.IsNone(verdict) {
		result.Status = state.Pending
	} else if !value.Truth(verdict) {
		result.Status = state.Failed
	}
	result.Comment = strings.Join(value.Strings(given.Delete("comment")), "\n")
	result.Warnings = value.Strings(given.Delete("warnings"))
	result.ForceWatch = value.Truth(given.Delete("force_mod_watch"))
	result.Extra = given
	return result, nil
}

// callState runs one of pinch's own states for __states__.
func (k *caller) callState(name string, args call.Args) (value.Value, error) {
	module, short, _ := strings.Cut(name, ".")
	reacting := short == "mod_watch"
	if reacting {
		short = args.Keywords.Text("sfun")
		args.Keywords.Delete("sfun")
	}
	function, err := k.states.BuiltIn().Lookup(module + "." + short)
	if err != nil {
		return nil, err
	}
	target := function.Func
	if reacting {
		if target = function.Watch; target == nil {
			return nil, call.BadArgument("sfun", "%s.%s does not react to watch", module, short)
		}
	}
	c := k.stateContext(module, short, target.Signature(), args)
	result, err := target.Call(c, args)
	if err != nil {
		result = state.Failure(c.Host, err)
	}
	returned := value.NewDict().Set("name", value.String(c.Chunk.Name)).Set("changes", result.Changes.Clone()).
		Set("result", result.Status.Value()).Set("comment", value.String(result.Comment)).Update(result.Extra)
	if len(result.Warnings) > 0 {
		returned.Set("warnings", value.StringList(result.Warnings...))
	}
	return returned, nil
}

func (k *caller) stateContext(module, function string, signature *call.Signature, args call.Args) *state.Context {
	c := *cmp.Or(k.running, &state.Context{Chunk: &state.Chunk{Env: k.c.Saltenv}})
	// A module sets the option to try a state out. Nothing makes a dry run a real one.
	if c.Context = k.c; value.Truth(k.c.Opts.Get("test")) {
		c.Context = converge.DryRun(k.c)
	}
	chunk := *c.Chunk
	chunk.Module, chunk.Function, chunk.Args = module, function, args.Keywords.Clone()
	for i, v := range args.Positional {
		if p := signature.ParamAt(i); p != nil {
			chunk.Args.Set(p.Name, v)
		}
	}
	chunk.Name = chunk.Args.Text("name")
	c.Chunk = &chunk
	c.Stray = func(argument string) error {
		k.c.Log.Debugf("%v", signature.Unknown(argument)) // Modules pass on whatever they were given.
		return nil
	}
	return &c
}
