// Package debconf holds the states that answer the questions of Debian packages.
package debconf

import (
	"slices"
	"strconv"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

// Functions returns the debconf states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("debconf.set", "Sets the answers to a package's questions.", set),
		state.Declare("debconf.set_file", "Sets the answers in a file for debconf-set-selections. As in Salt, it reports no changes.", setFile),
	}
}

type setArgs struct {
	Name string      `arg:"name" doc:"The package."`
	Data *value.Dict `arg:"data" doc:"For each question, a dictionary of its type and its value."`
	_    call.Strays `arg:"**kwargs"`
}

func set(c *state.Context, a *setArgs) (state.Result, error) {
	current, err := packages.Answers(c.Host)
	if err != nil {
		return state.Result{}, err
	}
	var unchanged, lines string
	predicted, changes := value.NewDict(), value.NewDict()
	for question, given := range a.Data.All() {
		answer, err := readAnswer(a.Name, value.Str(question), given)
		if err != nil {
			return state.Result{}, err
		}
		if slices.Contains(current, answer) {
			unchanged += answer.Question + " "
			continue
		}
		line, err := answer.Line()
		if err != nil {
			return state.Result{}, err
		}
		lines += line
		if answer.Type == "password" {
			answer.Value = "(password hidden)"
		}
		predicted.Put(question, value.String("New value: "+answer.Value))
		changes.Put(question, value.String(answer.Value))
	}
	if lines == "" {
		return state.Done("All specified answers are already set"), nil
	}
	if unchanged != "" {
		unchanged = "Unchanged answers: " + unchanged
	}
	return c.Change(state.Change{Comment: unchanged, Changes: predicted, Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		return state.Done("%s", unchanged).With(changes), packages.SetAnswers(w, c.Config.Opts, lines)
	}})
}

func readAnswer(owner, question string, given value.Value) (packages.Answer, error) {
	fields, _ := given.(*value.Dict)
	if !fields.Has("type") || !fields.Has("value") {
		return packages.Answer{}, call.BadArgument("data", "the answer to %s needs a type and a value", question)
	}
	answer := packages.Answer{Package: owner, Question: question, Type: fields.Text("type"), Value: value.Str(fields.Get("value"))}
	if answer.Type == "boolean" {
		// Salt takes the text "false" for true.
		answer.Value = strconv.FormatBool(value.Truth(fields.Get("value")) && answer.Value != "false")
	}
	return answer, nil
}

type fileArgs struct {
	Name     string      `arg:"name" doc:"Any name."`
	Source   string      `arg:"source" doc:"The file of answers."`
	Template string      `arg:"template=None" doc:"The engine that renders it."`
	Context  *value.Dict `arg:"context=None" doc:"Variables for the template, which override defaults."`
	Defaults *value.Dict `arg:"defaults=None" doc:"Variables for the template."`
	_        call.Strays `arg:"**kwargs"`
}

func setFile(c *state.Context, a *fileArgs) (state.Result, error) {
	lines, err := source.ReadRendered(c.Context, source.Spec{URL: a.Source}, a.Template, a.Defaults.Clone().Update(a.Context))
	if err != nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{Comment: "Debconf selections would have been set.", Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		return state.Done("Debconf selections were set."), packages.SetAnswers(w, c.Config.Opts, lines)
	}})
}
