package jinja

import (
	"fmt"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// macroDefinition is a macro or the body of a call block. Its parameters have
// the first slots of its frame.
type macroDefinition struct {
	offset     int
	name       string
	parameters []string
	defaults   []expr // nil where there is none
	function   *function
	body       []statement
	// These are slots, or -1 if the body never reads the name.
	varargs, kwargs, caller int
}

func (p *parser) macroTag(tag token) statement {
	name := p.assignableName()
	m := p.openMacro(name, true)
	p.closeMacro(m, tag, "endmacro")
	return &setStmt{p.declareName(name), m}
}

func (p *parser) callTag(tag token) statement {
	m := p.openMacro(token{offset: tag.offset, text: "caller"}, p.peek().is("("))
	inner := p.scope
	p.closeScope()
	c, ok := p.expression().(*callExpr)
	if !ok {
		p.fail(tag, "'call' needs a call, such as name()")
	}
	p.scope, c.caller = inner, m
	p.closeMacro(m, tag, "endcall")
	return &printStmt{tag.offset, c}
}

func (p *parser) openMacro(name token, hasParameters bool) *macroDefinition {
	m := &macroDefinition{offset: name.offset, name: name.text, function: p.openFunction().function}
	if !hasParameters {
		return m
	}
	p.expect("(")
	p.separated(")", func() {
		parameter := p.assignableName()
		if slices.Contains(m.parameters, parameter.text) {
			p.fail(parameter, "the parameter '%s' appears twice", parameter.text)
		}
		p.scope.store(parameter.text)
		var fallback expr
		if p.accept("=") {
			fallback = p.expression()
		} else if len(m.defaults) > 0 && m.defaults[len(m.defaults)-1] != nil {
			p.fail(parameter, "a parameter without a default cannot follow one that has one")
		}
		m.parameters, m.defaults = append(m.parameters, parameter.text), append(m.defaults, fallback)
	})
	return m
}

func (p *parser) closeMacro(m *macroDefinition, tag token, end string) {
	firstName := len(p.names)
	m.body, _ = p.blockBody(tag, end)
	special := func(name string) int {
		if own := p.scope.find(name); own != nil && own.hidesContext || !p.readSince(firstName, name) {
			return -1
		}
		return p.scope.store(name)
	}
	m.varargs, m.kwargs, m.caller = special("varargs"), special("kwargs"), special("caller")
	p.closeScope()
}

func (d *macroDefinition) eval(f *frame) (value.Value, error) { return d.bind(f), nil }

func (d *macroDefinition) bind(f *frame) *macro { return &macro{d, f, f.autoescape} }

// macro is a definition with the frame in which it was made.
type macro struct {
	*macroDefinition

	home       *frame
	autoescape bool
}

func (*macro) TypeName() string { return "Macro" }
func (m *macro) Repr() string   { return "<Macro '" + m.name + "'>" }

func (m *macro) Attr(name string) (v value.Value, _ error) {
	switch name {
	case "name":
		v = value.String(m.name)
	case "arguments":
		v = value.Tuple(value.StringList(m.parameters...).Items)
	case "catch_varargs":
		v = value.Bool(m.varargs >= 0)
	case "catch_kwargs":
		v = value.Bool(m.kwargs >= 0)
	case "caller":
		v = value.Bool(m.caller >= 0)
	}
	return v, nil
}

func (m *macro) callFrom(from *frame, args call.Args) (value.Value, error) {
	if err := from.enter(); err != nil {
		return nil, err
	}
	defer from.leave()
	f := m.home.child(m.function.slots)
	f.autoescape = m.autoescape
	if err := m.bindArguments(f, args); err != nil {
		return nil, err
	}
	if err := m.fillDefaults(f); err != nil {
		return nil, err
	}
	return from.capture(func() error { return f.run(m.body) })
}

func (m *macro) bindArguments(f *frame, args call.Args) error {
	given := copy(f.slots[:len(m.parameters)], args.Positional)
	if m.varargs >= 0 {
		f.slots[m.varargs] = value.Tuple(args.Positional[given:])
	} else if given < len(args.Positional) {
		return fmt.Errorf("the macro '%s' takes at most %d arguments, not %d", m.name, given, len(args.Positional))
	}
	var extra *value.Dict
	if m.kwargs >= 0 {
		extra = value.NewDict()
		f.slots[m.kwargs] = extra
	}
	if m.caller >= 0 {
		f.slots[m.caller] = f.undefined(m.offset, "the macro '"+m.name+"' needs a call block to give it 'caller'")
	}
	for key, v := range args.Keywords.All() {
		name := value.Str(key)
		switch i := slices.Index(m.parameters, name); {
		case i >= given:
			f.slots[i] = v
		case name == "caller" && m.caller >= 0:
			f.slots[m.caller] = v
		case extra != nil:
			extra.Put(key, unmarked(v))
		case i >= 0:
			return fmt.Errorf("the macro '%s' got two values for '%s'", m.name, name)
		default:
			return diag.Errorf(diag.Pos{}, "the macro '%s' has no argument '%s'", m.name, name).WithHint(diag.DidYouMean(name, m.parameters))
		}
	}
	return nil
}

func (m *macro) fillDefaults(f *frame) (err error) {
	// A default that reads a parameter which is still missing does not see the variable outside.
	var pending []int
	for i, fallback := range m.defaults {
		if f.slots[i] != nil {
			continue
		}
		if constant, ok := fallback.(*constExpr); ok {
			f.slots[i] = constant.value
			continue
		}
		f.slots[i] = f.undefined(m.offset, "the macro '"+m.name+"' was not given its argument '"+m.parameters[i]+"'")
		if fallback != nil {
			pending = append(pending, i)
		}
	}
	for _, i := range pending {
		if f.slots[i], err = m.defaults[i].eval(f); err != nil {
			return err
		}
	}
	return nil
}
