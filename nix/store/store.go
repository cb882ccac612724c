// Package store knows how Nix names and writes what a store holds: hashes,
// store paths, archives and derivations. It touches no store itself.
package store

import (
	"errors"
	"io"
)

// Store takes what an evaluation makes. The evaluator works out each path itself.
type Store interface {
	// Add makes an object valid, unless it already is.
	Add(object *Object) error
	// Ensure makes a path valid that the evaluation did not make, for builtins.storePath.
	Ensure(path string) error
}

// Object is something to add to a store.
type Object struct {
	Path string
	// References are the store paths that it mentions, sorted.
	References []string
	// Method and Hash are its content address.
	Method Method
	Hash   Hash
	// WriteArchive writes it as a NAR.
	WriteArchive func(io.Writer) error
}

// Method says what the hash of a content address covers.
type Method uint8

const (
	// Text is the content of a derivation, or of builtins.toFile.
	Text Method = iota
	// Flat is the content of one file.
	Flat
	// Recursive is the archive of a file or a folder.
	Recursive
)

// ErrDummy is why the dummy store refuses something.
var ErrDummy = errors.New("the evaluation's store is dummy://, which holds nothing")

// Dummy is the store "dummy://". It lets derivations and texts have their
// paths, and refuses to copy a file, since the copy would not exist.
type Dummy struct{}

// Add implements Store.
func (Dummy) Add(object *Object) error {
	if object.Method != Text {
		return ErrDummy
	}
	return nil
}

// Ensure implements Store.
func (Dummy) Ensure(string) error { return ErrDummy }

// Discard accepts everything and keeps nothing, as "nix-instantiate --eval" does.
type Discard struct{}

// Add implements Store.
func (Discard) Add(*Object) error { return nil }

// Ensure implements Store.
func (Discard) Ensure(string) error { return nil }
