package extpillar

import (
	"fmt"
	"path/filepath"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

type nixArgs struct {
	File  string `arg:"file" doc:"The Nix file, or a folder with a default.nix."`
	Store string `arg:"store=None" doc:"The store of the evaluation, in place of havsorm's eval_store."`
}

// split goes by the name alone, since a host that runs a bundle has no such folder.
func (a *nixArgs) split() (folder, name string) {
	if filepath.Ext(a.File) == ".nix" {
		return filepath.Dir(a.File), filepath.Base(a.File)
	}
	return filepath.Clean(a.File), "default.nix"
}

func nixFile(c *minion.Context, a *nixArgs) (*value.Dict, error) {
	scope, err := c.Scope()
	if err != nil {
		return nil, err
	}
	template := &render.Template{Source: &diag.Source{Name: a.File}, Vars: value.NewDict().Set("id", value.String(c.Config.ID()))}
	request := c.Renderer.NixRequest(scope, template)
	request.Source, request.JoinList = nil, true
	if request.File, err = filepath.Abs(a.File); err != nil {
		return nil, err
	}
	folder, name := a.split()
	root, err := c.PillarFolder(folder)
	if err != nil {
		return nil, err
	}
	if !root.OnDisk { // A bundle carries the folder, so relative paths are read there.
		request.Tree.Files, request.File, request.Path = fileserver.Of(request.Tree.Saltenv, root), "", name
		file, err := request.Tree.Files.Find(request.Tree.Saltenv, name)
		if err != nil {
			return nil, err
		}
		if request.Source, err = c.Renderer.Load(file); err != nil {
			return nil, err
		}
	}
	if a.Store != "" {
		request.Options = c.Opts.Dict("havsorm").Clone().Set("eval_store", value.String(a.Store))
	}
	document, err := c.Renderer.Nix(request)
	if err != nil {
		return nil, err
	}
	data, ok := document.Value.(*value.Dict)
	if !ok {
		return nil, diag.At(document.Locate(), fmt.Errorf("the file gives %s, not a set", document.Value.TypeName()))
	}
	return data, nil
}
