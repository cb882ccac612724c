package serializer

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// defaultSection holds what every other section inherits.
const defaultSection = "DEFAULT"

type iniOptions struct {
	AllowNoValue bool     `arg:"allow_no_value=False"`
	Delimiters   []string `arg:"delimiters=None"`
	Comments     []string `arg:"comment_prefixes=None"`
	Strict       bool     `arg:"strict=True"`
	// Interpolation can only be turned off, with None.
	Interpolation value.Value `arg:"interpolation=True"`
}

func (o *iniOptions) fillDefaults() {
	if len(o.Delimiters) == 0 {
		o.Delimiters = []string{"=", ":"}
	}
	if o.Comments == nil {
		o.Comments = []string{"#", ";"}
	}
}

func dumpINI(v value.Value, o *iniOptions) (string, error) {
	sections, ok := v.(*value.Dict)
	if !ok {
		return "", call.Expected("a dictionary of sections", v)
	}
	o.fillDefaults()
	ordered := value.NewDict()
	if defaults := sections.Get(defaultSection); defaults != nil {
		ordered.Set(defaultSection, defaults)
	}
	var b strings.Builder
	for name, section := range ordered.Update(sections).All() {
		entries, ok := section.(*value.Dict)
		if !ok {
			return "", fmt.Errorf("section '%s': %w", value.Str(name), call.Expected("a dictionary", section))
		}
		if entries.Len() == 0 && value.Str(name) == defaultSection {
			continue
		}
		b.WriteString("[" + value.Str(name) + "]\n")
		if err := o.writeEntries(&b, entries); err != nil {
			return "", fmt.Errorf("section '%s': %w", value.Str(name), err)
		}
		b.WriteByte('\n')
	}
	return b.String(), nil
}

func (o *iniOptions) writeEntries(b *strings.Builder, entries *value.Dict) error {
	lowered := value.NewDict()
	for key, v := range entries.All() {
		lowered.Set(strings.ToLower(value.Str(key)), v)
	}
	for key, v := range lowered.All() {
		b.WriteString(value.Str(key))
		if !value.IsNone(v) {
			b.WriteString(" " + o.Delimiters[0] + " " + strings.ReplaceAll(value.Str(v), "\n", "\n\t"))
		} else if !o.AllowNoValue {
			return fmt.Errorf("'%s' has no value, which needs allow_no_value", key)
		}
		b.WriteByte('\n')
	}
	return nil
}

type iniReader struct {
	*iniOptions

	sections, section *value.Dict
	// key is the entry that a line indented by more than indent continues.
	key                string
	indent, blankLines int
}

func loadINI(source *diag.Source, o *iniOptions) (value.Value, error) {
	o.fillDefaults()
	r, offset := &iniReader{iniOptions: o, sections: value.NewDict()}, 0
	for line := range strings.Lines(source.Text) {
		if err := r.line(line); err != nil {
			return nil, diag.At(source.At(offset), err)
		}
		offset += len(line)
	}
	defaults, _ := r.sections.Delete(defaultSection).(*value.Dict)
	for name, own := range r.sections.All() {
		raw := defaults.Clone().Update(own.(*value.Dict))
		section := raw.Clone()
		for key, v := range raw.All() {
			if text, ok := v.(value.String); ok && value.Truth(o.Interpolation) {
				section.Put(key, value.String(interpolate(string(text), raw, 0)))
			}
		}
		r.sections.Put(name, section)
	}
	return r.sections, nil
}

func (r *iniReader) line(line string) error {
	text := strings.TrimSpace(line)
	for _, prefix := range r.Comments {
		if strings.HasPrefix(text, prefix) {
			return nil
		}
	}
	if text == "" {
		r.blankLines++
		return nil
	}
	indent, gap := strings.Index(line, text), strings.Repeat("\n", r.blankLines+1)
	if r.blankLines = 0; r.key != "" && indent > r.indent {
		r.section.Set(r.key, value.String(r.section.Text(r.key)+gap+text))
		return nil
	}
	r.indent = indent
	if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
		return r.startSection(text[1:end])
	}
	return r.entry(text)
}

func (r *iniReader) startSection(name string) error {
	if r.key, r.section = "", r.sections.Dict(name); r.section == nil {
		r.section = value.NewDict()
		r.sections.Set(name, r.section)
	} else if r.Strict && name != defaultSection {
		return fmt.Errorf("the section '%s' appears twice", name)
	}
	return nil
}

func (r *iniReader) entry(text string) error {
	key, v := text, value.Value(value.None)
	for _, delimiter := range r.Delimiters {
		if before, after, found := strings.Cut(text, delimiter); found && len(before) < len(key) {
			key, v = before, value.String(strings.TrimSpace(after))
		}
	}
	switch r.key = strings.ToLower(strings.TrimSpace(key)); {
	case r.section == nil:
		return fmt.Errorf("'%s' comes before the first [section]", r.key)
	case r.key == "" || value.IsNone(v) && !r.AllowNoValue:
		return fmt.Errorf("expected a key, '%s' and a value", r.Delimiters[0])
	case r.Strict && r.section.Has(r.key):
		return fmt.Errorf("the key '%s' appears twice in its section", r.key)
	}
	r.section.Set(r.key, v)
	return nil
}

// interpolate fills in %(name)s and reads %% as one. It leaves any other percent sign.
func interpolate(text string, section *value.Dict, depth int) string {
	const deepest, longest = 10, 1 << 20
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if b.WriteString(before); !found {
			return b.String()
		}
		name, rest, closed := strings.Cut(strings.TrimPrefix(after, "("), ")s")
		if name = strings.ToLower(name); closed && strings.HasPrefix(after, "(") && section.Has(name) && depth < deepest && b.Len() < longest {
			b.WriteString(interpolate(section.Text(name), section, depth+1))
			text = rest
		} else {
			b.WriteByte('%')
			text = strings.TrimPrefix(after, "%")
		}
	}
}
