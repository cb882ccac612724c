package source

import (
	"errors"
	"strings"

	"pinch/internal/system/files"
	"pinch/internal/textedit"
)

// mostDiffBytes bounds the memory and time that a diff may take.
const mostDiffBytes = 4 << 20

// Diff reports how two contents differ: as a unified diff, or in a few words
// for binary and large files.
func Diff(before, after files.Content, fromName, toName string) (string, error) {
	large := max(before.Size(), after.Size()) > mostDiffBytes
	read := files.Content.ReadAll
	if large {
		read = func(c files.Content) (string, error) { return c.Head(textedit.SniffLength) }
	}
	was, oldErr := read(before)
	is, newErr := read(after)
	if err := errors.Join(oldErr, newErr); err != nil || !large && was == is {
		return "", err
	}
	if words := textedit.BinaryChange(was, is); words != "" {
		return words, nil
	}
	if large {
		return "Replace large file", nil
	}
	return strings.Join(textedit.DiffLines(textedit.Lines(was), textedit.Lines(is), fromName, toName), ""), nil
}
