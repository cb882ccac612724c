package call

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// All returns the parameters, and last the "*" and "**" ones that the function uses.
func (s *Signature) All() []*Param {
	return slices.DeleteFunc(append(slices.Clip(s.Params), s.VarArgs, s.VarKeywords), func(p *Param) bool { return p == nil || Is[Strays](p) })
}

// Explanation returns a parameter's documentation, or says why it has none.
func (p *Param) Explanation() string {
	switch {
	case Is[Ignored](p):
		return "Accepted, and has no effect."
	case Is[Unsupported](p):
		return "Not implemented: any value but the default fails."
	}
	return p.Doc
}

// Text returns the documentation as sys.doc prints it.
func (d Declaration) Text() string {
	lines := []string{d.Doc}
	for i, p := range d.Signature().All() {
		if p.Explanation() == "" {
			continue // A docstring speaks for its own parameters.
		}
		if i == 0 {
			lines = append(lines, "")
		}
		name := p.Name
		if p.Default != nil {
			name += "=" + value.Repr(p.Default)
		}
		lines = append(lines, name, "    "+p.Explanation())
	}
	return strings.Join(lines, "\n")
}

// Spec returns the signature as sys.argspec does.
func (s *Signature) Spec() *value.Dict {
	defaults := value.NewList()
	for _, p := range s.Params {
		if p.Default != nil {
			defaults.Append(p.Default)
		}
	}
	spec := value.NewDict()
	set := func(name string, present bool, v value.Value) {
		if spec.Set(name, value.None); present {
			spec.Set(name, v)
		}
	}
	set("args", len(s.Params) > 0, value.StringList(s.Names()...))
	set("defaults", defaults.Len() > 0, defaults)
	set("varargs", s.VarArgs != nil, value.True)
	set("kwargs", s.VarKeywords != nil, value.True)
	return spec
}
