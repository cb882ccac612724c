package extpillar

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render"
	"pinch/render/yaml"
)

type stackArgs struct {
	Files     []string    `arg:"*args" doc:"Templates that each list YAML files, relative to itself."`
	Selectors *value.Dict `arg:"**kwargs" doc:"'pillar:PATH', 'grains:PATH' or 'opts:PATH', with more such templates by the value found there."`
}

// stack merges YAML files in order. Each is a template that sees the result so far.
func stack(c *minion.Context, a *stackArgs) (*value.Dict, error) {
	pillar, err := c.Pillar()
	if err != nil {
		return nil, err
	}
	env, lists := cmp.Or(c.Opts.Text("pillarenv"), c.Saltenv), a.Files
	for selector, choices := range a.Selectors.All() {
		kind, path, _ := strings.Cut(value.Str(selector), nested.Delimiter)
		data := map[string]*value.Dict{"pillar": pillar, "grains": c.Grains, "opts": c.Opts}[kind]
		table, isTable := choices.(*value.Dict)
		if data == nil || !isTable {
			return nil, fmt.Errorf("'%s' must start with pillar:, grains: or opts:, and map values to files", value.Str(selector))
		}
		found := nested.Get(data, path, "")
		chosen := table.Lookup(found)
		if chosen == nil && value.Str(found) == env {
			chosen = table.Get(fileserver.AnyEnv)
		}
		for _, list := range value.Strings(chosen) {
			lists = append(lists, strings.ReplaceAll(list, fileserver.AnyEnv, env))
		}
	}
	s := stacker{pillar: pillar, merged: value.NewDict()}
	for _, list := range lists {
		if err := s.addListed(c, list); err != nil {
			return nil, err
		}
	}
	return s.merged, nil
}

type stacker struct{ pillar, merged *value.Dict }

func (s *stacker) addListed(c *minion.Context, list string) error {
	folder, within := filepath.Dir(list), *c
	root, err := c.PillarFolder(folder)
	if err != nil {
		return err
	}
	within.Files = fileserver.Of(c.Saltenv, root)
	listing, err := s.render(&within, list, list)
	if errors.Is(err, fs.ErrNotExist) && listing == nil {
		return nil
	}
	if err != nil {
		return err
	}
	patterns := strings.Split(listing.Text, "\n")
	if items, _ := yaml.Load(listing, nil); value.TypeName(items) == "list" { // Anything else is plain lines.
		patterns = value.Strings(items)
	}
	for _, pattern := range patterns {
		paths, err := matches(c, filepath.Join(folder, strings.TrimSpace(pattern)))
		if err != nil {
			return err
		}
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == folder }) {
			if err := s.addFile(&within, list, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// matches is filepath.Glob, on disk or in a bundle.
func matches(c *minion.Context, pattern string) ([]string, error) {
	folder := pattern
	for glob.IsPattern(folder) {
		folder = filepath.Dir(folder)
	}
	root, err := c.PillarFolder(folder)
	if err != nil {
		return nil, err
	}
	rest, _ := filepath.Rel(folder, pattern)
	// A malformed pattern matches nothing.
	if root.OnDisk {
		paths, _ := filepath.Glob(pattern)
		return paths, nil
	}
	paths, _ := fs.Glob(root.FS, rest)
	for i := range paths {
		paths[i] = filepath.Join(folder, paths[i])
	}
	return paths, nil
}

func readFile(c *minion.Context, path string) (*diag.Source, error) {
	root, err := c.PillarFolder(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(root.FS, filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", root.Name, err)
	}
	return diag.Decode(path, data)
}

func (s *stacker) addFile(c *minion.Context, list, path string) error {
	text, err := s.render(c, list, path)
	if err != nil {
		return err
	}
	data, err := yaml.LoadWithin(c.Host.Limits, text, c.Log)
	if layer, ok := data.(*value.Dict); ok {
		var merged value.Value
		merged, err = stackOver(s.merged, layer)
		s.merged, _ = merged.(*value.Dict)
	}
	return diag.At(text.At(0), err)
}

// render returns nil if the file cannot be read.
func (s *stacker) render(c *minion.Context, list, path string) (*diag.Source, error) {
	source, err := readFile(c, path)
	if err != nil {
		return nil, err
	}
	helpers := value.NewDict().Set("cfg_path", value.String(list)).Set("traverse", traverse{})
	vars := value.NewDict().Set("stack", s.merged).Set("pillar", s.pillar).Set("minion_id", value.String(c.Config.ID())).
		Set("ymlpath", value.String(path)).Set("__opts__", c.Opts).Set("__grains__", c.Grains).
		Set("__salt__", render.SaltVariable(c)).Set("__stack__", helpers)
	text, err := c.RenderText("jinja", &render.Template{Source: source, Vars: vars})
	if text == source.Text {
		return source, err
	}
	return &diag.Source{Name: path + " (rendered)", Text: text}, err
}

// traverse is __stack__['traverse'].
type traverse struct{}

func (traverse) TypeName() string { return "function" }

func (traverse) Call(args call.Args) (value.Value, error) {
	type traverseArgs struct {
		Data      value.Value `arg:"data"`
		Key       value.Value `arg:"key"`
		Default   value.Value `arg:"default=None"`
		Delimiter string      `arg:"delimiter=':'"`
	}
	a, err := call.Bind[traverseArgs]("traverse", args)
	return nested.Traverse(a.Data, a.Key, a.Default, a.Delimiter), err
}

// strategyKey holds, in a dict or in a list's first item, how it is to be merged.
const strategyKey = "__"

// withoutStrategy splits the strategy off a dict or a list.
func withoutStrategy(v value.Value) (strategy string, rest value.Value) {
	if dict, ok := v.(*value.Dict); ok && dict.Has(strategyKey) {
		dict = dict.Clone()
		return value.Str(dict.Delete(strategyKey)), dict
	}
	if list, ok := v.(*value.List); ok && list.Len() > 0 {
		if first, _ := list.Items[0].(*value.Dict); first.Has(strategyKey) {
			return first.Text(strategyKey), value.NewList(list.Items[1:]...)
		}
	}
	return "merge-last", v
}

// stackOver returns newer merged over older, which may be nil.
func stackOver(older, newer value.Value) (_ value.Value, err error) {
	strategy, newer := withoutStrategy(newer)
	switch {
	case !slices.Contains([]string{"merge-last", "merge-first", "remove", "overwrite"}, strategy):
		return older, fmt.Errorf("unknown strategy '%s'; choose merge-last, merge-first, remove or overwrite", strategy)
	case strategy == "overwrite" || value.TypeName(older) != newer.TypeName():
		older, strategy = nil, "merge-last"
	}
	if list, ok := newer.(*value.List); ok {
		return stackList(value.Items(older), list.Items, strategy), nil
	}
	dict, ok := newer.(*value.Dict)
	if !ok {
		return newer, nil
	}
	had, _ := older.(*value.Dict)
	merged := had.Clone()
	for key, v := range dict.All() {
		switch old := had.Lookup(key); {
		case strategy == "remove":
			merged.Remove(key)
			continue
		case strategy == "merge-first" && old != nil:
			if v, err = stackOver(nil, v); err == nil {
				v, err = stackOver(v, old)
			}
		default:
			v, err = stackOver(old, v)
		}
		if merged.Put(key, v); err != nil {
			break
		}
	}
	return merged, err
}

func stackList(older, newer []value.Value, strategy string) value.Value {
	switch strategy {
	case "remove":
		return value.NewList(slices.DeleteFunc(slices.Clone(older), func(item value.Value) bool { return value.IndexOf(newer, item) >= 0 })...)
	case "merge-first":
		older, newer = newer, older
	}
	return value.NewList(slices.Concat(older, newer)...)
}
