package render

import (
	"fmt"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// DefaultPipeline renders a file that has no "#!" line.
const DefaultPipeline = "jinja|yaml"

// product is what passes along a pipeline: text, or the data parsed from it.
type product struct {
	text *diag.Source
	data *Document
}

// stage is one renderer. It gets the words that follow its name.
type stage func(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error)

func findStage(name string) stage {
	switch name {
	case "yaml":
		return yamlStage
	}
	return nil
}

func yamlStage(_ *Renderer, scope *Scope, _ *Template, in product, _ string) (product, error) {
	data, err := yaml.Load(in.text, scope.Log)
	return product{data: &Document{data, yaml.NewLocator(in.text)}}, err
}

// Data renders an SLS, a top file or a pillar file through the pipeline that
// its "#!" line names, or else through pipeline.
func (r *Renderer) Data(scope *Scope, t *Template, pipeline string) (*Document, error) {
	if first, _, _ := strings.Cut(t.Source.Text, "\n"); strings.HasPrefix(first, "#!") && !strings.HasPrefix(first, "#!/") {
		pipeline = first[2:]
	}
	current := product{text: t.Source}
	for step := range strings.SplitSeq(pipeline, "|") {
		name, arguments, _ := strings.Cut(strings.TrimSpace(step), " ")
		run := findStage(name)
		if run == nil {
			return nil, diag.Errorf(t.Source.At(0), "unknown renderer '%s'", name)
		}
		var err error
		if current, err = run(r, scope, t, current, arguments); err != nil {
			return nil, err
		}
	}
	if current.data == nil {
		return &Document{value.String(current.text.Text), yaml.NewLocator(current.text)}, nil
	}
	return current.data, nil
}

// Text renders a file template with the engine that "template:" names.
func (r *Renderer) Text(scope *Scope, t *Template, engine string) (string, error) {
	run := findStage(engine)
	if run == nil {
		return "", fmt.Errorf("unknown template engine '%s'", engine)
	}
	out, err := run(r, scope, t, product{text: t.Source}, "")
	if err != nil {
		return "", err
	}
	if out.text == nil {
		return "", fmt.Errorf("'%s' gives data, so it is no template engine", engine)
	}
	return out.text.Text, nil
}
