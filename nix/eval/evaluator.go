// Package eval evaluates the Nix language. It compiles each file into Go
// closures once, with every variable resolved to a slot and every name interned.
//
// A failure is a panic with an *Error, which Run turns into an error. So call
// the methods that evaluate only within Run, and from one goroutine at a time.
package eval

import (
	"context"
	"sort"
	"sync/atomic"

	"pinch/internal/diag"
	"pinch/nix/store"
)

// DefaultMaxCallDepth is how deep calls may nest, as in Nix.
const DefaultMaxCallDepth = 10_000

// Settings are an evaluator's view of the world.
type Settings struct {
	Files store.Files
	Store store.Store
	// Tree is a folder that paths which start inside it may not leave, or "".
	Tree string
	// Decode makes a source of an imported file. It may be nil.
	Decode func(path, content string) *diag.Source
	// Log hears builtins.trace and builtins.warn.
	Log *diag.Log
	// AbortOnWarn makes builtins.warn fail.
	AbortOnWarn bool
	// MaxCallDepth is DefaultMaxCallDepth if it is 0.
	MaxCallDepth int
}

// Evaluator holds the names, sources and imports of one or more evaluations.
// Its Settings may change between them.
type Evaluator struct {
	Settings
	symbols
	globals map[Symbol]Value

	units   []*Unit
	nextPos Pos
	ballast []byte
	imports map[Path]Value
	copies  map[Path]*String
	texts   map[string]string

	stack []frame
	// callsLeft counts down to the limit of depth.
	callsLeft int
	// notes are the arguments of the calls of addErrorContext that are under way.
	notes []Value
	// thrown is set while a panic that tryEval may catch is on its way up.
	thrown      bool
	interrupted atomic.Bool
	context     context.Context
}

// New returns an evaluator that has no builtins yet.
func New(settings Settings) *Evaluator {
	return &Evaluator{
		Settings: settings, symbols: newSymbols(), globals: make(map[Symbol]Value, 128), nextPos: 1,
		imports: map[Path]Value{}, copies: map[Path]*String{}, texts: map[string]string{},
	}
}

// Define adds a variable that every file sees.
func (ev *Evaluator) Define(name string, v Value) { ev.globals[ev.Intern(name)] = v }

// Size grows with the names and sources that the evaluator can never let go of.
// It is about their bytes.
func (ev *Evaluator) Size() int { return int(ev.nextPos) + 100*len(ev.names) }

// Pos is a place in any of an evaluator's sources. 0 is nowhere.
type Pos uint32

// Unit is a source to compile.
type Unit struct {
	Source *diag.Source
	// File is its path as Nix code sees it, or "" if it is no file.
	File Path
	// Dir is where its relative paths start.
	Dir Path
	// Start is where its expression is, once it is compiled.
	Start Pos

	base Pos
}

func (ev *Evaluator) unitOf(at Pos) *Unit {
	return ev.units[sort.Search(len(ev.units), func(i int) bool { return ev.units[i].base > at })-1]
}

// Locate returns the source and offset of a place.
func (ev *Evaluator) Locate(at Pos) diag.Pos {
	if at == 0 {
		return diag.Pos{}
	}
	unit := ev.unitOf(at)
	return unit.Source.At(int(at - unit.base))
}
