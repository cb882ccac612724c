package jinja

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// State is one render. Filters and global functions receive it.
type State struct {
	Options

	out    *output
	loaded []*loadedTemplate
	// current is the frame of the filter or function that is running.
	current      *frame
	depth, steps int
	maxOutput    int
}

// frame holds the local variables of one run of a function.
type frame struct {
	*State

	source     *diag.Source
	context    *templateContext
	parent     *frame
	slots      []value.Value
	autoescape bool
}

func (f *frame) at(offset int) diag.Pos { return diag.Pos{Source: f.source, Offset: offset} }

// place gives an error the position offset, unless it has one.
func (f *frame) place(offset int, err error) error {
	if err == nil {
		return nil
	}
	return diag.At(f.at(offset), err)
}

// child returns the frame of a function that was defined in f.
func (f *frame) child(slots int) *frame {
	inner := *f
	inner.parent, inner.slots = f, make([]value.Value, slots)
	return &inner
}

func (f *frame) run(body []statement) error {
	for _, s := range body {
		if err := s.exec(f); err != nil {
			return err
		}
	}
	return nil
}

// templateContext is what a template sees beyond its locals.
type templateContext struct {
	// own are its top-level assignments, and given come from its importer.
	own   []binding
	given []Variable
	// blocks and extended are set by inheritance.
	blocks   map[string][]*block
	extended *Template
}

type binding struct {
	Variable

	exported bool
}

func (c *templateContext) set(name string, v value.Value, exported bool) {
	b := binding{Variable{name, v}, exported && name[0] != '_'}
	for i := range c.own {
		if c.own[i].Name == name {
			c.own[i] = b
			return
		}
	}
	if c.own == nil {
		c.own = make([]binding, 0, 4)
	}
	c.own = append(c.own, b)
}

// lookup returns a variable that is not local, or nil.
func (f *frame) lookup(name string) value.Value {
	for i := range f.context.own {
		if f.context.own[i].Name == name {
			return f.context.own[i].Value
		}
	}
	for i := range f.context.given {
		if f.context.given[i].Name == name {
			return f.context.given[i].Value
		}
	}
	if v := f.Host.Variable(name); v != nil {
		return v
	}
	if function, ok := f.Library.Globals[name]; ok {
		return function
	}
	if name == "self" {
		return &templateSelf{f}
	}
	return nil
}

// snapshot returns what a template that is imported with context sees. Later
// assignments do not reach it.
func (f *frame) snapshot(locals []*nameExpr) []Variable {
	all := make([]Variable, 0, len(locals)+len(f.context.own)+len(f.context.given))
	for _, n := range locals {
		if v := n.local(f); v != nil {
			all = append(all, Variable{n.name, v})
		}
	}
	for _, b := range f.context.own {
		all = append(all, b.Variable)
	}
	return append(all, f.context.given...)
}

func (f *frame) contextNames() []string {
	var names []string
	for _, v := range f.snapshot(nil) {
		names = append(names, v.Name)
	}
	return slices.Concat(names, f.Host.Variables(), slices.Sorted(maps.Keys(f.Library.Globals)))
}

// Variables returns every variable of the running template that is not local.
func (s *State) Variables() *value.Dict {
	all := value.NewDict()
	for _, name := range s.current.contextNames() {
		all.Set(name, s.current.lookup(name))
	}
	return all
}

// enter counts one more macro, import or block on the stack; leave undoes it.
func (s *State) enter() error {
	if s.depth >= s.Limits.JinjaRecursion {
		return fmt.Errorf("macros, includes and imports are nested more than %d levels deep (jinja_max_recursion); do they form a cycle?", s.Limits.JinjaRecursion)
	}
	if err := s.step(); err != nil {
		return err
	}
	s.depth++
	return nil
}

func (s *State) leave() { s.depth-- }

// step notices now and then that the render is cancelled.
func (s *State) step() error {
	if s.steps++; s.steps%256 != 0 {
		return nil
	}
	return s.Context.Err()
}

// output collects rendered text.
type output struct {
	text    []byte
	spans   []diag.Span
	tracked bool
	// muted is set in a template that extends another, whose own text is dropped.
	muted bool
}

var outputs = sync.Pool{New: func() any { return new(output) }}

func (f *frame) write(offset int, text string, verbatim bool) error {
	out := f.out
	if out.muted || text == "" {
		return nil
	}
	if len(out.text)+len(text) > f.maxOutput {
		return diag.Errorf(f.at(offset), "the output is larger than %v (render_max_size)", f.Limits.RenderedSize)
	}
	if out.tracked && len(out.spans) < maxSpans {
		span := diag.Computed(len(out.text), f.at(offset))
		if verbatim {
			span = diag.Copied(len(out.text), f.at(offset))
		}
		out.spans = append(out.spans, span)
	}
	// Doubling leaves less behind than append's small steps, which would pass 1 GiB on the way to the limit.
	if need := len(out.text) + len(text); need > cap(out.text) {
		out.text = append(make([]byte, 0, min(2*need, f.maxOutput)), out.text...)
	}
	out.text = append(out.text, text...)
	return nil
}

// divert returns what run writes, and its origins if they are tracked.
func (s *State) divert(tracked bool, run func() error) (text string, spans []diag.Span, err error) {
	outer, out := s.out, outputs.Get().(*output)
	*out = output{text: out.text[:0], spans: out.spans[:0], tracked: tracked}
	s.out = out
	if err = run(); err == nil {
		text = string(out.text)
		if len(out.spans) > 0 {
			spans = slices.Clone(out.spans)
		}
	}
	s.out = outer
	outputs.Put(out)
	return text, spans, err
}

// capture returns what run writes, as a value.
func (f *frame) capture(run func() error) (value.Value, error) {
	text, _, err := f.divert(false, run)
	if f.autoescape {
		return Markup(text), err
	}
	return value.String(text), err
}

func (s *State) renderSource(t *Template, context *templateContext, tracked bool, suffix string) (*diag.Source, error) {
	if t.isPlainText() && len(t.source.Text) <= s.maxOutput {
		// Most data files have no tags, and need no copy.
		text := t.body[0].(*textStmt).text
		if rest, ok := strings.CutPrefix(t.source.Text, text); ok && strings.HasPrefix(rest, suffix) {
			return &diag.Source{Name: t.source.Name, Text: t.source.Text[:len(text)+len(suffix)], Origins: t.source.Origins}, nil
		}
	}
	text, spans, err := s.divert(tracked, func() error {
		err := s.runTemplate(t, context)
		s.out.text = append(s.out.text, suffix...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &diag.Source{Name: t.source.Name, Text: text, Origins: spans}, nil
}

func (t *Template) isPlainText() bool {
	if len(t.body) != 1 {
		return false
	}
	_, ok := t.body[0].(*textStmt)
	return ok
}
