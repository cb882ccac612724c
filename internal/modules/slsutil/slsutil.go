// Package slsutil holds helpers for templates.
package slsutil

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/source"
	"pinch/internal/value"
	"pinch/render"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("slsutil.update", "Merges one dictionary into another, in place.", update),
		minion.Pure(call.Declare("slsutil.merge", "Returns one dictionary merged over another.", merge)),
		call.Declare("slsutil.merge_all", "Returns a list of dictionaries merged, the last one strongest.", mergeAll),
		call.Declare("slsutil.renderer", "Renders a file or a text through a pipeline of renderers.", renderer),
		minion.Pure(call.Declare("slsutil.serialize", "Returns data as text in a format such as yaml, json or toml.", serialize)),
		call.Declare("slsutil.deserialize", "Returns the data in a text.", deserialize),
		call.Declare("slsutil.banner", "Returns a comment block that says a file is managed.", banner),
		call.Declare("slsutil.boolstr", "Returns one of two words for a truth value.", boolstr),
		call.Declare("slsutil.file_exists", "Reports whether the file roots hold a file.", served(isFile).exists),
		call.Declare("slsutil.dir_exists", "Reports whether the file roots hold a folder.", served((*fileserver.Server).HasDir).exists),
		call.Declare("slsutil.path_exists", "Reports whether the file roots hold a file or a folder.", served(isPath).exists),
		call.Declare("slsutil.findup", "Looks for a file in a folder of the file roots, and then in each one above it.", findup),
	}
}

type updateArgs struct {
	Dest       *value.Dict `arg:"dest" doc:"The dictionary to change."`
	Update     *value.Dict `arg:"upd" doc:"What to merge into it."`
	Recursive  bool        `arg:"recursive_update=True" doc:"Merge at every depth."`
	MergeLists bool        `arg:"merge_lists=False" doc:"Join lists, instead of replacing them."`
}

func update(_ *minion.Context, a *updateArgs) (value.Value, error) {
	if a.Dest == nil || a.Update == nil {
		return nil, call.BadArgument("", "slsutil.update needs two dictionaries, and one is None")
	}
	if !a.Recursive {
		return a.Dest.Update(a.Update), nil
	}
	return nested.Update(a.Dest, a.Update, a.MergeLists), nil
}

type strategy struct {
	Strategy   string `arg:"strategy=smart" doc:"smart, recurse, overwrite, list, aggregate or none."`
	Renderer   string `arg:"renderer=yaml" doc:"With yamlex, smart means aggregate."`
	MergeLists bool   `arg:"merge_lists=False" doc:"Join lists, instead of replacing them."`
}

func (s strategy) merge(c *minion.Context, layers ...*value.Dict) (value.Value, error) {
	merger := nested.Merger{Strategy: s.Strategy, MergeLists: s.MergeLists}.For(s.Renderer)
	if err := merger.Check(); err != nil {
		c.Log.Warnf("%v. Merging by recurse.", err)
	}
	all := layers[0]
	for _, layer := range layers[1:] {
		if all == nil || layer == nil {
			return nil, call.BadArgument("", "cannot merge None; is a file empty, or a key without a value?")
		}
		all = merger.Merge(all, layer)
	}
	return all, nil
}

type mergeArgs struct {
	A *value.Dict `arg:"obj_a" doc:"The weaker dictionary."`
	B *value.Dict `arg:"obj_b" doc:"The stronger one."`
	strategy
}

func merge(c *minion.Context, a *mergeArgs) (value.Value, error) { return a.merge(c, a.A, a.B) }

type mergeAllArgs struct {
	Layers []*value.Dict `arg:"lst" doc:"The dictionaries."`
	strategy
}

func mergeAll(c *minion.Context, a *mergeAllArgs) (value.Value, error) {
	return a.merge(c, append([]*value.Dict{value.NewDict()}, a.Layers...)...)
}

type rendererArgs struct {
	Path     string      `arg:"path=None" doc:"The file's URL or path."`
	Text     string      `arg:"string=None" doc:"The text, in place of a file."`
	Pipeline string      `arg:"default_renderer='jinja|yaml'" doc:"The pipeline, unless a '#!' line names one."`
	Vars     *value.Dict `arg:"**kwargs" doc:"Variables for the template, and saltenv."`
}

func renderer(c *minion.Context, a *rendererArgs) (value.Value, error) {
	if (a.Path == "") == (a.Text == "") {
		return nil, call.BadArgument("", "slsutil.renderer takes either path or string")
	}
	within := *c
	within.Saltenv = cmp.Or(a.Vars.Text("saltenv"), c.Saltenv)
	template := &render.Template{Source: &diag.Source{Name: "<string>", Text: a.Text}, Vars: a.Vars}
	if a.Path != "" {
		text, err := source.Read(&within, source.Spec{URL: a.Path})
		if errors.Is(err, fs.ErrNotExist) {
			// Formulas read optional files this way.
			c.Log.Warnf("slsutil.renderer gives an empty dictionary: %v", err)
			return value.NewDict(), nil
		}
		if err != nil {
			return nil, err
		}
		if template.Source, err = diag.Decode(a.Path, []byte(text)); err != nil {
			return nil, err
		}
		template.Path, _, _ = fileserver.ParseURL(a.Path, "")
	}
	document, err := within.RenderData(a.Pipeline, template)
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

type boolArgs struct {
	Value bool        `arg:"value" doc:"The truth value."`
	True  value.Value `arg:"true='true'" doc:"The word for true."`
	False value.Value `arg:"false='false'" doc:"The word for false."`
}

func boolstr(_ *minion.Context, a *boolArgs) (value.Value, error) {
	if a.Value {
		return a.True, nil
	}
	return a.False, nil
}

// served asks the fileserver about a path in an environment.
type served func(files *fileserver.Server, env, path string) bool

func isFile(files *fileserver.Server, env, path string) bool {
	_, err := files.Find(env, path)
	return err == nil
}

func isPath(files *fileserver.Server, env, path string) bool {
	return isFile(files, env, path) || files.HasDir(env, path)
}

type pathArgs struct {
	Path    string `arg:"path" doc:"The path, with no salt://."`
	Saltenv string `arg:"saltenv=base" doc:"The environment."`
}

func (s served) exists(c *minion.Context, a *pathArgs) (value.Value, error) {
	return value.Bool(s(c.Files, a.Saltenv, a.Path)), nil
}

type findupArgs struct {
	Start   string   `arg:"startpath" doc:"The folder to start in."`
	Names   []string `arg:"filenames" doc:"The names to look for."`
	Saltenv string   `arg:"saltenv=base" doc:"The environment."`
}

func findup(c *minion.Context, a *findupArgs) (value.Value, error) {
	if !isPath(c.Files, a.Saltenv, a.Start) {
		return nil, call.BadArgument("startpath", "the file roots have no '%s'", a.Start)
	}
	for folder := path.Clean(strings.TrimLeft(a.Start, "/")); ; folder = path.Dir(folder) {
		for _, name := range a.Names {
			if found := path.Join(folder, name); isPath(c.Files, a.Saltenv, found) {
				return value.String(found), nil
			}
		}
		if folder == "." {
			return nil, fmt.Errorf("neither '%s' nor a folder above it holds %s", a.Start, strings.Join(a.Names, " or "))
		}
	}
}
