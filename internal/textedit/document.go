package textedit

import (
	"slices"
	"strings"
)

// Document is a text to edit line by line. Lines go in and out without their
// ends, and new ones end as the first one does.
type Document struct {
	mark, end string
	lines     []string
}

// NewDocument splits a text into lines.
func NewDocument(text string) *Document {
	mark, rest := CutMark(text)
	return &Document{mark: mark, end: LineEnd(rest), lines: Lines(rest)}
}

// Len counts the lines.
func (d *Document) Len() int { return len(d.lines) }

// Line returns one line.
func (d *Document) Line(i int) string { return chomp(d.lines[i]) }

// Lines returns a copy of all lines.
func (d *Document) Lines() []string {
	lines := make([]string, len(d.lines))
	for i := range lines {
		lines[i] = d.Line(i)
	}
	return lines
}

// Replace puts lines in the place of those from start up to stop.
func (d *Document) Replace(start, stop int, lines ...string) {
	ended := make([]string, len(lines))
	for i, line := range lines {
		ended[i] = line + d.end
	}
	if last := len(lines) - 1; last >= 0 && stop > start {
		ended[last] = lines[last] + d.lines[stop-1][len(d.Line(stop-1)):]
	} else if last >= 0 && start > 0 {
		d.lines[start-1] = terminated(d.lines[start-1], d.end)
	}
	d.lines = slices.Replace(d.lines, start, stop, ended...)
}

// Set replaces one line.
func (d *Document) Set(i int, line string) { d.Replace(i, i+1, line) }

// Delete removes one line.
func (d *Document) Delete(i int) { d.Replace(i, i+1) }

// Append adds lines at the end.
func (d *Document) Append(lines ...string) { d.Replace(d.Len(), d.Len(), lines...) }

// DeleteFunc removes the lines that match, and reports whether there were any.
func (d *Document) DeleteFunc(match func(line string) bool) bool {
	before := d.Len()
	d.lines = slices.DeleteFunc(d.lines, func(line string) bool { return match(chomp(line)) })
	return d.Len() < before
}

func (d *Document) String() string { return d.mark + strings.Join(d.lines, "") }

// Indent returns the blanks that a line starts with.
func Indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
