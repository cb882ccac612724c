package render

import (
	"pinch/render/nixsls"
)

// NixRequest returns the request that renders a template as Nix, for the caller to adjust.
func (r *Renderer) NixRequest(scope *Scope, t *Template) *nixsls.Request {
	return &nixsls.Request{
		Context: scope.context(), Log: scope.Log, Host: scope.Host, Opts: scope.Opts, Options: scope.Opts.Get("havsorm"),
		Source: t.Source, Path: t.Path, Tree: nixsls.Tree{Files: scope.Files, Saltenv: scope.Saltenv, IsPillar: scope.InPillar},
		Variables: newTemplateHost(r, scope, t), Salt: scope.Salt,
	}
}

// Nix evaluates a request.
func (r *Renderer) Nix(request *nixsls.Request) (*Document, error) {
	data, locator, err := r.nix.Render(request)
	if err != nil {
		return nil, err
	}
	return &Document{data, locator}, nil
}

func nixStage(r *Renderer, scope *Scope, t *Template, in product, _ string) (product, error) {
	request := r.NixRequest(scope, t)
	request.Source, request.JoinList = in.text, true
	document, err := r.Nix(request)
	return product{data: document}, err
}

// ShareNix makes r use another renderer's evaluator, which so stays warm from one run to the next.
func (r *Renderer) ShareNix(other *Renderer) {
	r.nix = other.nix
	r.nix.Forget()
}
