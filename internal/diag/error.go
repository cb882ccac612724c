package diag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Error is a fault at a place. Join several with errors.Join.
type Error struct {
	Pos Pos
	Err error
	// Hint says how to mend it.
	Hint string
	// Notes point at related places, such as the imports that led to Pos.
	Notes []Note
}

// Note is a related place, such as "imported from".
type Note struct {
	Label string
	Pos   Pos
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Err: fmt.Errorf(format, args...)}
}

// At gives err a place, unless it already has one.
func At(pos Pos, err error) error {
	if placed, ok := errors.AsType[*Error](err); err == nil || ok && placed.Pos.Source != nil {
		return err
	}
	if bare, ok := err.(*Error); ok { //nolint:errorlint // A wrapper's own text must be kept.
		moved := *bare
		moved.Pos = pos
		return &moved
	}
	return &Error{Pos: pos, Err: err}
}

// Via records that the work which failed with err was started at pos, by an
// import or a call. An error with no place yet gets pos as its place.
func Via(label string, pos Pos, err error) error {
	placed, ok := errors.AsType[*Error](err)
	if !ok || placed.Pos.Source == nil {
		return At(pos, err)
	}
	if slices.ContainsFunc(placed.Notes, func(n Note) bool { return n.Label == label && n.Pos.String() == pos.String() }) {
		return err // One round of a cycle shows its path.
	}
	extended := *placed // Parse errors are cached, so the original must not change.
	extended.Notes = append(slices.Clip(placed.Notes), Note{label, pos})
	return &extended
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// WithNote adds a related place and returns e.
func (e *Error) WithNote(label string, pos Pos) *Error {
	e.Notes = append(e.Notes, Note{label, pos})
	return e
}

func (e *Error) Unwrap() error { return e.Err }

const mostNotes = 12

// Error gives the place, the cause, an excerpt, the hint and the notes.
func (e *Error) Error() string {
	var b strings.Builder
	if e.Pos.Source != nil {
		b.WriteString(e.Pos.String() + ": ")
	}
	b.WriteString(e.Err.Error())
	if e.Pos.Source != nil {
		writeExcerpt(&b, e.Pos)
	}
	if e.Hint != "" {
		b.WriteString("\n  hint: " + e.Hint)
	}
	for i, note := range e.Notes {
		if i == mostNotes {
			fmt.Fprintf(&b, "\n  and %d more", len(e.Notes)-i)
			break
		}
		if note.Pos.Source != nil {
			fmt.Fprintf(&b, "\n  %s %s", note.Label, note.Pos)
		}
	}
	return b.String()
}

// Split returns the errors that errors.Join put into err, at any depth.
func Split(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		if err == nil {
			return nil
		}
		return []error{err}
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, Split(part)...)
	}
	return all
}

const excerptWidth = 120

// Cut marks where a message leaves text out, so that masking can find the part of a secret beside it.
const Cut = '…'

func writeExcerpt(b *strings.Builder, pos Pos) {
	written := pos.Written()
	line, column := written.LineColumn()
	text, caret := window(hideSecrets(written.lineText()), column-1)
	fmt.Fprintf(b, "\n%5d | %s\n      | %s^", line, text, strings.Repeat(" ", caret))
	if pos.lineText() != written.lineText() {
		_, column = pos.LineColumn()
		text, _ = window(hideSecrets(pos.lineText()), column-1)
		b.WriteString("\n  renders as: " + strings.TrimSpace(text))
	}
}

// window cuts a long line down to the part around a column, and makes each
// character take one cell, so that the caret lines up.
func window(line string, column int) (string, int) {
	runes := []rune(line)
	start := max(0, min(column-excerptWidth/2, len(runes)-excerptWidth))
	if len(runes) > start+excerptWidth {
		runes = append(runes[:start+excerptWidth-1], Cut)
	}
	if runes = runes[start:]; start > 0 {
		runes[0] = Cut
	}
	for i, r := range runes {
		if r == '\t' {
			runes[i] = ' '
		} else if unicode.IsControl(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return string(runes), column - start
}
