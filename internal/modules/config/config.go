// Package config holds the functions that look a setting up in the
// configuration, the grains and the pillar.
package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/sdb"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("config.get", "Returns the value at a path, from the configuration, else the grains, else the pillar.", get),
		call.Declare("config.option", "Returns a top-level setting, from the configuration, else the grains, else the pillar.", option),
		call.Declare("config.merge", "Returns a top-level setting, with the pillar's merged under the configuration's.", merge),
		call.Declare("config.gather_bootstrap_script", "Copies Salt's bootstrap script into `cloud.deploy.d` beside the configuration, and returns its path.", gatherBootstrap),
		call.Declare("config.items", "Returns the configuration.", items),
		call.Declare("config.dot_vals", "Returns the options whose names start with a prefix and a dot.", dotVals),
		call.Declare("config.backup_mode", "Returns backup, or else the option backup_mode.", backupMode),
		call.Declare("config.manage_mode", "Returns a file mode as four octal digits.", manageMode),
		call.Declare("config.valid_fileproto", "Reports whether a URL has a scheme that a source may have.", validScheme),
	}
}

// Each function takes these in an order of its own.
type (
	omitOpts struct {
		Opts bool `arg:"omit_opts=False" doc:"Skip the configuration."`
	}
	omitPillar struct {
		Pillar bool `arg:"omit_pillar=False" doc:"Skip the pillar."`
	}
	omitMaster struct {
		Master bool `arg:"omit_master=False" doc:"Skip the pillar's key 'master'."`
	}
	omitGrains struct {
		Grains bool `arg:"omit_grains=False" doc:"Skip the grains."`
	}
	omissions struct {
		omitOpts
		omitPillar
		omitMaster
		omitGrains
	}
)

// layers returns the places to look, the strongest first.
func (omit omissions) layers(c *minion.Context) ([]*value.Dict, error) {
	pillar, err := c.Pillar()
	var layers []*value.Dict
	omitted := []bool{omit.Opts, omit.Grains, omit.Pillar, omit.Master, false}
	for i, layer := range []*value.Dict{c.Opts, c.Grains, pillar, pillar.Dict("master"), moduleDefaults()} {
		if !omitted[i] {
			layers = append(layers, layer)
		}
	}
	return layers, err
}

// moduleDefaults are the settings that Salt has even where no one gives them.
func moduleDefaults() *value.Dict {
	return value.NewDict().Set("hosts.file", value.String("/etc/hosts")).Set("aliases.file", value.String("/etc/aliases"))
}

type getArgs struct {
	Key       value.Value `arg:"key" doc:"The path."`
	Default   value.Value `arg:"default=''" doc:"What to return if there is nothing there."`
	Delimiter string      `arg:"delimiter=':'" doc:"What separates the steps of the path."`
	Merge     value.Value `arg:"merge=None" doc:"recurse or overwrite: merge all the places, instead of taking the first."`
	omissions
}

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	layers, err := a.layers(c)
	if err != nil {
		return nil, err
	}
	if !value.IsNone(a.Merge) {
		layers = []*value.Dict{a.merged(layers)}
	}
	for _, layer := range layers {
		if found := nested.Find(layer, a.Key, a.Delimiter); found != nil {
			return sdb.Resolve(c, found)
		}
	}
	return a.Default, nil
}

// merged merges only the top-level key that the path starts with.
func (a *getArgs) merged(layers []*value.Dict) *value.Dict {
	first, _, _ := strings.Cut(value.Str(a.Key), cmp.Or(a.Delimiter, nested.Delimiter))
	merger, all := nested.Merger{}, value.NewDict()
	if value.Str(a.Merge) == "overwrite" {
		merger.Strategy = "overwrite"
	}
	for _, layer := range slices.Backward(layers) {
		if part := nested.Get(layer, first, a.Delimiter); part != nil {
			merger.Into(all, value.NewDict().Set(first, value.DeepCopy(part)))
		}
	}
	return all
}

type optionArgs struct {
	Name    string      `arg:"value" doc:"The setting's name."`
	Default value.Value `arg:"default=None" doc:"What to return if it is not set. By default an empty text."`
	omitOpts
	omitGrains
	omitPillar
	omitMaster
	OmitAll  bool `arg:"omit_all=False" doc:"Skip all four."`
	Wildcard bool `arg:"wildcard=False" doc:"The name is a glob; return all that match."`
}

func option(c *minion.Context, a *optionArgs) (value.Value, error) {
	omit := omissions{a.omitOpts, a.omitPillar, a.omitMaster, a.omitGrains}
	if a.OmitAll {
		omit = omissions{omitOpts{true}, omitPillar{true}, omitMaster{true}, omitGrains{true}}
	}
	layers, err := omit.layers(c)
	matches := value.NewDict()
	for _, layer := range slices.Backward(layers) {
		for key := range layer.Iterate() {
			if name := value.Str(key); name == a.Name || a.Wildcard && glob.Match(a.Name, name) {
				matches.Set(name, layer.Lookup(key))
			}
		}
	}
	switch {
	case matches.Len() == 0 && !value.IsNone(a.Default):
		return a.Default, err
	case a.Wildcard:
		return matches, err
	}
	return cmp.Or(matches.Get(a.Name), value.Value(value.String(""))), err
}

type mergeArgs struct {
	Name    string      `arg:"value" doc:"The setting's name."`
	Default value.Value `arg:"default=''" doc:"What to return if it is not set."`
	omitOpts
	omitMaster
	omitPillar
	_ call.Ignored `arg:"omit_grains=False"`
}

func merge(c *minion.Context, a *mergeArgs) (value.Value, error) {
	layers, err := omissions{a.omitOpts, a.omitPillar, a.omitMaster, omitGrains{true}}.layers(c)
	var all value.Value
	for _, layer := range layers {
		more := layer.Get(a.Name)
		switch have := all.(type) {
		case nil, value.NoneType:
			all = more
		case *value.Dict:
			all = layer.Dict(a.Name).Clone().Update(have)
		case *value.List:
			items, _ := value.AsSlice(more)
			all = value.NewList(slices.Concat(have.Items, items)...)
		}
	}
	if value.IsNone(all) {
		return a.Default, err
	}
	return all, err
}

func items(c *minion.Context, _ *call.NoArgs) (value.Value, error) { return c.Opts, nil }

type prefixArgs struct {
	Prefix string `arg:"value" doc:"The prefix."`
}

func dotVals(c *minion.Context, a *prefixArgs) (value.Value, error) {
	return option(c, &optionArgs{Name: a.Prefix + ".*", Wildcard: true, omitPillar: omitPillar{true}, omitGrains: omitGrains{true}})
}

type backupArgs struct {
	Backup value.Value `arg:"backup=''" doc:"The mode that a state asks for."`
}

func backupMode(c *minion.Context, a *backupArgs) (value.Value, error) {
	if value.Truth(a.Backup) {
		return a.Backup, nil
	}
	return c.Opts.Get("backup_mode"), nil
}

type modeArgs struct {
	Mode *files.Mode `arg:"mode" doc:"The mode, as a number or as text."`
}

func manageMode(_ *minion.Context, a *modeArgs) (value.Value, error) {
	if a.Mode == nil {
		return value.None, nil
	}
	return value.String(a.Mode.String()), nil
}

type urlArgs struct {
	URL string `arg:"uri" doc:"The URL."`
}

func validScheme(_ *minion.Context, a *urlArgs) (value.Value, error) {
	parsed, err := url.Parse(a.URL)
	return value.Bool(err == nil && slices.Contains([]string{"salt", "file", "http", "https", "ftp", "s3", "swift"}, parsed.Scheme)), nil
}
