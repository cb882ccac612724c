package render

import (
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/django"
	"pinch/render/serializer"
	"pinch/render/yaml"
)

func parseStage(format string) stage {
	return func(r *Renderer, scope *Scope, _ *Template, in product, _ string) (_ product, err error) {
		text := in.text
		var data value.Value = value.None
		if format == "yaml" {
			data, err = yaml.LoadWithin(r.Limits, text, scope.Log)
		} else if text = withoutShebang(text); strings.TrimSpace(text.Text) != "" {
			data, err = serializer.Load(r.Limits, format, text, nil)
		}
		if err != nil {
			return in, err
		}
		if strings.HasPrefix(format, "yaml") {
			markOrdered(data)
		}
		return product{data: &Document{data, yaml.NewLocator(text)}}, nil
	}
}

func markOrdered(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			markOrdered(item)
		}
	case *value.Dict:
		if !v.Ordered {
			v.Ordered = true
			for _, item := range v.All() {
				markOrdered(item)
			}
		}
	}
}

func withoutShebang(source *diag.Source) *diag.Source {
	if _, ok := shebang(source.Text); !ok {
		return source
	}
	_, rest, found := strings.Cut(source.Text, "\n")
	if !found {
		_, rest, _ = strings.Cut(source.Text, "\r")
	}
	return &diag.Source{Name: source.Name, Text: rest, Origins: []diag.Span{diag.Copied(0, source.At(len(source.Text)-len(rest)))}}
}

func textStage(_ *Renderer, _ *Scope, _ *Template, in product, _ string) (product, error) {
	return product{text: withoutShebang(in.text)}, nil
}

func pongo2Stage(r *Renderer, scope *Scope, t *Template, in product, _ string) (product, error) {
	host := newTemplateHost(r, scope, t)
	variables := value.NewDict()
	for _, name := range host.Variables() {
		variables.SetLazy(name, func() value.Value { return host.Variable(name) })
	}
	text, err := django.Render(in.text, django.World{Variables: variables, Salt: scope.Salt, Load: host.find})
	return product{text: &diag.Source{Name: in.text.Name + " (rendered)", Text: text}}, err
}
