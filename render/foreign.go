package render

import (
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// Foreign is a renderer that lives outside this package. It takes text or data,
// and gives either. variables are the template's that are plain data.
type Foreign func(t *Template, in value.Value, variables *value.Dict, arguments string) (value.Value, error)

// stage returns the renderer of a name. The tree's own come first.
func (s *Scope) stage(name string) (stage, error) {
	var missing error
	if s.Foreign != nil {
		var foreign Foreign
		if foreign, missing = s.Foreign(name); foreign != nil {
			return foreignStage(foreign), nil
		}
	}
	own, err := findStage(name)
	if err != nil && missing != nil {
		return nil, missing
	}
	return own, err
}

// overrides reports whether the tree has a renderer of its own under a name.
func (s *Scope) overrides(name string) bool {
	if s.Foreign == nil {
		return false
	}
	foreign, _ := s.Foreign(name)
	return foreign != nil
}

func foreignStage(foreign Foreign) stage {
	return func(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error) {
		var given value.Value
		if in.text != nil {
			given = value.String(in.text.Text)
		} else {
			given = in.data.Value
		}
		out, err := foreign(t, given, plainVariables(r, scope, t, in.final), arguments)
		if err != nil {
			return in, err
		}
		switch text := out.(type) {
		case value.String:
			return product{text: &diag.Source{Name: t.Source.Name + " (rendered)", Text: string(text)}}, nil
		case value.Bytes:
			return product{text: &diag.Source{Name: t.Source.Name + " (rendered)", Text: string(text)}}, nil
		}
		return product{data: &Document{out, wholeFile{t.Source}}}, nil
	}
}

func plainVariables(r *Renderer, scope *Scope, t *Template, isFile bool) *value.Dict {
	host := newTemplateHost(r, scope, &Template{Source: t.Source, Path: t.Path, SLS: t.SLS, Vars: t.Vars})
	host.isFile = isFile
	variables := value.NewDict()
	for _, name := range host.Variables() {
		switch name {
		case "salt", "grains", "pillar", "opts", "proxy", "capable":
			if !t.Vars.Has(name) {
				continue
			}
		}
		// Nothing tells which variables a script reads, but it cannot read one that it never names.
		if variables.Set(name, host.Variable(name)); t.OnRead != nil && t.Vars.Has(name) && strings.Contains(t.Source.Text, name) {
			t.OnRead(name)
		}
	}
	return variables
}

// wholeFile locates data that no text spells out.
type wholeFile struct{ source *diag.Source }

func (f wholeFile) Locate(...string) diag.Pos { return f.source.At(0) }
