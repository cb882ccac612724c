// Package syntax parses the Nix language.
package syntax

// Expr is a node of the tree.
type Expr interface {
	// Offset is the byte in the source that an error about the node points at.
	Offset() int
}

// At gives a node its offset.
type At int

// Offset implements Expr.
func (a At) Offset() int { return int(a) }

// The kinds of Expr.
type (
	// Int is an integer literal.
	Int struct {
		At
		Value int64
	}
	// Float is a floating-point literal.
	Float struct {
		At
		Value float64
	}
	// String is a string with nothing interpolated, or a bare URL.
	String struct {
		At
		Text string
	}
	// Interpolation is a string made of Parts.
	Interpolation struct {
		At
		Parts []Expr
	}
	// Path is a path as written, up to its first interpolation, and then the Rest.
	Path struct {
		At
		Text string
		Rest []Expr
	}
	// Var is a variable.
	Var struct {
		At
		Name string
	}
	// Select is "From.a.b", with "or Default" unless that is nil.
	Select struct {
		At
		From    Expr
		Keys    []Key
		Default Expr
	}
	// Has is "From ? a.b".
	Has struct {
		At
		From Expr
		Keys []Key
	}
	// List is "[ Items ]".
	List struct {
		At
		Items []Expr
	}
	// Set is "{ ... }", with each "a.b = c" already turned into nested sets.
	Set struct {
		At
		Rec      bool
		Bindings []*Binding
		// Dynamic are the bindings whose names are computed.
		Dynamic []*Binding
		// Sources are the e of each "inherit (e) a", under names that no program
		// can spell. Its a is a binding that selects from that variable.
		Sources []*Binding

		byName map[string]*Binding
	}
	// Let is "let Set in Body".
	Let struct {
		At
		Set  *Set
		Body Expr
	}
	// With is "with Set; Body".
	With struct {
		At
		Set, Body Expr
	}
	// If is "if Condition then Then else Else".
	If struct {
		At
		Condition, Then, Else Expr
	}
	// Assert is "assert Condition; Body". Text is the condition as written.
	Assert struct {
		At
		Condition, Body Expr
		Text            string
	}
	// Lambda is a function. Param names its whole argument, and may be "" if it
	// has a Pattern.
	Lambda struct {
		At
		Param   string
		Pattern *Pattern
		Body    Expr
	}
	// Call applies a function to one argument after another.
	Call struct {
		At
		Function Expr
		Args     []Expr
	}
	// Not is "!Operand".
	Not struct {
		At
		Operand Expr
	}
	// Binary is "Left Op Right". A negation is a subtraction from 0.
	Binary struct {
		At
		Op          Token
		Left, Right Expr
	}
)

// Key is one name of an attribute path. Computed is nil if it is known as written.
type Key struct {
	At
	Name     string
	Computed Expr
}

// Binding is "Key = Value;".
type Binding struct {
	Key
	Value Expr
	// Inherited says that Value is a variable of the scope around the set.
	Inherited bool
}

// Pattern is "{ a, b ? c, ... }". The Value of a formal is its default, or nil.
type Pattern struct {
	Formals  []*Binding
	Ellipsis bool
}

// Error is a fault in the source.
type Error struct {
	At
	Message string
}

func (e *Error) Error() string { return e.Message }
