// Package ini edits INI files, and leaves the lines that an edit does not concern as they are.
package ini

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// Format holds the arguments that say how a file is written. Embed it.
type Format struct {
	Separator string `arg:"separator='='" doc:"What stands between a key and its value."`
	Encoding  string `arg:"encoding=None" doc:"The file's encoding."`
}

// File is an INI file being edited. The section "" is what precedes all others.
type File struct {
	*files.Draft
	// NoSpaces writes key=value.
	NoSpaces bool

	separator string
}

// Open reads a file. A missing one is empty.
func Open(h *system.Host, path string, format Format) (*File, error) {
	if format.Separator == "" {
		return nil, errors.New("the separator must not be empty")
	}
	draft, err := files.NewDraftIn(h, path, format.Encoding)
	return &File{Draft: draft, separator: format.Separator}, err
}

// entry is a heading, an option, or a comment, on the lines from start up to stop.
type entry struct {
	kind               kind
	section, key, text string
	start, stop        int
}

type kind int

const (
	other kind = iota
	heading
	option
)

func (f *File) split(line string) (key, text string, ok bool) {
	separator := strings.TrimSpace(f.separator)
	if separator == "" {
		separator = f.separator
	}
	key, text, ok = strings.Cut(strings.TrimSpace(line), separator)
	return strings.TrimSpace(key), strings.TrimSpace(text), ok && key != ""
}

// headingOf returns the section that a line starts, or "". A comment may follow it.
func headingOf(line string) string {
	inside, ok := strings.CutPrefix(line, "[")
	if !ok {
		return ""
	}
	name, rest, closed := strings.Cut(inside, "]")
	if rest = strings.TrimSpace(rest); closed && (strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, ";")) {
		return name
	}
	if name, closed = strings.CutSuffix(inside, "]"); closed {
		return name
	}
	return ""
}

func (f *File) entries() []entry {
	all, section := make([]entry, 0, f.Len()), ""
	for i := range f.Len() {
		line := f.Line(i)
		bare, last := strings.TrimSpace(line), len(all)-1
		e := entry{section: section, start: i, stop: i + 1}
		switch name := headingOf(bare); {
		case bare == "":
			continue
		case name != "":
			section = name
			e.kind, e.section = heading, section
		case bare[0] == '#' || bare[0] == ';':
			e.key, _, _ = f.split(strings.TrimLeft(line, "#"))
		case last >= 0 && all[last].kind == option && len(textedit.Indent(line)) > len(textedit.Indent(f.Line(all[last].start))):
			all[last].text += "\n" + line
			all[last].stop = i + 1
			continue
		default:
			if key, text, ok := f.split(line); ok {
				e.kind, e.key, e.text = option, key, text
			}
		}
		all = append(all, e)
	}
	return all
}

// Data returns the options that precede all sections, and a dict for each section.
func (f *File) Data() *value.Dict {
	data := value.NewDict()
	into := data
	for _, e := range f.entries() {
		switch e.kind {
		case option:
			into.Set(e.key, value.String(e.text))
		case heading:
			if into = data.Dict(e.section); into == nil {
				into = value.NewDict()
				data.Set(e.section, into)
			}
		}
	}
	return data
}

// Option returns the value of an option, or nil.
func (f *File) Option(section, key string) (text value.Value) {
	for _, e := range f.entries() {
		if e.kind == option && e.section == section && e.key == key {
			text = value.String(e.text)
		}
	}
	return text
}

// RemoveOption removes an option, and returns its value or nil.
func (f *File) RemoveOption(section, key string) value.Value {
	before := f.Option(section, key)
	for _, e := range slices.Backward(f.entries()) {
		if e.kind == option && e.section == section && e.key == key {
			if f.Replace(e.start, e.stop); e.start == 0 && f.Len() > 0 && f.Line(0) == "" {
				f.Delete(0)
			}
		}
	}
	return before
}

// RemoveSection removes a section, and returns its options or nil.
func (f *File) RemoveSection(section string) *value.Dict {
	before, stop := f.Data().Dict(section), f.Len()
	for _, e := range slices.Backward(f.entries()) {
		if e.kind != heading {
			continue
		}
		start := e.start
		if e.section == section {
			if stop == f.Len() && start > 0 && f.Line(start-1) == "" {
				start--
			}
			f.Replace(start, stop)
		}
		stop = start
	}
	return before
}
