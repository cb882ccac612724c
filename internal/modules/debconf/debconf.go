// Package debconf holds the execution functions for the questions of Debian packages.
package debconf

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

// Functions returns the debconf module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("debconf.get_selections", "Gives [question, type, answer] for the questions of every package.", selections),
		call.Declare("debconf.show", "Gives [question, type, answer] for a package's questions, or None.", show),
		call.Declare("debconf.set", "Sets the answer to one question.", set),
		call.Declare("debconf.set_file", "Sets the answers in a file for debconf-set-selections.", setFile),
		call.Declare("debconf.set_template", "Sets the answers in a template for debconf-set-selections.", setTemplate),
	}
}

type selectionsArgs struct {
	FetchEmpty bool `arg:"fetchempty=True" doc:"Include the empty answers."`
}

func byPackage(c *minion.Context, withEmpty bool) (*value.Dict, error) {
	answers, err := packages.Answers(c.Host)
	all := value.NewDict()
	for _, answer := range answers {
		if answer.Value != "" || withEmpty {
			all.Set(answer.Package, value.NewList(append(value.Items(all.Get(answer.Package)), value.StringList(answer.Question, answer.Type, answer.Value))...))
		}
	}
	return all, err
}

func selections(c *minion.Context, a *selectionsArgs) (value.Value, error) {
	return byPackage(c, a.FetchEmpty)
}

type showArgs struct {
	Name string `arg:"name" doc:"The package."`
}

func show(c *minion.Context, a *showArgs) (value.Value, error) {
	all, err := byPackage(c, true)
	return value.OrNone(all.Get(a.Name)), err
}

type setArgs struct {
	Package  string   `arg:"package" doc:"The package."`
	Question string   `arg:"question" doc:"The question."`
	Type     string   `arg:"type" doc:"Its type, such as string or boolean."`
	Value    call.Raw `arg:"value" doc:"The answer."`
	Extra    []string `arg:"*extra" doc:"More words of the answer."`
}

func set(c *minion.Context, a *setArgs) (value.Value, error) {
	answer := packages.Answer{Package: a.Package, Question: a.Question, Type: a.Type, Value: strings.Join(append([]string{string(a.Value)}, a.Extra...), " ")}
	line, err := answer.Line()
	if err != nil {
		return nil, err
	}
	return c.Attempt(func(w system.Writer) error { return packages.SetAnswers(w, c.Config.Opts, line) })
}

type fileArgs struct {
	Path     string        `arg:"path" doc:"The file's URL or path."`
	Saltenv  string        `arg:"saltenv=None" doc:"The environment."`
	Template call.Optional `arg:"template=None" doc:"The engine that renders it."`
	Context  *value.Dict   `arg:"context=None" doc:"Variables for the template."`
	Defaults *value.Dict   `arg:"defaults=None" doc:"Variables that context overrides."`
	_        call.Strays   `arg:"**kwargs"`
}

func setTemplate(c *minion.Context, a *struct {
	fileArgs
	_ call.Order `arg:"path template context defaults"`
},
) (value.Value, error) {
	return setFile(c, &a.fileArgs)
}

func setFile(c *minion.Context, a *fileArgs) (value.Value, error) {
	lines, err := source.ReadRendered(source.InEnv(c, a.Saltenv), source.Spec{URL: a.Path}, string(a.Template), a.Defaults.Clone().Update(a.Context))
	if err != nil {
		return nil, err
	}
	return c.Attempt(func(w system.Writer) error { return packages.SetAnswers(w, c.Config.Opts, lines) })
}
