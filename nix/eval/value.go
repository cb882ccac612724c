package eval

// Value is a Nix value: one of the types below, or a *Thunk that Force turns
// into one. Values never change.
type Value interface {
	// TypeOf is what builtins.typeOf says.
	TypeOf() string
}

// The types of Value, apart from *Attrs, *Thunk and the functions.
type (
	// NullType is the type of Null.
	NullType byte
	// Bool is true or false.
	Bool bool
	// Int is an integer.
	Int int64
	// Float is a floating-point number.
	Float float64
	// Path is an absolute, clean path.
	Path string
	// String is bytes, and the store paths that went into them.
	String struct {
		Text    string
		Context *Context
	}
	// List holds items that may not be evaluated yet.
	List struct{ Items []Value }
)

// Null is null.
const Null NullType = 0

func (NullType) TypeOf() string { return "null" }
func (Bool) TypeOf() string     { return "bool" }
func (Int) TypeOf() string      { return "int" }
func (Float) TypeOf() string    { return "float" }
func (Path) TypeOf() string     { return "path" }
func (*String) TypeOf() string  { return "string" }
func (*List) TypeOf() string    { return "list" }

// NewString returns a string with no context.
func NewString(text string) *String { return &String{Text: text} }

// NewList returns a list that takes over items.
func NewList(items ...Value) *List { return &List{items} }

// StringList returns a list of strings with no context.
func StringList(texts ...string) *List {
	list := sizedList(len(texts))
	for i, text := range texts {
		list.Items[i] = NewString(text)
	}
	return list
}

// sizedList returns a list of n unset items. A short one takes one allocation.
func sizedList(n int) *List {
	switch n {
	case 1:
		block := new(struct {
			List
			room [1]Value
		})
		block.Items = block.room[:]
		return &block.List
	case 2:
		block := new(struct {
			List
			room [2]Value
		})
		block.Items = block.room[:]
		return &block.List
	}
	return &List{make([]Value, n)}
}

// Describe names the type of an evaluated value for a message, as in "an integer".
func Describe(v Value) string {
	switch kind := v.TypeOf(); kind {
	case "null":
		return kind
	case "bool":
		return "a Boolean"
	case "int":
		return "an integer"
	case "lambda":
		return "a function"
	default:
		return "a " + kind
	}
}

// The limits below turn what would exhaust the memory into an error.
const (
	longestList   = 1 << 24
	longestString = 256 << 20
)

// CheckListLength fails if a list of n items is too long to make.
func (ev *Evaluator) CheckListLength(n int64) {
	if n < 0 || n > longestList {
		panic(ev.Errorf("cannot make a list of %d items; the most is %d", n, longestList))
	}
}

// CheckStringLength fails if a string of n bytes is too long to make.
func (ev *Evaluator) CheckStringLength(n int) {
	if n > longestString {
		panic(ev.Errorf("cannot make a string of more than %d MiB", longestString>>20))
	}
}
