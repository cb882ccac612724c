package render

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/filters"
	"pinch/render/jinja"
)

func jinjaStage(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error) {
	if arguments != "" && arguments != "-s" {
		return in, fmt.Errorf("the jinja renderer has no option '%s'", arguments)
	}
	host := newTemplateHost(r, scope, t)
	host.isFile = in.final && t.SLS == ""
	source, err := host.readOptions(in.text)
	if err != nil {
		return in, err
	}
	template, err := r.parse(source, host.syntax)
	if err != nil {
		return in, err
	}
	options := jinja.Options{
		Context: scope.context(), Library: r.library(), Host: host, Limits: r.Limits, Print: filters.Print,
		AllowUndefined: value.Truth(scope.Opts.Get("allow_undefined")), Origins: !in.final,
	}
	// Jinja drops the last newline of a template, and Salt adds one.
	if strings.HasSuffix(in.text.Text, "\n") {
		options.Suffix = "\n"
	}
	text, err := template.Render(options)
	return product{text: text}, err
}

type templateKey struct {
	name, text string
	// syntax is nil for the default, which spares hashing its parts.
	syntax any
}

// parse parses each text once.
func (r *Renderer) parse(source *diag.Source, syntax jinja.Syntax) (*jinja.Template, error) {
	if len(source.Origins) > 0 {
		return jinja.Parse(source, syntax, r.library(), r.Limits)
	}
	key := templateKey{name: source.Name, text: source.Text}
	if syntax != jinja.DefaultSyntax() {
		key.syntax = syntax
	}
	return r.templates.get(key, func() (*jinja.Template, error) {
		return jinja.Parse(source, syntax, r.library(), r.Limits)
	})
}

type importKey struct {
	files     *fileserver.Server
	env, path string
}

// Load finds the template of an import or an include.
func (h *templateHost) Load(name string) (*jinja.Template, error) {
	source, err := h.find(name)
	if err != nil {
		return nil, err
	}
	return h.renderer.parse(source, h.syntax)
}

func (h *templateHost) find(name string) (*diag.Source, error) {
	resolved, folder := name, path.Dir(name)
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		folder = h.lastLoaded.folder
		resolved = path.Join(folder, name)
	}
	if h.scope.Files == nil {
		return nil, &fileserver.NotFoundError{Env: h.scope.Saltenv, Path: resolved}
	}
	h.renderer.forgetImportsOnChange(h.scope.Host)
	source, err := h.renderer.imports.get(importKey{h.scope.Files, h.scope.Saltenv, resolved}, func() (*diag.Source, error) {
		file, err := h.scope.Files.Find(h.scope.Saltenv, resolved)
		if _, absent := errors.AsType[*fileserver.NotFoundError](err); absent {
			return nil, nil //nolint:nilnil // Kept too: formulas try the same optional files for each SLS.
		} else if err != nil {
			return nil, err
		}
		return h.renderer.Load(file)
	})
	if err != nil {
		return nil, err
	}
	if source == nil {
		return nil, &fileserver.NotFoundError{Env: h.scope.Saltenv, Path: resolved}
	}
	h.lastLoaded = location{name, folder}
	return source, nil
}
