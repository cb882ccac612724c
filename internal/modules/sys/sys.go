// Package sys describes pinch's functions and states, from their declarations.
package sys

import (
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/fleet"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

// subject picks the execution functions or the states.
type subject func(*minion.Context) call.Catalog

// Functions returns the module.
func Functions() []*minion.Function {
	functions := subject(func(c *minion.Context) call.Catalog { return c.Functions })
	states := subject(func(c *minion.Context) call.Catalog { return c.States })
	runners := subject(func(c *minion.Context) call.Catalog { return runnerCatalog(c) })
	returners := subject(func(*minion.Context) call.Catalog { return call.NewRegistry[*minion.Function]("Returner", nil) })
	return []*minion.Function{
		call.Declare("sys.returner_doc", "Returns the documentation of built-in returners, of which pinch has none.", returners.describe(documentation)),
		call.Declare("sys.returner_argspec", "Returns the parameters of built-in returners, of which pinch has none.", returners.describe(argspec)),
		call.Declare("sys.list_returner_functions", "Lists the functions of built-in returners, of which pinch has none.", returners.listFunctions),
		call.Declare("sys.list_returners", "Lists the modules of built-in returners, of which pinch has none.", returners.listModules),
		call.Declare("sys.state_schema", "Lists a JSON Schema for the parameters of each state function.", states.schemas),
		call.Declare("sys.runner_doc", "Returns the documentation of runners.", runners.describe(documentation)),
		call.Declare("sys.runner_argspec", "Returns the parameters of runners.", runners.describe(argspec)),
		call.Declare("sys.list_runner_functions", "Lists the functions of runners.", runners.listFunctions),
		call.Declare("sys.list_runners", "Lists the modules of runners.", runners.listModules),
		call.Declare("sys.renderer_doc", "Says what each of pinch's own renderers does.", func(_ *minion.Context, a *patternArgs) (value.Value, error) {
			return a.renderers(), nil
		}),
		call.Declare("sys.list_renderers", "Lists pinch's own renderers.", func(_ *minion.Context, a *patternArgs) (value.Value, error) {
			return value.NewList(a.renderers().Keys()...), nil
		}),
		call.Declare("sys.doc", "Returns the documentation of execution functions.", functions.describe(documentation)),
		call.Declare("sys.state_doc", "Returns the documentation of state functions.", states.describe(documentation)),
		call.Declare("sys.argspec", "Returns the parameters of execution functions.", functions.describe(argspec)),
		call.Declare("sys.state_argspec", "Returns the parameters of state functions.", states.describe(argspec)),
		call.Declare("sys.list_functions", "Lists execution functions.", functions.listFunctions),
		call.Declare("sys.list_state_functions", "Lists state functions.", states.listFunctions),
		call.Declare("sys.list_modules", "Lists execution modules.", functions.listModules),
		call.Declare("sys.list_state_modules", "Lists state modules.", states.listModules),
		call.Declare("sys.reload_modules", "Loads the tree's own modules again. Those of pinch look for their programs on each call.", reloadModules),
	}
}

func runnerCatalog(c *minion.Context) call.Catalog {
	byModule, modules := map[string][]*minion.Function{}, map[string]func() []*minion.Function{}
	for name, function := range fleet.Runners() {
		module, _, _ := strings.Cut(name, ".")
		found, _ := c.Functions.BuiltIn().Find(function)
		runner := *found
		runner.Name = name
		byModule[module], modules[module] = append(byModule[module], &runner), func() []*minion.Function { return byModule[module] }
	}
	return call.NewRegistry("Runner", modules)
}

func (a *patternArgs) renderers() *value.Dict {
	docs, selected := render.Docs(), value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(docs)) {
		if a.selects(name) {
			selected.Set(name, value.String(docs[name]))
		}
	}
	return selected
}

func reloadModules(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	c.Extensions.Reload()
	return value.True, nil
}

type patternArgs struct {
	Patterns []string `arg:"*args" doc:"Modules, functions or globs. With none, all."`
	Module   string   `arg:"module=None" doc:"One more."`
}

func (a *patternArgs) selects(name string) bool {
	patterns := a.Patterns
	if a.Module != "" {
		patterns = append(slices.Clip(patterns), a.Module)
	}
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == "" || glob.Match(pattern, name) || strings.HasPrefix(name, strings.TrimSuffix(pattern, ".")+".")
	})
}

func (s subject) names(c *minion.Context, a *patternArgs) []string {
	var names []string
	for _, module := range s(c).Modules() {
		names = append(names, slices.DeleteFunc(s(c).Names(module), func(name string) bool { return !a.selects(name) })...)
	}
	return names
}

func (s subject) listFunctions(c *minion.Context, a *patternArgs) (value.Value, error) {
	return value.StringList(s.names(c, a)...), nil
}

func (s subject) listModules(c *minion.Context, a *patternArgs) (value.Value, error) {
	return value.StringList(slices.DeleteFunc(s(c).Modules(), func(name string) bool { return !a.selects(name) })...), nil
}

func documentation(d call.Declaration) value.Value { return value.String(d.Text()) }
func argspec(d call.Declaration) value.Value       { return d.Signature().Spec() }

func (s subject) describe(show func(call.Declaration) value.Value) func(*minion.Context, *patternArgs) (value.Value, error) {
	return func(c *minion.Context, a *patternArgs) (value.Value, error) {
		all := value.NewDict()
		for _, name := range s.names(c, a) {
			declaration, _ := s(c).Describe(name)
			all.Set(name, show(declaration))
		}
		return all, nil
	}
}
