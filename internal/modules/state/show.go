package state

import (
	"slices"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/value"
)

type showArgs struct {
	Mods shell.CommaList `arg:"mods" doc:"SLS names or globs, with commas between."`
	settings
}

// view shows one side of a high state.
type view func(*minion.Context, *converge.High) (value.Value, error)

func (v view) ofSLS(c *minion.Context, a *showArgs) (value.Value, error) {
	return a.within(c, func(run *minion.Context) (value.Value, error) {
		high, err := compile(run, a.Mods)
		if err != nil {
			return nil, err
		}
		return v(run, high)
	})
}

func (v view) ofTop(c *minion.Context, s *settings) (value.Value, error) {
	return v.ofSLS(c, &showArgs{settings: *s})
}

// planned shows a plan. Unless resolved, it heeds neither extend, exclude nor
// the "_in" requisites, as Salt's show_low_sls does not.
func (m module) planned(resolved bool, show func(*converge.Plan) value.Value) view {
	return func(c *minion.Context, high *converge.High) (_ value.Value, err error) {
		var plan *converge.Plan
		if resolved {
			plan, err = m.plan(c, high)
		} else {
			plan, err = high.Lower(m.states, disabledRequisites(c))
		}
		if err != nil {
			return nil, err
		}
		return show(plan), nil
	}
}

func (m module) showing() []*minion.Function {
	high := view(func(_ *minion.Context, high *converge.High) (value.Value, error) { return high.Value(), nil })
	low := func(plan *converge.Plan) value.Value { return plan.Value() }
	graph := m.planned(true, func(plan *converge.Plan) value.Value { return value.String(plan.DOT()) })
	return []*minion.Function{
		call.Declare("state.show_sls", "Returns the high state of SLS files.", high.ofSLS),
		call.Declare("state.show_highstate", "Returns the high state of the top file's SLS files.", high.ofTop),
		call.Declare("state.show_low_sls", "Returns the low state of SLS files, before extend, exclude and the `_in` requisites.", m.planned(false, low).ofSLS),
		call.Declare("state.show_lowstate", "Returns the low state of the top file's SLS files, in the order of a run.", m.planned(true, low).ofTop),
		call.Declare("state.show_states", "Lists the SLS files whose states the top file applies.", m.planned(true, slsNames).ofTop),
		call.Declare("state.graph", "Returns the requisites of SLS files, in Graphviz's DOT language.", graph.ofSLS),
		call.Declare("state.graph_highstate", "Returns the requisites of the top file's SLS files, in DOT.", graph.ofTop),
		call.Declare("state.show_top", "Returns the SLS names that the top files assign to this host, by environment.", showTop),
		call.Declare("state.show_state_usage", "Says which SLS files of each environment the top files assign to this host, and which not.", showUsage),
		call.Declare("state.sls_exists", "Reports whether SLS files exist and render.", func(c *minion.Context, a *showArgs) (value.Value, error) {
			shown, err := high.ofSLS(c, a)
			_, rendered := shown.(*value.Dict)
			return value.Bool(rendered), err
		}),
		call.Declare("state.check", "Returns the errors and warnings of SLS files and their templates, without applying them. `pinch check` calls it.", m.check),
		call.Declare("state.event", "Prints the events of `pinch watch` as they happen.", followEvents),
		call.Declare("state.id_exists", "Reports whether SLS files hold all of some IDs.", m.idExists),
	}
}

func slsNames(plan *converge.Plan) value.Value {
	names := value.NewDict()
	for _, chunk := range plan.Value().Items {
		names.Put(chunk.(*value.Dict).Get("__sls__"), value.None)
	}
	return value.NewList(names.Keys()...)
}

func showTop(c *minion.Context, s *settings) (value.Value, error) {
	return s.within(c, func(run *minion.Context) (value.Value, error) {
		refs, err := converge.Top(run)
		byEnv := value.NewDict()
		for _, ref := range refs {
			byEnv.Set(ref.Env, value.NewList(append(value.Items(byEnv.Get(ref.Env)), value.String(ref.SLS))...))
		}
		return byEnv, err
	})
}

func showUsage(c *minion.Context, s *settings) (value.Value, error) {
	return s.within(c, func(run *minion.Context) (value.Value, error) {
		refs, err := converge.Top(run)
		if err != nil {
			return nil, err
		}
		usage := value.NewDict()
		for _, env := range run.Files.Envs() {
			names, err := run.Files.SLSNames(env, ".")
			if err != nil {
				return nil, err
			}
			used, unused := value.NewList(), value.NewList()
			for _, name := range names {
				if slices.ContainsFunc(refs, func(ref converge.Ref) bool { return ref.Env == env && ref.SLS == name }) {
					used.Append(value.String(name))
				} else {
					unused.Append(value.String(name))
				}
			}
			usage.Set(env, value.NewDict().Set("used", used).Set("unused", unused).Set("count_all", value.Int(len(names))).
				Set("count_used", value.Int(used.Len())).Set("count_unused", value.Int(unused.Len())))
		}
		return usage, nil
	})
}

type idExistsArgs struct {
	IDs shell.CommaList `arg:"ids" doc:"IDs, with commas between."`
	showArgs
}

func (m module) idExists(c *minion.Context, a *idExistsArgs) (value.Value, error) {
	return m.planned(false, func(plan *converge.Plan) value.Value {
		known := plan.IDs()
		return value.Bool(!slices.ContainsFunc(a.IDs, func(id string) bool { return !slices.Contains(known, id) }))
	}).ofSLS(c, &a.showArgs)
}
