package converge

import (
	"context"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/heap"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// firstAutoOrder is the order of the first state that names none.
const firstAutoOrder = 10000

// A tree with this many entries in its top file, or states, is worth preparing the heap for.
const manyRefs, manyStates, vastStates = 40, 400, 10_000

// With fewer entries, and fewer files, a run is over before the help of another core has repaid its start.
const severalRefs, severalFiles = 5, 20

// compiler gathers SLS files into a high state. It renders them one at a time,
// in Salt's order, because templates can change data that later ones read.
type compiler struct {
	*tree
	high      *High
	visited   map[[2]string]bool
	including []string
	nextOrder int
	// incomplete says that a file is missing or did not render.
	incomplete bool
	// backlog is what must be done, in this order, before the high state is next read or changed.
	backlog []func()
	// helped says that the run is long enough for other cores to prepare its memory and its templates.
	helped bool
}

func newCompiler(c *minion.Context) (*compiler, error) {
	t, err := newTree(c, c.Files)
	high := &High{problems: t.problems, c: c, byID: map[string]*block{}}
	return &compiler{tree: t, high: high, visited: map[[2]string]bool{}, nextOrder: firstAutoOrder}, err
}

// Compile renders SLS files and those that they include. The error holds every
// fault that was found.
func Compile(c *minion.Context, refs []Ref) (*High, error) {
	k, err := newCompiler(c)
	if err != nil {
		return nil, err
	}
	k.visitAll(refs)
	if err := context.Cause(c.Host.Context); err != nil {
		return nil, err
	}
	return k.high, k.err()
}

func (k *compiler) visitAll(refs []Ref) {
	c := k.c
	for _, ref := range refs {
		k.add(c.Extensions.Use(c, ref.Env))
	}
	// Templates would choose by grains that are wrong.
	faults, others := c.Extensions.MissingGrains()
	if k.strict {
		faults = append(faults, others...)
	}
	for _, fault := range faults {
		k.add(fault)
	}
	if len(refs) >= manyRefs {
		heap.ExpectGrowth(c.Host.Context, len(refs))
	}
	if len(refs) >= severalRefs {
		k.getHelp()
		defer parseSLSAhead(c, refs)()
	}
	for _, wanted := range refs {
		for _, ref := range k.expand(wanted) {
			k.backlog = append(k.backlog, k.high.markNextFile)
			k.visit(ref)
		}
	}
	k.catchUp(0)
}

// CompileData makes a high state of data that came from no SLS. The locator
// may be nil.
func CompileData(c *minion.Context, data *value.Dict, locator diag.Locator) (*High, error) {
	k, err := newCompiler(c)
	if err != nil {
		return nil, err
	}
	root := rootOf(locator)
	if data.Has("include") {
		k.add(root.child("include").errorf("a single template cannot include SLS files"))
	}
	k.number(k.declare(Ref{Env: c.Saltenv}, data, root))
	return k.high, k.err()
}

func (k *compiler) visit(ref Ref) {
	key := [2]string{ref.Env, ref.SLS}
	if k.visited[key] || k.c.Host.Context.Err() != nil {
		return
	}
	if k.visited[key] = true; len(k.visited) == severalFiles {
		k.getHelp()
	}
	k.add(k.c.Extensions.Use(k.c, ref.Env))
	file, err := k.find(ref)
	if err != nil {
		k.catchUp(0)
		k.incomplete = true
		k.add(k.notFound(ref, err))
		return
	}
	draft, err := k.draft(file, ref.SLS, nil)
	if err == nil && len(k.including) == 0 && len(k.visited) > 1 && draft.SurelyLacks("include") {
		k.acceptLater(ref, file, draft)
		return
	}
	k.catchUp(0)
	if err != nil {
		k.accept(ref, file, nil, nil, err)
		return
	}
	data, root, err := finishDict(draft, k.warnings())
	k.accept(ref, file, data, root, err)
}

// accept adds a file's states, after those of the files that it includes.
func (k *compiler) accept(ref Ref, file *fileserver.File, data *value.Dict, root *place, err error) {
	if err != nil {
		k.incomplete = true
		if len(k.including) > 0 {
			err = diag.Via("included from", ref.at.pos(), err)
		}
		k.add(err)
		return
	}
	own := k.declare(ref, data, root)
	k.including = append(k.including, ref.SLS)
	k.includeAll(file, ref, data.Get("include"), new(root.child("include")))
	k.including = k.including[:len(k.including)-1]
	k.number(own)
}

// declare adds a file's own states, extends and excludes, and returns the states.
func (k *compiler) declare(ref Ref, data *value.Dict, root *place) []*block {
	h := k.high
	first := len(h.blocks)
	includedFrom := slices.Clone(k.including)
	slices.Reverse(includedFrom)
	for key, body := range data.All() {
		switch id := value.Str(key); id {
		case "include":
		case "extend":
			k.addExtends(ref, body, new(root.child(id)))
		case "exclude":
			if _, ok := body.(*value.List); !ok {
				k.add(root.child(id).errorf("exclude needs a list, not %s", body.TypeName()))
			}
			h.Exclude(value.Items(body))
		default:
			if b := k.parseBlock(ref, key, body, root, false); b != nil {
				b.includedFrom = includedFrom
				h.addBlock(b)
			}
		}
	}
	return h.blocks[first:]
}

func (h *High) addBlock(b *block) {
	if first := h.byID[b.id]; first != nil {
		h.add(b.at.errorf("conflicting ID '%s': it is in both '%s:%s' and '%s:%s'", b.id, first.env, first.sls, b.env, b.sls).
			WithHint("an ID must be unique in the whole run").WithNote("first at", first.at.pos()))
		return
	}
	h.byID[b.id] = b
	switch h.blocks = append(h.blocks, b); len(h.blocks) {
	case manyStates:
		heap.ExpectGrowth(h.c.Host.Context, 1)
	case vastStates:
		heap.ExpectVastGrowth(h.c.Host.Context)
	}
}

func (k *compiler) addExtends(ref Ref, data value.Value, at *place) {
	extends, ok := data.(*value.Dict)
	if !ok {
		k.add(at.errorf("extend needs a dictionary of IDs, not %s", data.TypeName()))
	}
	for id, body := range extends.All() {
		if b := k.parseBlock(ref, id, body, at, true); b != nil {
			k.high.extends = append(k.high.extends, b)
		}
	}
}

func (k *compiler) includeAll(file *fileserver.File, from Ref, includes value.Value, at *place) {
	if _, isList := includes.(*value.List); !isList && includes != nil {
		k.add(at.errorf("include needs a list, not %s", includes.TypeName()))
		return
	}
	if k.helped {
		defer parseIncludesAhead(k.c, file, from, value.Items(includes))()
	}
	for i, include := range value.Items(includes) {
		ref := Ref{Env: from.Env, at: at.item(i)}
		if entry, ok := include.(*value.Dict); ok {
			if env, sls, ok := entry.Only(); ok {
				ref.Env, include = value.Str(env), sls
			}
		}
		name, isText := include.(value.String)
		if !isText {
			k.add(ref.at.errorf("an include is an SLS name, or 'saltenv: name', not %s", include.TypeName()))
			continue
		}
		var inside bool
		if ref.SLS, inside = relativeTo(file, from.SLS, string(name)); !inside {
			k.add(ref.at.errorf("the include '%s' goes above the top of the tree", name))
			continue
		}
		if start := slices.Index(k.including, ref.SLS); start >= 0 && ref.Env == from.Env && !glob.IsPattern(ref.SLS) {
			// Salt allows this, and trees rely on it.
			k.warn(ref.at.errorf("the includes form a cycle: %s -> %s", strings.Join(k.including[start:], " -> "), ref.SLS).
				WithHint("each file is rendered once, so their order depends on which is named first"))
		}
		for _, match := range k.expand(ref) {
			k.visit(match)
		}
	}
}

// number gives each state that names no order the next one. A file's includes
// are numbered before it, so they run first.
func (k *compiler) number(blocks []*block) {
	if !value.Truth(k.c.Opts.Get("state_auto_order")) {
		return
	}
	for _, b := range blocks {
		for _, d := range b.declarations {
			if !slices.ContainsFunc(d.items, func(i item) bool { return i.key() == "order" }) {
				d.items = append(d.items, argument("order", value.Int(k.nextOrder), d.at))
				k.nextOrder++
			}
		}
	}
}
