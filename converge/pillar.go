package converge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// ExternalPillar gives more pillar data. It gets one entry of ext_pillar, and
// its context's pillar is what has been compiled so far.
type ExternalPillar func(c *minion.Context, name string, settings value.Value) (*value.Dict, error)

// CompilePillar renders pillar_roots and ext_pillar. The result lies over under
// and beneath override; either may be nil. Templates see the context's pillar.
func (external ExternalPillar) CompilePillar(c *minion.Context, under, override *value.Dict) (*value.Dict, error) {
	merger := nested.Merger{
		Strategy:   c.Opts.Text("pillar_source_merging_strategy"),
		MergeLists: value.Truth(c.Opts.Get("pillar_merge_lists")),
	}.For(c.Opts.Text("renderer"))
	if err := merger.Check(); err != nil {
		return nil, err
	}
	// Nothing renders until every Git pillar is at hand and trusted.
	for _, settings := range c.GitPillarEntries() {
		if _, err := c.PillarLayers(settings); err != nil {
			return nil, fmt.Errorf("ext_pillar git: %w", err)
		}
	}
	pillar := override.DeepCopy()
	fromExternal := func() error {
		return mergeExternal(c.WithPillar(merger.Into(pillar, override.DeepCopy())), merger, pillar, external)
	}
	var err error
	if value.Truth(c.Opts.Get("ext_pillar_first")) {
		if err = fromExternal(); err == nil {
			err = mergeTree(c.WithPillar(pillar.DeepCopy()), c.PillarFiles, merger, pillar)
		}
	} else if err = mergeTree(c, c.PillarFiles, merger, pillar); err == nil {
		err = fromExternal()
	}
	if err != nil {
		return nil, err
	}
	if under.Len() > 0 {
		pillar = merger.Merge(under, pillar)
	}
	return pillar, decryptPillar(c, merger.Into(pillar, override.DeepCopy()))
}

// decryptPillar decrypts, in place, the paths that the option decrypt_pillar names.
func decryptPillar(c *minion.Context, pillar *value.Dict) error {
	paths, err := nested.FromDictList(c.Opts.Get("decrypt_pillar"))
	if err != nil {
		return fmt.Errorf("the option decrypt_pillar: %w", err)
	}
	delimiter := c.Opts.Text("decrypt_pillar_delimiter")
	for path := range paths.Iterate() {
		steps := strings.Split(value.Str(path), delimiter)
		last := len(steps) - 1
		parent, _ := nested.Find(pillar, value.StringList(steps[:last]...), "").(*value.Dict)
		if !parent.Has(steps[last]) {
			continue
		}
		renderer := cmp.Or(paths.Text(value.Str(path)), c.Opts.Text("decrypt_pillar_default"))
		decrypted, err := c.DecryptValue(parent.Get(steps[last]), renderer)
		if err != nil {
			return fmt.Errorf("cannot decrypt the pillar key '%s': %w", value.Str(path), err)
		}
		parent.Set(steps[last], decrypted)
	}
	return nil
}

func mergeExternal(c *minion.Context, merger nested.Merger, pillar *value.Dict, external ExternalPillar) error {
	problems := newProblems(c)
	for _, entry := range value.Items(c.Opts.Get("ext_pillar")) {
		sources, ok := entry.(*value.Dict)
		if !ok {
			problems.add(place{}.errorf("each item of ext_pillar needs the form 'name: settings'"))
		}
		for name, settings := range sources.All() {
			var data *value.Dict
			var err error
			if value.Str(name) == "git" {
				data, err = gitPillar(c, merger, settings)
			} else {
				data, err = external(c, value.Str(name), settings)
			}
			if err != nil {
				problems.add(place{}.errorf("ext_pillar %s: %w", value.Str(name), err))
			} else if data.Len() > 0 {
				merger.Into(pillar, data)
			}
		}
	}
	return problems.err()
}

type pillarTree struct {
	*tree
	merger nested.Merger
	// included holds each file's own data. One that includes itself, at any
	// remove, finds it here.
	included map[[2]string]*value.Dict
}

func mergeTree(c *minion.Context, files *fileserver.Server, merger nested.Merger, pillar *value.Dict) error {
	t, err := newTree(c, files)
	if err != nil {
		return err
	}
	p := pillarTree{t, merger, map[[2]string]*value.Dict{}}
	for _, assigned := range p.top() {
		for _, ref := range p.expand(assigned) {
			if data := p.load(ref, nil); data.Len() > 0 {
				p.merge(pillar, data)
			}
		}
	}
	return p.err()
}

// merge copies from, so that later merges do not reach into a file that is
// included twice.
func (p *pillarTree) merge(into, from *value.Dict) *value.Dict {
	return p.merger.Into(into, from.DeepCopy())
}

func (p *pillarTree) top() []Ref {
	only := p.c.Opts.Text("pillarenv")
	envs := baseFirst(p.files.Envs())
	if only != "" {
		if envs = []string{only}; len(p.files.Roots(only)) == 0 && p.c.GitPillarEntries() == nil {
			p.warn(place{}.errorf("pillar_roots has no environment '%s'", only).WithHint(diag.DidYouMean(only, p.files.Envs())))
		}
	} else if p.merger.Strategy == "none" {
		envs = []string{p.c.Saltenv}
	}
	var rules []rule
	for _, env := range envs {
		rules = append(rules, p.rules(env, p.c.Config.Opts.Text("state_top"))...)
	}
	rules = slices.DeleteFunc(mergeRules(rules, false), func(r rule) bool { return only != "" && r.env != only })
	order := func(r rule) int64 {
		n, _ := value.AsInt(r.option("order"))
		return n
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(order(a), order(b)) })
	seen := map[[2]string]bool{}
	refs := slices.DeleteFunc(p.matching(rules), func(ref Ref) bool {
		key := [2]string{ref.Env, ref.SLS}
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
	sortByEnv(refs, value.Strings(p.c.Opts.Get("env_order")))
	return refs
}

// load returns a file's data with its includes merged in.
func (p *pillarTree) load(ref Ref, vars *value.Dict) *value.Dict {
	file, err := p.find(ref)
	if err != nil {
		if !ref.ignoreMissing && len(p.files.Roots(ref.Env)) > 0 {
			p.add(p.notFound(ref, err))
		}
		return nil
	}
	own, root, err := p.renderDict(file, ref.SLS, vars)
	p.add(err)
	p.included[[2]string{ref.Env, ref.SLS}] = own
	if !own.Has("include") {
		return own
	}
	includes, isList := own.Delete("include").(*value.List)
	at := root.child("include")
	if !isList {
		p.add(at.errorf("include needs a list"))
		return own
	}
	var layers []*value.Dict
	for i, item := range includes.Items {
		layers = append(layers, p.include(file, ref, item, at.item(i))...)
	}
	if value.Truth(p.c.Opts.Get("pillar_includes_override_sls")) {
		layers = slices.Insert(layers, 0, own)
	} else {
		layers = append(layers, own)
	}
	merged := layers[0].DeepCopy()
	for _, layer := range layers[1:] {
		p.merge(merged, layer)
	}
	return merged
}

// include loads "name", or "name: {key: ..., defaults: ...}".
func (p *pillarTree) include(file *fileserver.File, from Ref, item value.Value, at place) []*value.Dict {
	var options *value.Dict
	if entry, ok := item.(*value.Dict); ok {
		for name, settings := range entry.All() {
			item = name
			options, _ = settings.(*value.Dict)
			break
		}
	}
	name, ok := relativeTo(file, from.SLS, strings.ReplaceAll(value.Str(item), "/", "."))
	if !ok {
		p.add(at.errorf("the include '%s' goes above the top of the tree", value.Str(item)))
		return nil
	}
	var layers []*value.Dict
	for _, ref := range p.expand(Ref{Env: from.Env, SLS: name, at: at}) {
		data, loaded := p.included[[2]string{ref.Env, ref.SLS}]
		if !loaded {
			data = p.load(ref, options.Dict("defaults"))
		}
		if key := options.Text("key"); key != "" && data.Len() > 0 {
			data, _ = nested.Wrap(strings.Split(key, nested.Delimiter), data).(*value.Dict)
		}
		if data.Len() > 0 {
			layers = append(layers, data)
		}
	}
	return layers
}
