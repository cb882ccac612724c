package builtins

import (
	"strings"

	"pinch/nix/eval"
)

// ToXML is builtins.toXML.
func ToXML(ev *eval.Evaluator, v eval.Value) *eval.String {
	w := xmlWriter{
		ev: ev, derivations: map[string]bool{},
		escaper: strings.NewReplacer(`"`, "&quot;", "<", "&lt;", ">", "&gt;", "&", "&amp;", "\n", "&#xA;"),
	}
	w.out.WriteString("<?xml version='1.0' encoding='utf-8'?>\n")
	w.element("expr", func() { w.value(v) })
	return &eval.String{Text: w.out.String(), Context: eval.NewContext(w.needs...)}
}

type xmlWriter struct {
	ev      *eval.Evaluator
	out     strings.Builder
	escaper *strings.Replacer
	depth   int
	needs   []eval.Need
	// derivations holds the drvPath of those that were written, as they refer to themselves.
	derivations map[string]bool
}

// element takes attributes as name, value, name, value. children may be nil.
func (w *xmlWriter) element(name string, children func(), attributes ...string) {
	w.ev.CheckStringLength(w.out.Len())
	indent := strings.Repeat("  ", w.depth)
	w.out.WriteString(indent + "<" + name)
	for i := 0; i < len(attributes); i += 2 {
		w.out.WriteString(" " + attributes[i] + `="` + w.escaper.Replace(attributes[i+1]) + `"`)
	}
	if children == nil {
		w.out.WriteString(" />\n")
		return
	}
	w.out.WriteString(">\n")
	w.depth++
	children()
	w.depth--
	w.out.WriteString(indent + "</" + name + ">\n")
}

func (w *xmlWriter) value(v value) {
	w.ev.Enter(0)
	switch v := w.ev.Force(v).(type) {
	case eval.NullType:
		w.element("null", nil)
	case eval.Bool, eval.Int, eval.Float, eval.Path:
		w.element(v.TypeOf(), nil, "value", w.ev.Show(v))
	case *eval.String:
		w.element("string", nil, "value", v.Text)
		w.needs = append(w.needs, v.Context.Needs()...)
	case *eval.List:
		w.element("list", func() {
			for _, item := range v.Items {
				w.value(item)
			}
		})
	case *eval.Attrs:
		if w.ev.IsDerivation(v) {
			w.derivation(v)
		} else {
			w.element("attrs", func() { w.attrs(v) })
		}
	case *eval.Closure:
		w.element("function", func() { w.signature(w.ev.Signature(v)) })
	default:
		w.element("unevaluated", nil)
	}
	w.ev.Leave()
}

func (w *xmlWriter) attrs(set *eval.Attrs) {
	for _, attr := range w.ev.Sorted(set) {
		w.element("attr", func() { w.value(attr.Value) }, "name", w.ev.Name(attr.Name).Text)
	}
}

func (w *xmlWriter) derivation(set *eval.Attrs) {
	var attributes []string
	for _, name := range []string{"drvPath", "outPath"} {
		if path, ok := w.ev.Force(set.Get(w.ev.Known(name))).(*eval.String); ok {
			attributes = append(attributes, name, path.Text)
		}
	}
	w.element("derivation", func() {
		if len(attributes) == 0 || attributes[0] != "drvPath" || w.derivations[attributes[1]] {
			w.element("repeated", nil)
			return
		}
		w.derivations[attributes[1]] = true
		w.attrs(set)
	}, attributes...)
}

func (w *xmlWriter) signature(s eval.Signature) {
	if !s.HasPattern {
		w.element("varpat", nil, "name", s.Whole)
		return
	}
	var attributes []string
	if s.Ellipsis {
		attributes = append(attributes, "ellipsis", "1")
	}
	if s.Whole != "" {
		attributes = append(attributes, "name", s.Whole)
	}
	w.element("attrspat", func() {
		for _, formal := range w.ev.Sorted(s.Formals) {
			w.element("attr", nil, "name", w.ev.Name(formal.Name).Text)
		}
	}, attributes...)
}
