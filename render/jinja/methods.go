package jinja

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"pinch/internal/call"
	"pinch/internal/value"
)

// method is a method of one of Python's types. Templates call these all the
// time, so they are bound by position, without reflection.
type method struct {
	// parameters are the names; "*" alone takes the arguments as they come.
	parameters []string
	required   int
	run        func(self value.Value, m *methodCall) (value.Value, error)
}

type methodTable map[string]*method

// define declares a method of the type T. In parameters, "|" goes before the optional ones.
func define[T value.Value](parameters string, run func(self T, m *methodCall) (value.Value, error)) *method {
	required, optional, _ := strings.Cut(parameters, "|")
	return &method{
		strings.Fields(required + " " + optional), len(strings.Fields(required)),
		func(self value.Value, m *methodCall) (value.Value, error) { return run(self.(T), m) },
	}
}

// methodCall holds the arguments, with nil for those left out. Its readers
// keep the first error, which ends the call.
type methodCall struct {
	call.Args

	frame *frame
	self  value.Value
	err   error
}

func (m *methodCall) arg(i int) value.Value {
	if i < len(m.Positional) {
		return m.Positional[i]
	}
	return nil
}

func (m *methodCall) keep(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *methodCall) int(i, fallback int) int {
	if m.arg(i) == nil {
		return fallback
	}
	n, err := asInt(m.arg(i))
	m.keep(err)
	return n
}

func (m *methodCall) key(i int) value.Value {
	key, err := AsKey(m.arg(i))
	m.keep(err)
	return value.OrNone(key)
}

func (m *methodCall) items(i int) []value.Value {
	items, err := Items(m.arg(i))
	m.keep(err)
	return items
}

func (m *methodCall) text(i int) string { return m.textOf(m.arg(i)) }

// textOf reads text for a method of str, and bytes for one of bytes.
func (m *methodCall) textOf(v value.Value) string {
	text, ok := textual(v)
	if expected := unmarked(m.self).TypeName(); !ok || unmarked(v).TypeName() != expected {
		m.keep(wrongType(expected, v))
	}
	return text
}

// like returns text as the receiver's kind of value.
func (m *methodCall) like(text string) value.Value { return like(m.self, text) }

// methodTables builds the methods of each type when they are first needed.
type methodTables struct{ text, bytes, dict, list, tuple, set func() methodTable }

func newMethodTables() methodTables {
	once := sync.OnceValue[methodTable]
	return methodTables{once(stringMethods), once(bytesMethods), once(dictMethods), once(listMethods), once(tupleMethods), once(setMethods)}
}

func (t *methodTables) of(v value.Value) methodTable {
	switch v.(type) {
	case value.String, Markup:
		return t.text()
	case value.Bytes:
		return t.bytes()
	case *value.Dict:
		return t.dict()
	case *value.List:
		return t.list()
	case value.Tuple, rangeValue:
		return t.tuple()
	case *value.Set:
		return t.set()
	}
	return nil
}

type boundMethod struct {
	*method

	name string
	self value.Value
}

func (*boundMethod) TypeName() string { return "builtin_function_or_method" }

func (b *boundMethod) Repr() string {
	return "<built-in method " + b.name + " of " + b.self.TypeName() + " object>"
}

// Explain helps with dict.items.x and dict.keys[0], where a key was meant.
func (b *boundMethod) Explain(key value.Value) error {
	return fmt.Errorf("'%s' is a method of %s, and has no %s; write ['%s'] for a key of that name", b.name, b.self.TypeName(), value.Repr(key), b.name)
}

func (b *boundMethod) callFrom(f *frame, args call.Args) (value.Value, error) {
	m := &methodCall{Args: args, frame: f, self: b.self}
	if !f.autoescape && !isMarkup(b.self) {
		convertArguments(args, unmarked)
	}
	if !slices.Contains(b.parameters, "*") {
		if err := b.bind(m); err != nil {
			return nil, err
		}
	}
	self := b.self
	if _, isText := self.(value.String); !isText {
		if text, ok := textual(self); ok {
			self = value.String(text)
		}
	}
	result, err := b.run(self, m)
	if m.keep(err); m.err != nil && !isUndefinedError(m.err) {
		m.err = fmt.Errorf("%s.%s: %w", b.self.TypeName(), b.name, m.err)
	}
	return result, m.err
}

func (b *boundMethod) bind(m *methodCall) error {
	if len(m.Positional) > len(b.parameters) {
		return fmt.Errorf("%s.%s takes at most %d arguments, not %d", b.self.TypeName(), b.name, len(b.parameters), len(m.Positional))
	}
	if m.Keywords != nil {
		m.Positional = append(m.Positional, make([]value.Value, len(b.parameters)-len(m.Positional))...)
		for name, v := range m.Keywords.All() {
			i := slices.Index(b.parameters, value.Str(name))
			if i < 0 || m.Positional[i] != nil {
				return fmt.Errorf("%s.%s cannot take the argument '%s' here", b.self.TypeName(), b.name, name)
			}
			m.Positional[i] = v
		}
	}
	for i := range b.required {
		if m.arg(i) == nil {
			return fmt.Errorf("%s.%s needs the argument '%s'", b.self.TypeName(), b.name, b.parameters[i])
		}
	}
	return nil
}

func numberAttribute(number value.Value, name string) value.Value {
	n, whole := value.AsBig(number)
	constant := func(v value.Value) value.Value {
		return &builtin{name, func(call.Args) (value.Value, error) { return v, nil }}
	}
	switch {
	case whole && (name == "real" || name == "numerator"):
		return value.FromBig(n)
	case whole && name == "imag":
		return value.Int(0)
	case whole && name == "denominator":
		return value.Int(1)
	case whole && name == "bit_length":
		return constant(value.Int(n.BitLen()))
	case whole:
	case name == "real":
		return number
	case name == "imag":
		return value.Float(0)
	case name == "is_integer":
		f, _ := value.AsFloat(number)
		return constant(value.Bool(math.Mod(f, 1) == 0))
	}
	return nil
}
