package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// reference is the part of an import or include that names the template.
type reference struct {
	offset      int
	name        expr
	withContext bool
	locals      []*nameExpr
}

func (p *parser) reference() *reference {
	r, scope := &reference{offset: p.peek().offset, name: p.expression()}, p.scope
	if p.imports = append(p.imports, r.name); scope != p.top {
		p.finish = append(p.finish, func() { r.locals = scope.locals(p.top) })
	}
	return r
}

// LikelyImports returns the templates that a render may load, as far as their
// names are made of literal text and of the given variables.
func (t *Template) LikelyImports(variables map[string]string) (names []string) {
	for _, name := range t.imports {
		parts := []expr{name}
		if joined, ok := name.(*concatExpr); ok {
			parts = joined.parts
		}
		var texts []string
		for _, part := range parts {
			if literal, ok := part.(*constExpr); ok {
				texts = append(texts, value.Str(literal.value))
			} else if named, ok := part.(*nameExpr); ok && variables[named.name] != "" {
				texts = append(texts, variables[named.name])
			}
		}
		if len(texts) == len(parts) {
			names = append(names, strings.Join(texts, ""))
		}
	}
	return names
}

func (p *parser) contextClause(r *reference) bool {
	if t := p.peek(); (t.is("with") || t.is("without")) && p.peekSecond().is("context") {
		r.withContext = t.text == "with"
		p.at += 2
		return true
	}
	return false
}

func (p *parser) importTag(convert Converter) statement {
	e := &importExpr{p.reference(), convert}
	p.expect("as")
	t := p.declareName(p.assignableName())
	t.imported = convert == nil
	p.contextClause(e.reference)
	return &setStmt{t, e}
}

func (p *parser) fromTag() statement {
	s := &fromStmt{reference: p.reference()}
	p.expect("import")
	for !p.contextClause(s.reference) {
		name := p.assignableName()
		if name.text[0] == '_' {
			p.fail(name, "a name that starts with an underscore cannot be imported")
		}
		alias := name
		if p.accept("as") {
			alias = p.assignableName()
		}
		t := p.declareName(alias)
		t.imported = true
		s.names, s.targets = append(s.names, name), append(s.targets, t)
		if p.contextClause(s.reference) || !p.accept(",") {
			break
		}
	}
	return s
}

func (p *parser) includeTag() statement {
	s := &includeStmt{reference: p.reference()}
	s.withContext = true
	if s.ignoreMissing = p.accept("ignore"); s.ignoreMissing {
		p.expect("missing")
	}
	p.contextClause(s.reference)
	return s
}

// loadedTemplate is a template as one render knows it.
type loadedTemplate struct {
	*Template

	name string
	// module is its result without context, which is computed once.
	module *module
}

func (s *State) load(name value.Value) (*loadedTemplate, error) {
	text, ok := unmarked(name).(value.String)
	if !ok {
		return nil, wrongType("the name of a template", name)
	}
	for _, t := range s.loaded {
		if t.name == string(text) {
			return t, nil
		}
	}
	t, err := s.Host.Load(string(text))
	if err != nil {
		return nil, err
	}
	s.loaded = append(s.loaded, &loadedTemplate{Template: t, name: string(text)})
	return s.loaded[len(s.loaded)-1], nil
}

// module is an imported template: its exported variables, and its text.
type module struct {
	name    string
	context templateContext
	text    *diag.Source
}

func (*module) TypeName() string { return "TemplateModule" }
func (m *module) Str() string    { return m.text.Text }
func (m *module) Repr() string   { return "<TemplateModule '" + m.name + "'>" }

func (m *module) Attr(name string) (v value.Value, _ error) {
	for _, b := range m.context.own {
		if b.exported && b.Name == name {
			v = b.Value
		}
	}
	return v, nil
}

func (m *module) exports() (names []string) {
	for _, b := range m.context.own {
		if b.exported {
			names = append(names, b.Name)
		}
	}
	return names
}

func (r *reference) moduleOf(f *frame, t *loadedTemplate, tracked bool) (m *module, err error) {
	if !r.withContext && t.module != nil {
		return t.module, nil
	}
	m = &module{name: t.name}
	if r.withContext {
		m.context.given = f.snapshot(r.locals)
	} else if !t.isPlainText() {
		m.context.given = f.Host.ModuleVariables()
	}
	if m.text, err = f.renderSource(t.Template, &m.context, tracked, ""); err == nil && !r.withContext {
		t.module = m
	}
	return m, err
}

func (r *reference) importModule(f *frame, tracked bool) (m *module, err error) {
	name, err := r.name.eval(f)
	if err != nil {
		return nil, err
	}
	t, err := f.load(name)
	if err == nil {
		m, err = r.moduleOf(f, t, tracked)
	}
	return m, r.via(f, "imported from", err)
}

func (r *reference) via(f *frame, label string, err error) error {
	if err == nil {
		return nil
	}
	if placed, ok := errors.AsType[*diag.Error](err); ok && isUndefinedError(err) && placed.Pos.Source == f.source {
		return err
	}
	return diag.Via(label, f.at(r.offset), err)
}

type importExpr struct {
	*reference

	convert Converter
}

func (e *importExpr) eval(f *frame) (value.Value, error) {
	m, err := e.importModule(f, e.convert != nil)
	if err != nil || e.convert == nil {
		return m, err
	}
	v, err := e.convert(f.State, m.text)
	return v, e.via(f, "imported from", err)
}

type fromStmt struct {
	*reference

	names   []token
	targets []*target
}

func (s *fromStmt) exec(f *frame) error {
	m, err := s.importModule(f, false)
	if err != nil {
		return err
	}
	for i, name := range s.names {
		v, _ := m.Attr(name.text) // It never fails.
		if v == nil {
			v = f.adopt(f.missing(m, value.String(name.text)), name.offset)
		}
		if err := s.targets[i].assign(f, v); err != nil {
			return err
		}
	}
	return nil
}

type includeStmt struct {
	*reference

	ignoreMissing bool
}

func (s *includeStmt) exec(f *frame) error {
	names, err := s.name.eval(f)
	if err != nil {
		return err
	}
	t, err := f.loadFirst(names)
	switch {
	case s.ignoreMissing && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
	case s.withContext:
		err = f.runTemplate(t.Template, &templateContext{given: f.snapshot(s.locals)})
	default:
		var m *module
		if m, err = s.moduleOf(f, t, f.out.tracked); err == nil {
			err = (&frame{State: f.State, source: m.text}).write(0, m.text.Text, true)
		}
	}
	return s.via(f, "included from", err)
}

// loadFirst loads a template, or the first that exists of a list.
func (s *State) loadFirst(names value.Value) (*loadedTemplate, error) {
	candidates, isList := value.AsSlice(names)
	if !isList {
		return s.load(names)
	}
	for _, name := range candidates {
		if _, undefined := name.(*Undefined); undefined {
			continue
		}
		if t, err := s.load(name); !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	return nil, fmt.Errorf("none of the templates %s was found: %w", value.Repr(names), fs.ErrNotExist)
}
