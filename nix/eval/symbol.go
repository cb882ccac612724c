package eval

import "strings"

// Symbol is an interned name. Its order is that of first use, not of the alphabet.
type Symbol uint32

// The names that the evaluator and the builtins look up often.
const (
	noSymbol Symbol = iota
	SymName
	SymValue
	SymType
	SymKey
	SymOutPath
	SymToString
	symFunctor
	symOverrides
)

type symbols struct {
	byName map[string]Symbol
	// names are values, so that attrNames and mapAttrs allocate none.
	names []*String
}

func newSymbols() symbols {
	s := symbols{byName: make(map[string]Symbol, 512), names: []*String{{}}}
	for name := range strings.FieldsSeq("name value type key outPath __toString __functor __overrides") {
		s.Intern(name)
	}
	return s
}

// Intern returns the symbol of a name.
func (s *symbols) Intern(name string) Symbol {
	symbol, known := s.byName[name]
	if !known {
		symbol = Symbol(len(s.names))
		s.byName[name], s.names = symbol, append(s.names, NewString(name))
	}
	return symbol
}

// Known is Intern for a look-up: a name that was never seen gives a symbol that no set has.
func (s *symbols) Known(name string) Symbol { return s.byName[name] }

// Name returns the text of a symbol.
func (s *symbols) Name(symbol Symbol) *String { return s.names[symbol] }
