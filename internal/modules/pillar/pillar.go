// Package pillar holds the functions that read the pillar.
package pillar

import (
	"cmp"
	"fmt"
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	items := call.Declare("pillar.items", "Returns the whole pillar, or some keys of it.", items)
	get := minion.Pure(call.Declare("pillar.get", "Returns the value at a path such as `pkg:apache`.", get))
	return []*minion.Function{
		get, get.Alias("pillar.fetch"), items, items.Alias("pillar.data"),
		call.Declare("pillar.item", "Returns some paths of the pillar, with their values.", item),
		call.Declare("pillar.raw", "Returns the pillar of this run, or one top-level key of it.", raw),
		call.Declare("pillar.ls", "Lists the top-level keys.", ls),
		call.Declare("pillar.keys", "Lists the keys of the dictionary at a path.", keys),
		call.Declare("pillar.obfuscate", "Returns the pillar with each value replaced by the name of its type.", obfuscate),
		minion.Pure(call.Declare("pillar.filter_by", "Chooses an entry of a table by a pillar value.", filterBy)),
		call.Declare("pillar.file_exists", "Reports whether the pillar roots hold a file.", fileExists),
		call.Declare("pillar.ext", "Returns the pillar with one more external source.", ext),
	}
}

// environment chooses which pillar to read. Values are never masked here.
type environment struct {
	Pillarenv value.Value  `arg:"pillarenv=None" doc:"The one pillar environment to read."`
	Saltenv   string       `arg:"saltenv=None" doc:"Stands for pillarenv under pillarenv_from_saltenv."`
	_         call.Ignored `arg:"unmask=None"`
}

func (e environment) pillar(c *minion.Context, override *value.Dict) (*value.Dict, error) {
	if value.IsNone(e.Pillarenv) {
		e.Pillarenv = nil
	}
	return c.WithPillarOf(e.Saltenv, e.Pillarenv, override).Pillar()
}

type getArgs struct {
	Key        value.Value `arg:"key" doc:"The path."`
	Default    value.Value `arg:"default=None" doc:"What to return if there is nothing there. By default an empty text."`
	Merge      bool        `arg:"merge=False" doc:"Merge the value over a copy of default."`
	MergeLists *bool       `arg:"merge_nested_lists=None" doc:"Whether that merge joins lists. By default pillar_merge_lists."`
	Delimiter  string      `arg:"delimiter=':'" doc:"What separates the steps of the path."`
	environment
}

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	pillar, err := a.pillar(c, nil)
	if err != nil {
		return nil, err
	}
	found := nested.Find(pillar, a.Key, a.Delimiter)
	if found == nil && a.Default == nil && value.Truth(c.Opts.Get("pillar_raise_on_missing")) {
		return nil, fmt.Errorf("Pillar key not found: %s", value.Str(a.Key))
	}
	if a.Merge {
		switch under := a.Default.(type) {
		case *value.Dict:
			if over, ok := found.(*value.Dict); ok || found == nil {
				joinLists := *cmp.Or(a.MergeLists, new(value.Truth(c.Opts.Get("pillar_merge_lists"))))
				return nested.Update(under.DeepCopy(), over, joinLists), nil
			}
		case *value.List:
			if over, ok := found.(*value.List); ok {
				return nested.Union(value.DeepCopy(under).(*value.List), over), nil
			}
		}
	}
	return cmp.Or(found, a.Default, value.Value(value.String(""))), nil
}

type itemArgs struct {
	Keys      []value.Value `arg:"*args" doc:"The paths."`
	Default   value.Value   `arg:"default=''" doc:"The value of a path that leads nowhere."`
	Delimiter string        `arg:"delimiter=':'" doc:"What separates the steps of a path."`
	environment
}

func item(c *minion.Context, a *itemArgs) (value.Value, error) {
	pillar, err := a.pillar(c, nil)
	return nested.Pick(pillar, a.Keys, a.Default, a.Delimiter), err
}

type itemsArgs struct {
	Keys      []value.Value `arg:"*args" doc:"If given, only these paths."`
	Pillar    *value.Dict   `arg:"pillar=None" doc:"Data to merge over the pillar."`
	PillarEnc string        `arg:"pillar_enc=None" doc:"The renderer, gpg or age, that decrypts the values of pillar."`
	environment
}

func (a *itemsArgs) read(c *minion.Context) (*value.Dict, error) {
	override, err := c.Decrypt(a.Pillar, a.PillarEnc)
	if err != nil {
		return nil, err
	}
	pillar, err := a.pillar(c, override)
	if len(a.Keys) > 0 {
		return nested.Pick(pillar, a.Keys, value.String(""), ""), err
	}
	return pillar.DeepCopy(), err
}

func items(c *minion.Context, a *itemsArgs) (value.Value, error) { return a.read(c) }

func ls(c *minion.Context, a *itemsArgs) (value.Value, error) {
	pillar, err := a.read(c)
	return value.NewList(pillar.Keys()...), err
}

func obfuscate(c *minion.Context, a *itemsArgs) (value.Value, error) {
	pillar, err := a.read(c)
	return nested.MapLeaves(pillar, func(v value.Value) value.Value { return value.String("<" + v.TypeName() + ">") }), err
}

type rawArgs struct {
	Key value.Value  `arg:"key=None" doc:"A top-level key."`
	_   call.Ignored `arg:"unmask=None"`
}

func raw(c *minion.Context, a *rawArgs) (value.Value, error) {
	pillar, err := c.Pillar()
	if value.Truth(a.Key) {
		return cmp.Or(pillar.Lookup(a.Key), value.Value(value.NewDict())), err
	}
	return pillar.Clone(), err
}

type keysArgs struct {
	Key       value.Value  `arg:"key" doc:"The path."`
	Delimiter string       `arg:"delimiter=':'" doc:"What separates the steps of the path."`
	_         call.Ignored `arg:"unmask=None"`
}

func keys(c *minion.Context, a *keysArgs) (value.Value, error) {
	pillar, err := c.Pillar()
	dict, ok := nested.Find(pillar, a.Key, a.Delimiter).(*value.Dict)
	if !ok && err == nil {
		err = fmt.Errorf("the pillar has no dictionary at '%s'", value.Str(a.Key))
	}
	return value.NewList(dict.Keys()...), err
}

type filterArgs struct {
	Table  *value.Dict `arg:"lookup_dict" doc:"The entries, by glob."`
	Pillar value.Value `arg:"pillar" doc:"The path of the value to match."`
	nested.Filter
}

func filterBy(c *minion.Context, a *filterArgs) (value.Value, error) {
	pillar, err := c.Pillar()
	if err != nil {
		return nil, err
	}
	return a.Choose(a.Table, nested.Find(pillar, a.Pillar, ""))
}

type fileArgs struct {
	Path    string `arg:"path" doc:"The path within a pillar root."`
	Saltenv string `arg:"saltenv=None" doc:"The one environment to look in."`
}

func fileExists(c *minion.Context, a *fileArgs) (value.Value, error) {
	return value.Bool(slices.ContainsFunc(c.PillarFiles.Envs(), func(env string) bool {
		_, err := c.PillarFiles.Find(env, a.Path)
		return err == nil && (a.Saltenv == "" || a.Saltenv == env)
	})), nil
}

type extArgs struct {
	External *value.Dict  `arg:"external" doc:"One entry, as in the option ext_pillar."`
	Pillar   *value.Dict  `arg:"pillar=None" doc:"Data to merge over the pillar."`
	_        call.Ignored `arg:"unmask=None"`
}

func ext(c *minion.Context, a *extArgs) (value.Value, error) {
	more := c.WithPillar(a.Pillar.DeepCopy())
	sources := slices.Concat(value.Items(c.Opts.Get("ext_pillar")), []value.Value{a.External})
	more.Opts = c.Opts.Clone().Set("ext_pillar", value.NewList(sources...))
	return c.CompilePillar(more, nil, a.Pillar)
}
