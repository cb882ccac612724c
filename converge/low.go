package converge

import (
	"cmp"
	"errors"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/state"
	"pinch/internal/value"
)

// Registry holds the state functions.
type Registry = call.Registry[*state.Function]

// chunk is a state of the low state, with what the engine knows about it.
type chunk struct {
	state.Chunk
	block       *block
	declaration *declaration
	// nameOrder counts from 1 within "names", and is 0 without it.
	nameOrder int
	// function is nil if there is no such function.
	function *state.Function
	// order is "order" as a number, once rank has read it.
	order value.Value

	// node runs it. probe, if it is the target of a prereq, tries it first.
	node, probe *node
	hasPrereq   bool
	// absorbed says that an earlier state has taken on its work.
	absorbed bool
}

// Plan is the low state, in the order of the run.
type Plan struct {
	*problems
	c         *minion.Context
	states    *Registry
	functions map[[2]string]*state.Function
	chunks    []*chunk
	known     *index[*chunk]
	steps     []*node
}

// Plan resolves extend, exclude and the "_in" requisites, and then lowers the high state.
func (h *High) Plan(states *Registry, disabled []string) (*Plan, error) {
	h.applyExtends()
	h.InvertRequisites(disabled)
	h.applyExcludes()
	return h.Lower(states, disabled)
}

// Lower makes one chunk for each state and name, links them by their
// requisites, and orders them. The error holds every fault found so far.
func (h *High) Lower(states *Registry, disabled []string) (*Plan, error) {
	p := &Plan{problems: h.problems, c: h.c, states: states, functions: map[[2]string]*state.Function{}, chunks: make([]*chunk, 0, len(h.blocks))}
	for _, b := range h.blocks {
		for _, d := range b.declarations {
			p.lower(b, d)
		}
	}
	p.link(disabled)
	if len(p.errors) == 0 {
		p.sort()
	}
	return p, p.err()
}

func (p *Plan) lower(b *block, d *declaration) {
	base := &chunk{block: b, declaration: d}
	base.Chunk = state.Chunk{ID: b.id, Name: b.id, Module: d.module, SLS: b.sls, Env: b.env}
	base.Args = value.NewDictSized(len(d.items)).Set("name", value.String(b.id))
	var names []value.Value
	for _, i := range d.items {
		if i.function() != "" {
			base.Function = i.function()
		}
		for key, v := range i.arguments.All() {
			switch name, isText := v.(value.String); value.Str(key) {
			case "names":
				names = append(names, value.Items(v)...)
			case "state":
			case "name":
				if isText {
					base.Name = string(name)
					base.Args.Put(key, v)
				} else if !value.IsNone(v) {
					p.warn(i.at.errorf("this name is read as %s, so the ID is used in its place", v.TypeName()).WithHint("put quotes round it"))
				}
			default:
				base.Args.Put(key, v)
			}
		}
	}
	base.function = p.function(base)
	if len(names) == 0 {
		p.addChunk(base)
	}
	seen := map[string]bool{}
	for _, entry := range names {
		if name := entryName(entry); !seen[name] {
			seen[name] = true
			p.addChunk(base.named(entry, len(seen)))
		}
	}
}

// function returns nil if there is no such function.
func (p *Plan) function(c *chunk) *state.Function {
	name := [2]string{c.Module, c.Function}
	function, known := p.functions[name]
	if !known {
		function, _ = p.states.Find(c.FullFunction())
		p.functions[name] = function
		readAhead(p.c, function)
	}
	return function
}

// entryName reads an entry of "names": a name, or "name: [arguments]".
func entryName(entry value.Value) string {
	if dict, ok := entry.(*value.Dict); ok && dict.Len() > 0 {
		entry = dict.FirstKey()
	}
	return value.Str(entry)
}

func (c *chunk) named(entry value.Value, order int) *chunk {
	one := *c
	one.Name, one.nameOrder = entryName(entry), order
	one.Args = c.Args.Clone().Set("name", value.String(one.Name))
	if dict, ok := entry.(*value.Dict); ok {
		for _, arguments := range value.Items(dict.Get(one.Name)) {
			if arguments, ok := arguments.(*value.Dict); ok {
				one.Args.Update(arguments)
			}
		}
		one.Name = one.Args.Text("name")
	}
	return &one
}

func (p *Plan) addChunk(c *chunk) {
	p.chunks = append(p.chunks, c)
	if c.function == nil {
		if p.strict {
			p.add(p.missingFunction(c))
		}
		return
	}
	signature := c.function.Signature()
	// An argument that the function refuses fails its state, as in Salt.
	if signature.VarKeywords == nil && !p.strict {
		return
	}
	for _, stray := range signature.Strays(c.Args) {
		if !c.isForEngine(stray) {
			p.warn(c.stray(stray))
		}
	}
}

func (p *Plan) missingFunction(c *chunk) error {
	_, err := p.states.Lookup(c.FullFunction())
	if missing, ok := errors.AsType[*call.NotFoundError](err); ok {
		missing.Hint = cmp.Or(outOfScope(c.Module), missing.Hint)
	}
	return diag.At(c.declaration.at.pos(), err)
}

// Value returns the low state as state.show_lowstate prints it.
func (p *Plan) Value() *value.List {
	low := value.NewList()
	for _, step := range p.steps {
		c := step.chunk
		entry := value.NewDict().Set("state", value.String(c.Module)).Set("name", value.String(c.Name)).
			Set("__sls__", value.String(c.SLS)).Set("__env__", value.String(c.Env))
		if from := c.block.includedFrom; len(from) > 0 {
			entry.Set("__sls_included_from__", value.StringList(from...))
		}
		entry.Set("__id__", value.String(c.ID)).Update(c.Args).Set("fun", value.String(c.Function))
		if c.hasPrereq {
			entry.Set("__prerequiring__", value.True)
		}
		if c.probe != nil {
			entry.Set("__prereq__", value.True)
		}
		low.Append(entry.Set("order", c.order))
	}
	return low
}
