// Package value is the one data model of pinch. Templates, YAML, pillar,
// arguments and results all use it. Its values behave as Python's do, because
// Salt trees depend on Python's equality, truth, ordering, str and repr.
//
// A Go nil Value means "unset", which differs from None. The functions of this
// package read it as None.
package value

import "iter"

// Value is any datum. Other packages add types of their own, such as a macro,
// and give them behaviour through the optional abilities below.
type Value interface {
	// TypeName is Python's name for the type, for error messages.
	TypeName() string
}

// The optional abilities of a Value.
type (
	// Truther decides its own truth. Otherwise a Sized value is true when it
	// is not empty, and any other value is true.
	Truther interface{ Truth() bool }
	// Reprer gives its own repr().
	Reprer interface{ Repr() string }
	// Printer gives a str() that differs from its repr().
	Printer interface{ Str() string }
	// Equaler decides equality. Otherwise a value equals only itself.
	Equaler interface{ Equal(other Value) bool }
	// Sized has a len().
	Sized interface{ Len() int }
	// Iterable can be looped over.
	Iterable interface{ Iterate() iter.Seq[Value] }
	// Container answers "item in container" without being iterated.
	Container interface{ Contains(item Value) bool }
	// HasAttrs answers "x.name", with nil for a name that it lacks.
	HasAttrs interface {
		Attr(name string) (Value, error)
	}
	// Indexable answers "x[key]", with nil for a key that it lacks.
	Indexable interface {
		Index(key Value) (Value, error)
	}
)

// NoneType is the type of None.
type NoneType byte

// None is Python's None.
const None NoneType = 0

// Bool is a truth value. As in Python, it is also the number 0 or 1.
type Bool bool

// The two Bools.
const (
	False Bool = false
	True  Bool = true
)

// String is text. Bytes that are not UTF-8 pass through it unchanged.
type String string

// Bytes is immutable binary data.
type Bytes string

func (NoneType) TypeName() string { return "NoneType" }
func (Bool) TypeName() string     { return "bool" }
func (String) TypeName() string   { return "str" }
func (Bytes) TypeName() string    { return "bytes" }

// Iterate yields each character.
func (s String) Iterate() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		start := 0
		for next := range s {
			if next > 0 && !yield(s[start:next]) {
				return
			}
			start = next
		}
		if s != "" {
			yield(s[start:])
		}
	}
}

// Iterate yields each byte as an Int.
func (b Bytes) Iterate() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := range len(b) {
			if !yield(Int(b[i])) {
				return
			}
		}
	}
}

// IsNone reports whether v is None or unset.
func IsNone(v Value) bool { return v == nil || v == Value(None) }

// OrNone returns v, or None if it is unset.
func OrNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}

// TypeName is v.TypeName for a value that may be unset.
func TypeName(v Value) string { return OrNone(v).TypeName() }

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, NoneType:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v != 0
	case Float:
		return v != 0
	case String:
		return v != ""
	case Bytes:
		return v != ""
	case Truther:
		return v.Truth()
	case Sized:
		return v.Len() > 0
	}
	return true
}
