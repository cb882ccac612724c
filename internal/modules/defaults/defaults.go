// Package defaults holds the functions with which formulas layer their settings.
package defaults

import (
	"errors"
	"io/fs"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("defaults.get", "Returns a value from a formula's `defaults.yaml` or `defaults.json`.", get),
		minion.Pure(call.Declare("defaults.merge", "Merges one dictionary over another, at every depth.", merge)),
		call.Declare("defaults.update", "Merges defaults under each value of a dictionary.", update),
		call.Declare("defaults.deepcopy", "Returns a copy that shares nothing with the original.", deepcopy),
	}
}

type getArgs struct {
	Key     string      `arg:"key" doc:"The formula's folder, and after a colon the path."`
	Default value.Value `arg:"default=''" doc:"What to return if there is nothing there."`
}

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	formula, path, _ := strings.Cut(a.Key, nested.Delimiter)
	data, err := load(c, formula)
	if path == "" {
		return data, err
	}
	return nested.Traverse(data, value.String(path), a.Default, ""), err
}

func load(c *minion.Context, formula string) (value.Value, error) {
	for _, format := range []string{"yaml", "json"} {
		file, err := c.Files.Find(c.Saltenv, formula+"/defaults."+format)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		source, err := c.Renderer.Load(file)
		if err != nil {
			return nil, err
		}
		document, err := c.RenderData(format, &render.Template{Source: source})
		if err != nil || !value.Truth(document.Value) {
			return value.NewDict(), err
		}
		return document.Value, nil
	}
	return value.None, nil
}

type placement struct {
	InPlace     bool `arg:"in_place=True" doc:"Change dest itself, instead of a copy."`
	ConvertNone bool `arg:"convert_none=True" doc:"Read None as an empty dictionary."`
}

func (p placement) target(dest, other *value.Dict) (*value.Dict, error) {
	switch {
	case dest == nil && p.InPlace:
		return nil, call.BadArgument("dest", "cannot merge in place into None")
	case (dest == nil || other == nil) && !p.ConvertNone:
		return nil, call.BadArgument("", "cannot merge None")
	case p.InPlace:
		return dest, nil
	}
	return dest.DeepCopy(), nil
}

type mergeArgs struct {
	Dest       *value.Dict `arg:"dest" doc:"The weaker dictionary."`
	Src        *value.Dict `arg:"src" doc:"The stronger one."`
	MergeLists bool        `arg:"merge_lists=False" doc:"Join lists, instead of replacing them."`
	placement
}

func merge(_ *minion.Context, a *mergeArgs) (value.Value, error) {
	target, err := a.target(a.Dest, a.Src)
	if err != nil {
		return nil, err
	}
	return nested.Update(target, a.Src, a.MergeLists), nil
}

type updateArgs struct {
	Dest       *value.Dict `arg:"dest" doc:"A dictionary of dictionaries."`
	Defaults   *value.Dict `arg:"defaults" doc:"What each of them gets unless it says otherwise."`
	MergeLists bool        `arg:"merge_lists=True" doc:"Join lists, instead of replacing them."`
	placement
}

func update(_ *minion.Context, a *updateArgs) (value.Value, error) {
	target, err := a.target(a.Dest, a.Defaults)
	for name, entry := range target.All() {
		var own *value.Dict
		if err := call.Unpack(&own, entry); err != nil {
			return nil, call.BadArgument("dest", "the entry '%s': %v", value.Str(name), err)
		}
		target.Put(name, nested.Update(a.Defaults.DeepCopy(), own, a.MergeLists))
	}
	return target, err
}

type copyArgs struct {
	Source value.Value `arg:"source" doc:"Any value."`
}

func deepcopy(_ *minion.Context, a *copyArgs) (value.Value, error) {
	return value.DeepCopy(a.Source), nil
}
