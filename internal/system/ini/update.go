package ini

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

// BeforeAfter returns the record of one change. Either side may be nil.
func BeforeAfter(before, after value.Value) *value.Dict {
	return value.NewDict().Set("before", value.OrNone(before)).Set("after", value.OrNone(after))
}

// Update sets options, and the options of the sections that wanted holds as
// dicts. It returns what changed, in the same shape.
func (f *File) Update(wanted *value.Dict) (*value.Dict, error) { return f.update("", wanted) }

func (f *File) update(section string, wanted *value.Dict) (*value.Dict, error) {
	changes := value.NewDict()
	for name, v := range wanted.All() {
		var change *value.Dict
		var err error
		options, isSection := v.(*value.Dict)
		switch key := value.Str(name); {
		case key == "" || strings.ContainsAny(key, "\r\n"):
			err = fmt.Errorf("%q cannot be a name in an INI file", key)
		case isSection && section != "":
			err = fmt.Errorf("the option %s in section %s is a dictionary, and sections do not nest", key, section)
		case isSection:
			change, err = f.updateSection(key, options)
		default:
			change, err = f.set(section, key, value.Str(v))
		}
		if err != nil {
			return nil, err
		}
		if change.Len() > 0 {
			changes.Put(name, change)
		}
	}
	return changes, nil
}

func (f *File) updateSection(section string, options *value.Dict) (*value.Dict, error) {
	if f.Data().Dict(section) != nil {
		return f.update(section, options)
	}
	if f.Len() > 0 && f.Line(f.Len()-1) != "" {
		f.Append("")
	}
	f.Append("[" + section + "]")
	_, err := f.update(section, options)
	return BeforeAfter(nil, f.Data().Dict(section)), err
}

func (f *File) set(section, key, text string) (*value.Dict, error) {
	before := f.Option(section, key)
	if before != nil && SameValue(value.Str(before), text) {
		return nil, nil
	}
	start, stop, indent := f.place(section, key)
	separator := strings.TrimSpace(f.separator)
	if separator == "" {
		separator = f.separator[:1]
	} else if !f.NoSpaces {
		separator = " " + separator + " "
	}
	lines := strings.Split(indent+key+separator+strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines[1:] {
		if line != "" && len(textedit.Indent(line)) <= len(indent) { // Else it would not belong to the value.
			lines[i+1] = indent + "\t" + line
		}
	}
	if f.Replace(start, stop, lines...); len(lines) > 1 && !SameValue(value.Str(value.OrNone(f.Option(section, key))), text) {
		return nil, fmt.Errorf("a line in the value of %s would read as a comment or a section", key)
	}
	return BeforeAfter(before, value.String(text)), nil
}

// SameValue overlooks the indentation and the empty lines, which are layout.
func SameValue(a, b string) bool {
	content := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	return slices.Equal(content(a), content(b))
}

// place finds the lines that an option takes: its own, else those of the same
// option commented out, else none at the end of its section.
func (f *File) place(section, key string) (start, stop int, indent string) {
	var found *entry
	all := f.entries()
	for _, e := range all {
		if e.section != section {
			continue
		}
		if e.key == key && (found == nil || e.kind == option) {
			found = &e
		}
		if stop = e.stop; e.kind == option {
			indent = textedit.Indent(f.Line(e.start))
		}
	}
	switch {
	case found == nil, found.kind != option && !f.standsAlone(all, slices.Index(all, *found), indent):
		return stop, stop, indent
	case found.kind == option:
		indent = textedit.Indent(f.Line(found.start))
	}
	return found.start, found.stop, indent
}

// standsAlone reports whether an option in the place of an entry would neither
// continue the option above, nor take the line below for a part of its value.
func (f *File) standsAlone(all []entry, at int, indent string) bool {
	depth := func(e entry) int { return len(textedit.Indent(f.Line(e.start))) }
	return (at == 0 || all[at-1].kind != option || depth(all[at-1]) >= len(indent)) && (at == len(all)-1 || depth(all[at+1]) <= len(indent))
}
