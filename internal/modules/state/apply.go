package state

import (
	"slices"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/value"
)

func (m module) running() []*minion.Function {
	return []*minion.Function{
		call.Declare("state.apply", "Applies SLS files, or with none those that the top file assigns to this host.", m.apply),
		call.Declare("state.test", "Is `state.apply` with `test=True`.", m.test),
		call.Declare("state.highstate", "Applies the SLS files that the top file assigns to this host.", m.highstate),
		call.Declare("state.top", "Is `state.highstate` with another top file.", m.top),
		call.Declare("state.sls", "Applies SLS files.", m.sls),
		call.Declare("state.startup", "Applies what the option `startup_states` names, as a starting minion would.", m.startup),
		call.Declare("state.sls_id", "Applies one ID of some SLS files, after the states that it needs.", m.slsID),
		call.Declare("state.single", "Applies one state function.", m.single),
		call.Declare("state.low", "Applies one state of the low state, and returns its result.", m.low),
		call.Declare("state.running", "Says which other process is applying states, if one is.", otherRun),
		call.Declare("state.high", "Applies a high state given as data.", m.high),
		call.Declare("state.template", "Applies one SLS file on this host, which may include no other.", m.template),
		call.Declare("state.template_str", "Applies the text of an SLS, which may include no other.", m.templateText),
	}
}

type highstateArgs struct {
	settings
	Exclude   value.Value     `arg:"exclude=None" doc:"SLS names to leave out, or a list of 'sls: name' and 'id: name'."`
	Whitelist shell.CommaList `arg:"whitelist=None" doc:"Of the top file's SLS names, apply only these."`
	Terse     value.Value     `arg:"terse=None" doc:"With --state-output=filter, the results to show on one line."`
	_         call.Ignored    `arg:"cache_name='highstate'"`
}

type applyArgs struct {
	Mods  shell.CommaList `arg:"mods=None" doc:"SLS names or globs, with commas between."`
	Extra []string        `arg:"*args" doc:"Refused: a space in place of a comma must not drop an SLS."`
	highstateArgs
}

type slsArgs struct {
	Mods shell.CommaList `arg:"mods" doc:"SLS names or globs, with commas between."`
	highstateArgs
}

func (m module) apply(c *minion.Context, a *applyArgs) (value.Value, error) {
	if len(a.Extra) > 0 {
		return nil, call.BadArgument("", "put commas between SLS names, not spaces: %s", strings.Join(append(a.Mods, a.Extra...), ","))
	}
	if len(a.Mods) == 0 {
		return m.highstate(c, &a.highstateArgs)
	}
	return m.sls(c, &slsArgs{a.Mods, a.highstateArgs})
}

func (m module) test(c *minion.Context, a *applyArgs) (value.Value, error) {
	a.Test = value.True
	return m.apply(c, a)
}

func (m module) sls(c *minion.Context, a *slsArgs) (value.Value, error) {
	if len(a.Mods) == 0 {
		return nil, call.BadArgument("mods", "state.sls needs the name of an SLS")
	}
	if refusals := disabledSLS(c, a.Mods); len(refusals) > 0 {
		c.SetRetcode(CompileFailure)
		return value.StringList(refusals...), nil
	}
	a.filterOutput(c)
	return a.locked(c, func(run *minion.Context) (value.Value, error) {
		high, err := compile(run, a.Mods)
		if err != nil {
			return nil, err
		}
		return m.run(run, a.excluding(high))
	})
}

func (m module) highstate(c *minion.Context, a *highstateArgs) (value.Value, error) {
	if len(disabledSLS(c, []string{"highstate"})) > 0 {
		c.SetRetcode(CompileFailure)
		return value.StringList("Salt highstate run is disabled. To re-enable, run state.enable highstate"), nil
	}
	a.filterOutput(c)
	return a.locked(c, func(run *minion.Context) (value.Value, error) {
		refs, err := converge.Top(run)
		if err != nil {
			return nil, err
		}
		if len(refs) == 0 {
			return noTopMatch(run), nil
		}
		if len(a.Whitelist) > 0 {
			refs = slices.DeleteFunc(refs, func(ref converge.Ref) bool { return !slices.Contains(a.Whitelist, ref.SLS) })
		}
		high, err := converge.Compile(run, refs)
		if err != nil {
			return nil, err
		}
		return m.run(run, a.excluding(high))
	})
}

func (a *highstateArgs) excluding(high *converge.High) *converge.High {
	excludes := value.Items(a.Exclude)
	if text, ok := a.Exclude.(value.String); ok {
		excludes = value.StringList(strings.Split(string(text), ",")...).Items
	}
	high.Exclude(excludes)
	return high
}

// filterOutput passes on what --state-output=filter reads from these arguments.
func (a *highstateArgs) filterOutput(c *minion.Context) {
	for option, setting := range map[string]value.Value{"state_output_terse": a.Terse, "state_output_exclude": a.Exclude} {
		if setting != nil && c.Direct {
			c.Opts.Set(option, setting)
		}
	}
}

func whyNoTopMatch(c *minion.Context) string {
	var roots []string
	for _, root := range c.Files.Roots(c.Saltenv) {
		roots = append(roots, root.Name)
	}
	return "No Top file or master_tops data matches found. No " + c.Opts.Text("state_top") + " in " +
		strings.Join(roots, " or ") + " has a target that matches the ID '" + c.Config.ID() + "'."
}

func noTopMatch(c *minion.Context) value.Value {
	c.SetRetcode(StateFailure)
	return value.NewDict().Set("no_|-states_|-states_|-None", value.NewDict().
		Set("result", value.False).Set("comment", value.String(whyNoTopMatch(c))).Set("name", value.String("No States")).
		Set("changes", value.NewDict()).Set("__run_num__", value.Int(0)))
}

func (m module) run(c *minion.Context, high *converge.High) (value.Value, error) {
	plan, err := m.plan(c, high)
	if err != nil {
		return nil, err
	}
	return finish(c, plan.Run()), nil
}

func finish(c *minion.Context, report converge.Report) value.Value {
	if report.Failed() {
		c.SetRetcode(StateFailure)
	}
	return report.Value(c.Secrets)
}

type topArgs struct {
	File string `arg:"topfn" doc:"The top file's path in the file roots."`
	highstateArgs
}

func (m module) top(c *minion.Context, a *topArgs) (value.Value, error) {
	other := *c
	other.Opts = c.Opts.Clone().Set("state_top", value.String(strings.TrimPrefix(a.File, "salt://")))
	return m.highstate(&other, &a.highstateArgs)
}

func (m module) startup(c *minion.Context, a *highstateArgs) (value.Value, error) {
	switch kind := c.Opts.Text("startup_states"); kind {
	case "":
		return value.NewDict(), nil
	case "highstate":
		return m.highstate(c, a)
	case "sls":
		return m.sls(c, &slsArgs{value.Strings(c.Opts.Get("sls_list")), *a})
	case "top":
		return m.top(c, &topArgs{c.Opts.Text("top_file"), *a})
	default:
		return nil, diag.Errorf(c.Config.Pos("startup_states"), "startup_states must be highstate, sls or top, not '%s'", kind)
	}
}

type slsIDArgs struct {
	ID   string          `arg:"id_" doc:"The ID."`
	Mods shell.CommaList `arg:"mods" doc:"SLS names, with commas between."`
	settings
}

// slsID heeds neither extend nor exclude, as in Salt.
func (m module) slsID(c *minion.Context, a *slsIDArgs) (value.Value, error) {
	return a.locked(c, func(run *minion.Context) (value.Value, error) {
		high, err := compile(run, a.Mods)
		if err != nil {
			return nil, err
		}
		high.InvertRequisites(disabledRequisites(run))
		plan, err := high.Lower(m.states, disabledRequisites(run))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(plan.IDs(), a.ID) {
			return nil, diag.Errorf(diag.Pos{}, "No matches for ID '%s' found in SLS '%s' within saltenv '%s'",
				a.ID, strings.Join(a.Mods, ","), run.Saltenv).WithHint(diag.DidYouMean(a.ID, plan.IDs()))
		}
		return finish(run, plan.RunID(a.ID)), nil
	})
}
