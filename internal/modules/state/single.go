package state

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

type singleArgs struct {
	Function  string      `arg:"fun" doc:"The state function, such as pkg.installed."`
	Name      string      `arg:"name" doc:"The state's name."`
	Test      value.Value `arg:"test=None" doc:"Predict the changes and make none."`
	Queue     value.Value `arg:"queue=None" doc:"Wait for another run to end, instead of failing."`
	Arguments *value.Dict `arg:"**kwargs" doc:"The state's arguments, and concurrent, saltenv, pillarenv and pillar."`
}

func (m module) single(c *minion.Context, a *singleArgs) (value.Value, error) {
	function, err := m.states.Lookup(a.Function)
	if err != nil {
		c.SetRetcode(CompileFailure)
		return value.StringList(err.Error()), nil
	}
	s := settings{
		Test: a.Test, Queue: a.Queue, Concurrent: value.Truth(a.Arguments.Delete("concurrent")),
		Saltenv: a.Arguments.Text("saltenv"), Pillarenv: a.Arguments.Delete("pillarenv"),
	}
	if err := call.Unpack(&s.Pillar, a.Arguments.Delete("pillar")); err != nil {
		return nil, call.BadArgument("pillar", "argument 'pillar' of state.single: %v", err)
	}
	arguments := value.NewList()
	for key, v := range a.Arguments.All() {
		if name := value.Str(key); function.Signature().Param(name) == nil && diag.Nearest(name, []string{"test"}) != "" && !passesOn(c, a.Function, a.Name, name) {
			return nil, function.Signature().Unknown(name, "test")
		}
		arguments.Append(value.NewDict().Put(key, v))
	}
	data := value.NewDict().Set(a.Name, value.NewDict().Set(a.Function, arguments))
	return m.high(c, &highArgs{data, s})
}

// passesOn reports whether a state of "module" hands an argument to the function that it calls.
func passesOn(c *minion.Context, state, function, argument string) bool {
	if !strings.HasPrefix(state, "module.") {
		return false
	}
	called, err := c.Functions.Lookup(function)
	return err == nil && called.Signature().Param(argument) != nil
}

type lowArgs struct {
	Data *value.Dict `arg:"data" doc:"The keys state, fun and name, and the state's arguments."`
	settings
}

func (m module) low(c *minion.Context, a *lowArgs) (value.Value, error) {
	if !a.Data.Has("state") || !a.Data.Has("fun") || !a.Data.Has("name") {
		return nil, call.BadArgument("data", "a low state needs the keys state, fun and name")
	}
	arguments := value.NewList()
	for key, v := range a.Data.All() {
		if name := value.Str(key); name != "state" && name != "fun" && !strings.HasPrefix(name, "__") {
			arguments.Append(value.NewDict().Put(key, v))
		}
	}
	function := value.NewDict().Set(a.Data.Text("state")+"."+a.Data.Text("fun"), arguments)
	run, err := m.high(c, &highArgs{value.NewDict().Set(cmp.Or(a.Data.Text("__id__"), a.Data.Text("name")), function), a.settings})
	results, _ := run.(*value.Dict)
	if _, result, ran := results.Only(); ran {
		return result, err
	}
	return run, err
}

type highArgs struct {
	Data *value.Dict `arg:"data" doc:"IDs, and the states under each."`
	settings
}

func (m module) high(c *minion.Context, a *highArgs) (value.Value, error) {
	return a.locked(c, func(run *minion.Context) (value.Value, error) {
		high, err := converge.CompileData(run, a.Data, nil)
		if err != nil {
			return nil, err
		}
		return m.run(run, high)
	})
}

type templateArgs struct {
	Template call.Raw `arg:"tem" doc:"The file's path, or for template_str the text."`
	settings
}

func (m module) template(c *minion.Context, a *templateArgs) (value.Value, error) {
	return m.applySource(c, &a.settings, func() (*diag.Source, error) {
		path := string(a.Template)
		if _, err := os.Stat(path); err != nil && filepath.Ext(path) != ".sls" {
			path += ".sls"
		}
		return diag.ReadFile(path)
	})
}

func (m module) templateText(c *minion.Context, a *templateArgs) (value.Value, error) {
	return m.applySource(c, &a.settings, func() (*diag.Source, error) { return diag.Decode("<template>", []byte(a.Template)) })
}

func (m module) applySource(c *minion.Context, s *settings, read func() (*diag.Source, error)) (value.Value, error) {
	return s.locked(c, func(run *minion.Context) (value.Value, error) {
		source, err := read()
		if err != nil {
			return nil, err
		}
		document, err := run.RenderData("", &render.Template{Source: source})
		if err != nil {
			return nil, err
		}
		data, ok := document.Value.(*value.Dict)
		if !ok && value.Truth(document.Value) {
			return nil, diag.Errorf(source.At(0), "the template renders to a %s, not to a dictionary", document.Value.TypeName())
		}
		high, err := converge.CompileData(run, data, document.Locator)
		if err != nil {
			return nil, err
		}
		return m.run(run, high)
	})
}
