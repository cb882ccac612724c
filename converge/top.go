package converge

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/target"
	"pinch/internal/value"
)

// rule is one target of a top file, with what it assigns.
type rule struct {
	// home is the environment whose top file holds it, and env the one it is for.
	home, env, target string
	items             []value.Value
	at                place
}

func (r *rule) option(name string) value.Value {
	var last value.Value
	for _, item := range r.items {
		if options, ok := item.(*value.Dict); ok && options.Has(name) {
			last = options.Get(name)
		}
	}
	return last
}

// rules returns the rules of an environment's top file, and of those it includes.
func (t *tree) rules(home, topFile string) []rule {
	file, err := t.files.Find(home, topFile)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			t.add(err)
		}
		return nil
	}
	top, root, err := t.renderDict(file, "", nil)
	t.add(err)
	rules := t.parseRules(home, top, root)
	for i, name := range value.Strings(top.Get("include")) {
		for _, ref := range t.expand(Ref{Env: home, SLS: name, at: new(root.child("include")).item(i)}) {
			file, err := t.find(ref)
			if err != nil {
				t.warn(t.notFound(ref, err))
				continue
			}
			included, root, err := t.renderDict(file, "", nil)
			t.add(err)
			rules = append(rules, t.parseRules(home, included, root)...)
		}
	}
	return rules
}

func (t *tree) parseRules(home string, top *value.Dict, root *place) []rule {
	var rules []rule
	for key, targets := range top.All() {
		if env := value.Str(key); env != "include" {
			rules = append(rules, t.parseTargets(home, env, targets, new(root.child(env)))...)
		}
	}
	return rules
}

func (t *tree) parseTargets(home, env string, targets value.Value, at *place) []rule {
	dict, ok := targets.(*value.Dict)
	if !ok && !value.IsNone(targets) {
		t.add(at.errorf("the environment '%s' must map targets to lists of SLS names", env).WithHint("for example, '*': [common]"))
	}
	var rules []rule
	for target, items := range dict.All() {
		r := rule{home: home, env: env, target: value.Str(target), items: value.Items(items), at: at.child(value.Str(target))}
		if _, isList := items.(*value.List); !isList {
			t.add(r.at.errorf("the target '%s' needs a list of SLS names, not %s", r.target, items.TypeName()))
			continue
		}
		rules = append(rules, r)
	}
	return rules
}

// mergeRules leaves one rule for each environment and target, in the place of
// the first. A later one replaces it, or with extend adds to it.
func mergeRules(rules []rule, extend bool) []rule {
	var merged []rule
	index := map[[2]string]int{}
	for _, r := range rules {
		key := [2]string{r.env, r.target}
		i, known := index[key]
		switch {
		case !known:
			index[key] = len(merged)
			merged = append(merged, r)
		case extend:
			for _, item := range r.items {
				if value.IndexOf(merged[i].items, item) < 0 {
					merged[i].items = append(slices.Clip(merged[i].items), item)
				}
			}
		default:
			merged[i] = r
		}
	}
	return merged
}

// matching returns what the rules assign to this host, grouped by environment.
func (t *tree) matching(rules []rule) []Ref {
	var refs []Ref
	for i := range rules {
		if r := &rules[i]; t.matches(r) {
			refs = append(refs, t.assigned(r)...)
		}
	}
	var envs []string
	for _, ref := range refs {
		if !slices.Contains(envs, ref.Env) {
			envs = append(envs, ref.Env)
		}
	}
	sortByEnv(refs, envs)
	return refs
}

// sortByEnv puts the environments that order names first.
func sortByEnv(refs []Ref, order []string) {
	rank := func(ref Ref) uint { return uint(slices.Index(order, ref.Env)) }
	slices.SortStableFunc(refs, func(a, b Ref) int { return cmp.Compare(rank(a), rank(b)) })
}

func (t *tree) matches(r *rule) bool {
	kind := "compound"
	if named := r.option("match"); named != nil {
		kind = value.Str(named)
	}
	host, err := t.c.Target()
	t.add(err)
	matched, err := host.Match(kind, r.target, "")
	if _, tolerated := errors.AsType[*target.SyntaxError](err); tolerated {
		t.warn(r.at.errorf("%w", err))
	} else if err != nil {
		t.add(diag.At(r.at.pos(), err))
	}
	return matched
}

func (t *tree) assigned(r *rule) []Ref {
	var refs []Ref
	for i, item := range r.items {
		ref := Ref{Env: r.env, SLS: value.Str(item), at: r.at.item(i), ignoreMissing: value.Truth(r.option("ignore_missing"))}
		options, isDict := item.(*value.Dict)
		if !isDict {
			refs = append(refs, ref)
		}
		for key, v := range options.All() {
			switch name := value.Str(key); {
			case name == "subfilter":
				refs = append(refs, t.matching(t.parseTargets(r.home, r.env, v, new(ref.at.child(name))))...)
			case slices.Contains(t.files.Envs(), name):
				ref.Env, ref.SLS = name, value.Str(v)
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// Top returns the SLS files that the top files assign to this host.
func Top(c *minion.Context) ([]Ref, error) {
	t, err := newTree(c, c.Files)
	if err != nil {
		return nil, err
	}
	var rules []rule
	for _, env := range stateTopEnvs(c) {
		rules = append(rules, t.rules(env, c.Opts.Text("state_top"))...)
	}
	strategy := c.Opts.Text("top_file_merging_strategy")
	usable := usableRules(rules, strategy, c.Opts.Text("default_top"), stateTopEnvs(c))
	if only := c.Opts.Text("saltenv"); only != "" {
		usable = slices.DeleteFunc(usable, func(r rule) bool { return r.env != only })
	}
	return t.matching(mergeRules(usable, strategy == "merge_all")), t.err()
}

// TopEnvs returns the context's environment, and then the others from which the
// top files assign states to this host. A top file with a fault assigns none.
func TopEnvs(c *minion.Context) []string {
	envs := []string{c.Saltenv}
	if len(c.Files.Envs()) < 2 || c.Early {
		return envs
	}
	refs, _ := Top(c)
	for _, ref := range refs {
		if !slices.Contains(envs, ref.Env) {
			envs = append(envs, ref.Env)
		}
	}
	return envs
}

func stateTopEnvs(c *minion.Context) []string {
	if only := cmp.Or(c.Opts.Text("saltenv"), c.Opts.Text("state_top_saltenv")); only != "" {
		return []string{only}
	}
	if order := value.Strings(c.Opts.Get("env_order")); len(order) > 0 {
		return order
	}
	return baseFirst(c.Files.Envs())
}

func baseFirst(envs []string) []string {
	return append([]string{"base"}, slices.DeleteFunc(slices.Clone(envs), func(env string) bool { return env == "base" })...)
}

// usableRules applies top_file_merging_strategy. Under "merge", base's top file
// speaks for every environment that it names. Under "same", each environment
// has its own, or else default_top's.
func usableRules(rules []rule, strategy, defaultTop string, envs []string) []rule {
	if strategy == "merge_all" {
		return rules
	}
	pick := func(home, env string) []rule {
		return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.home != home || env != "" && r.env != env })
	}
	var usable []rule
	if strategy != "same" {
		usable = pick("base", "")
	}
	for _, env := range envs {
		switch {
		case strategy == "same" && len(pick(env, "")) == 0:
			usable = append(usable, pick(defaultTop, env)...)
		case strategy == "same" || len(pick("base", env)) == 0:
			usable = append(usable, pick(env, env)...)
		}
	}
	return usable
}
