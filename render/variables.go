package render

import (
	"path"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// templateHost gives one render its variables and its imports.
type templateHost struct {
	renderer *Renderer
	scope    *Scope
	template *Template
	syntax   jinja.Syntax
	// isFile says that this is the template of a file, which in Salt has no sls or tpldir.
	isFile bool
	// Salt moves tpldir to each file that it loads. That is what a file imported
	// without context sees, and where the next relative import starts.
	own, lastLoaded location
}

// location is a template's tplfile and tpldir.
type location struct{ file, folder string }

func newTemplateHost(r *Renderer, scope *Scope, t *Template) *templateHost {
	own := location{t.Path, path.Dir(t.Path)}
	if folder, ok := t.Vars.Get("tpldir").(value.String); ok {
		own.folder = string(folder)
	}
	return &templateHost{renderer: r, scope: scope, template: t, own: own, lastLoaded: own}
}

// spelled returns the folder with another separator, and the root as "".
func (l location) spelled(separator string) value.Value {
	if l.folder == "." {
		return value.String("")
	}
	return value.String(strings.ReplaceAll(l.folder, "/", separator))
}

// ModuleVariables are those of the file that was loaded last.
func (h *templateHost) ModuleVariables() []jinja.Variable {
	return []jinja.Variable{
		{Name: "tplfile", Value: value.String(h.lastLoaded.file)},
		{Name: "tpldir", Value: value.String(h.lastLoaded.folder)},
		{Name: "tpldot", Value: h.lastLoaded.spelled(".")},
	}
}

// Variable returns one of the template's own variables or of Salt's, or nil.
func (h *templateHost) Variable(name string) value.Value {
	if v := h.template.Vars.Get(name); v != nil {
		if h.template.OnRead != nil {
			h.template.OnRead(name)
		}
		return v
	}
	switch name {
	case "salt":
		if h.scope.Salt != nil {
			return saltFunctions{h.scope}
		}
	case "grains":
		return orEmpty(h.scope.Grains)
	case "pillar":
		return orEmpty(h.scope.Pillar)
	case "opts":
		return orEmpty(h.scope.Opts)
	case "proxy":
		if h.scope.Proxy != nil {
			return h.scope.Proxy
		}
		return value.NewDict()
	case "saltenv":
		return value.String(h.scope.Saltenv)
	case "capable":
		return h.scope.Capable
	}
	return h.pathVariable(name)
}

func orEmpty(dict *value.Dict) *value.Dict {
	if dict == nil {
		return value.NewDict()
	}
	return dict
}

func (h *templateHost) pathVariable(name string) value.Value {
	if h.isFile {
		return nil
	}
	switch name {
	case "sls":
		return value.String(h.template.SLS)
	case "tplpath":
		return value.String(h.template.Source.Name)
	case "tplfile":
		return value.String(h.own.file)
	case "tpldir":
		return value.String(h.own.folder)
	case "tpldot", "slsdotpath":
		return h.own.spelled(".")
	case "slspath":
		return h.own.spelled("/")
	case "sls_path":
		return h.own.spelled("_")
	case "slscolonpath":
		return h.own.spelled(":")
	}
	return nil
}

// Variables returns the names that Variable knows.
func (h *templateHost) Variables() []string {
	names := strings.Fields("salt grains pillar opts proxy saltenv capable sls tplpath tplfile tpldir tpldot slspath slsdotpath sls_path slscolonpath")
	names = slices.DeleteFunc(names, func(name string) bool { return h.template.Vars.Has(name) || h.Variable(name) == nil })
	return append(names, value.Strings(value.Tuple(h.template.Vars.Keys()))...)
}

// Salt lets filters call execution functions.
func (h *templateHost) Salt() call.Caller { return h.scope.Salt }

// Log lets filters warn.
func (h *templateHost) Log() *diag.Log { return h.scope.Log }

// Parsed parses each text once, and hands out copies.
func (h *templateHost) Parsed(format, text string, parse func() (value.Value, error)) (value.Value, error) {
	data, err := h.renderer.data.get(dataKey{format, text}, func() (value.Value, error) {
		data, err := parse()
		if err != nil {
			return nil, err
		}
		return value.ForCopying(data), nil
	})
	return value.DeepCopy(data), err
}

type dataKey struct{ format, text string }
