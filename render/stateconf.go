package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/render/stateconf"
)

// stateconfRun is one use of the renderer "stateconf [-Gop] [DATA . TEMPLATE]".
type stateconfRun struct {
	*Renderer
	scope    *Scope
	template Template
	options  stateconf.Options
	pipeline []string
}

func stateconfStage(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error) {
	run := stateconfRun{Renderer: r, scope: scope, template: *t}
	if err := run.readArguments(arguments); err != nil {
		return in, err
	}
	folder := t.SLS
	if strings.Contains(folder, ".") {
		folder = path.Dir(strings.ReplaceAll(folder, ".", "/"))
	}
	run.template.Vars = t.Vars.Clone().Set("sls_dir", value.String(folder))
	if in.text != nil {
		if err := run.readSettings(in.text); err != nil {
			return in, err
		}
	}
	sls, err := run.rewrite(in, run.options)
	if err != nil {
		return in, err
	}
	// An including file is rendered first, so the included one sees what it extends.
	for id, settings := range stateconf.Settings(sls.Data.Dict("extend")).All() {
		r.extendedSettings.Store(id, run.extended(id, nil).Update(settings.(*value.Dict)))
	}
	return product{data: &Document{sls.Data, sls}}, nil
}

func (s *stateconfRun) readArguments(arguments string) error {
	s.options.Goal, s.pipeline = cmp.Or(s.scope.Opts.Text("stateconf_goal_state"), ".goal"), []string{"jinja", "yaml"}
	for strings.HasPrefix(arguments, "-") {
		letters, rest, _ := strings.Cut(arguments[1:], " ")
		for _, letter := range letters {
			switch letter {
			case 'G':
				s.options.Goal = ""
			case 'o':
				s.options.Ordered = true
			case 'p':
				s.pipeline = nil
			default:
				return fmt.Errorf("stateconf has no option -%c; it has -G, -o and -p", letter)
			}
		}
		arguments = strings.TrimSpace(rest)
	}
	if arguments == "" || s.pipeline == nil {
		return nil
	}
	format, engine, found := strings.Cut(arguments, ".")
	if s.pipeline = []string{engine, format}; !found {
		return errors.New("stateconf takes two renderers with a dot between them, as in 'stateconf yaml . jinja'")
	}
	return nil
}

// readSettings renders the part above the marker, whose stateconf states become variables of the whole.
func (s *stateconfRun) readSettings(text *diag.Source) error {
	marker, err := pyre.Compile(cmp.Or(s.scope.Opts.Text("stateconf_end_marker"), `#\s*-+\s*end of state config\s*-+`), 0)
	if err != nil {
		return fmt.Errorf("stateconf_end_marker: %w", err)
	}
	found, err := marker.Search(text.Text)
	if found == nil {
		return err
	}
	above, _, _ := strings.Cut(text.Text, found.Group(0))
	head, err := s.rewrite(product{text: &diag.Source{Name: text.Name, Text: above, Origins: text.Origins}}, stateconf.Options{})
	if err != nil {
		return err
	}
	for id, settings := range stateconf.Settings(head.Data).All() {
		s.template.Vars.Set(strings.TrimPrefix(value.Str(id), s.template.SLS+"::"), s.extended(id, settings.(*value.Dict)))
	}
	return nil
}

// extended returns a copy of settings, under those that earlier files gave the same ID.
func (s *stateconfRun) extended(id value.Value, settings *value.Dict) *value.Dict {
	stored, _ := s.extendedSettings.Load(id)
	over, _ := stored.(*value.Dict)
	return settings.Clone().Update(over.DeepCopy())
}

func (s *stateconfRun) rewrite(in product, options stateconf.Options) (*stateconf.SLS, error) {
	out, err := s.pipe(s.scope, &s.template, in, s.pipeline)
	if err != nil {
		return nil, err
	}
	if out.data == nil {
		return nil, errors.New("stateconf needs data, and the renderer before it gives text")
	}
	var data *value.Dict
	if err := call.Unpack(&data, out.data.Value); err != nil {
		return nil, err
	}
	return stateconf.Rewrite(s.template.SLS, cmp.Or(data, value.NewDict()), out.data.Locator, options)
}
