package jinja

import (
	"pinch/internal/diag"
	"pinch/internal/value"
)

// Tag is a tag that a dialect adds.
type Tag struct {
	parse func(p *parser, tag token) statement
}

// Converter turns rendered text, which knows its origins, into a value.
type Converter func(s *State, text *diag.Source) (value.Value, error)

// ImportTag is written like "import", and assigns the converted text of the template.
func ImportTag(convert Converter) Tag {
	return Tag{func(p *parser, _ token) statement { return p.importTag(convert) }}
}

// CaptureTag is written "name as variable", and assigns the converted text of
// its body, which the tag end closes.
func CaptureTag(end string, convert Converter) Tag {
	return Tag{func(p *parser, tag token) statement {
		p.expect("as")
		t := p.target(false)
		e := &convertExpr{tag.offset, p.scoped(tag, end), convert}
		return &setStmt{p.declare(t), e}
	}}
}

type convertExpr struct {
	offset  int
	body    *scopeStmt
	convert Converter
}

func (e *convertExpr) eval(f *frame) (value.Value, error) {
	text, spans, err := f.divert(true, func() error { return e.body.exec(f) })
	if err != nil {
		return nil, err
	}
	v, err := e.convert(f.State, &diag.Source{Name: f.source.Name, Text: text, Origins: spans})
	return v, f.place(e.offset, err)
}

// WrapTag is written "name as label", and leaves it to around to run its body,
// which the tag end closes.
func WrapTag(end string, around func(s *State, label value.Value, body func() error) error) Tag {
	return Tag{func(p *parser, tag token) statement {
		p.expect("as")
		s := &wrapStmt{label: p.expression(), around: around}
		s.body, _ = p.blockBody(tag, end)
		return s
	}}
}

type wrapStmt struct {
	label  expr
	body   []statement
	around func(s *State, label value.Value, body func() error) error
}

func (s *wrapStmt) exec(f *frame) error {
	label, err := s.label.eval(f)
	if err != nil {
		return err
	}
	return s.around(f.State, label, func() error { return f.run(s.body) })
}
