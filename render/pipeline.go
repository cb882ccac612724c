package render

import (
	"fmt"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/yaml"
)

// DefaultPipeline renders a file that has no "#!" line.
const DefaultPipeline = "jinja|yaml"

// product is what passes along a pipeline: text, or the data parsed from it.
type product struct {
	text *diag.Source
	data *Document
	// final says that no stage follows, so that nothing will ask for origins.
	final bool
}

// stage is one renderer. It gets the words that follow its name.
type stage func(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error)

func findStage(name string) stage {
	switch name {
	case "jinja":
		return jinjaStage
	case "yaml":
		return yamlStage
	case "json":
		return jsonStage
	}
	return nil
}

func yamlStage(_ *Renderer, scope *Scope, _ *Template, in product, _ string) (product, error) {
	data, err := yaml.Load(in.text, scope.Log)
	markOrdered(data)
	return product{data: &Document{data, yaml.NewLocator(in.text)}}, err
}

func markOrdered(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			markOrdered(item)
		}
	case *value.Dict:
		if v != nil && !v.Ordered {
			v.Ordered = true
			for _, item := range v.All() {
				markOrdered(item)
			}
		}
	}
}

func jsonStage(_ *Renderer, _ *Scope, _ *Template, in product, _ string) (product, error) {
	if _, ok := shebang(in.text.Text); ok {
		_, rest, _ := strings.Cut(in.text.Text, "\n")
		start := in.text.At(len(in.text.Text) - len(rest))
		in.text = &diag.Source{Name: in.text.Name, Text: rest, Origins: []diag.Span{{From: start, Verbatim: true}}}
	}
	data, err := json.Load(in.text)
	return product{data: &Document{data, yaml.NewLocator(in.text)}}, err
}

// shebang returns the pipeline that the first line names.
func shebang(text string) (pipeline string, ok bool) {
	if !strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "#!/") {
		return "", false
	}
	first, _, _ := strings.Cut(text[2:], "\n")
	return strings.TrimSpace(first), true
}

// Data renders an SLS, a top file or a pillar file through the pipeline that
// its "#!" line names, or else through pipeline.
func (r *Renderer) Data(scope *Scope, t *Template, pipeline string) (*Document, error) {
	if named, ok := shebang(t.Source.Text); ok {
		pipeline = named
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
	out, err := run(r, scope, t, product{text: t.Source, final: true}, "")
	if err != nil {
		return "", err
	}
	if out.text == nil {
		return "", fmt.Errorf("'%s' gives data, so it is no template engine", engine)
	}
	return out.text.Text, nil
}
