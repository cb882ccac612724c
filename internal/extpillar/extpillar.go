// Package extpillar holds the sources that the option ext_pillar can name.
package extpillar

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render"
)

type source = call.Func[*minion.Context, *value.Dict]

func sources() []*source {
	return []*source{
		call.Declare("cmd_yaml", "Runs a command that prints YAML.", command("yaml")),
		call.Declare("cmd_json", "Runs a command that prints JSON.", command("json")),
		call.Declare("file_tree", "Makes a key of each file under a folder.", fileTree),
		call.Declare("nix", "Evaluates a Nix file.", nixFile),
		call.Declare("stack", "Merges YAML files in order. Each is a template that sees the result so far.", stack),
	}
}

// Has reports whether there is a source of that name.
func Has(name string) bool {
	return slices.ContainsFunc(sources(), func(s *source) bool { return s.Name == name })
}

// Load returns the data of one source. Its settings are keywords, a list of
// arguments, or one argument.
func Load(c *minion.Context, name string, settings value.Value) (*value.Dict, error) {
	var names []string
	for _, s := range sources() {
		if s.Name == name {
			return s.Call(c, argumentsOf(settings))
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("the tree has no such module in _pillar, and pinch has only git, %s", strings.Join(names, ", "))
}

func argumentsOf(settings value.Value) call.Args {
	if keywords, ok := settings.(*value.Dict); ok {
		return call.Args{Keywords: keywords}
	}
	return call.Args{Positional: value.Items(settings)}
}

type commandArgs struct {
	Command string `arg:"command" doc:"The command. No shell reads it, and %s stands for the host's ID."`
}

func command(format string) func(*minion.Context, *commandArgs) (*value.Dict, error) {
	return func(c *minion.Context, a *commandArgs) (*value.Dict, error) {
		argv, err := words.Split(a.Command)
		if err != nil {
			return nil, err
		}
		for i := range argv {
			argv[i] = strings.ReplaceAll(argv[i], "%s", c.Config.ID())
		}
		printed, err := process.Output(process.Query(c.Host, process.Command{Argv: argv}))
		if err != nil {
			return nil, err
		}
		text, err := diag.Decode("<output of "+argv[0]+">", []byte(printed))
		if err != nil {
			return nil, err
		}
		return renderDict(c, format, &render.Template{Source: text})
	}
}

func renderDict(c *minion.Context, pipeline string, t *render.Template) (*value.Dict, error) {
	document, err := c.RenderData(pipeline, t)
	if err != nil {
		return nil, err
	}
	var data *value.Dict
	err = call.Unpack(&data, document.Value)
	return data, diag.At(t.Source.At(0), err)
}
