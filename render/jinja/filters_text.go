package jinja

import (
	"errors"
	"strings"
	"unicode/utf8"

	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render/pprint"
)

// TextFilter declares a filter that changes the text of any value.
func TextFilter(name, doc string, change func(string) string) *Filter {
	return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) {
		text, err := Text(v)
		if err != nil {
			return nil, err
		}
		return value.String(change(text)), nil
	})
}

// caseFilter is a TextFilter that keeps the mark of Markup.
func caseFilter(name, doc string, change func(string) string) *Filter {
	return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) {
		text, err := Text(v)
		return soft(v, change(text)), err
	})
}

// soft returns text as Markup if the model is, and else as a String.
func soft(model value.Value, text string) value.Value {
	if isMarkup(model) {
		return Markup(text)
	}
	return value.String(text)
}

func textFilters() []*Filter {
	fallback := NewFilter("default", "The value, or a fallback if it is undefined.", defaultFilter).Lenient()
	return []*Filter{
		fallback, fallback.Alias("d"),
		caseFilter("string", "The value as text.", func(s string) string { return s }),
		caseFilter("lower", "The text in lower case.", strings.ToLower).WithShortcut(shiftASCII('A', 'a')),
		caseFilter("upper", "The text in upper case.", upper).WithShortcut(shiftASCII('a', 'A')),
		caseFilter("capitalize", "The text in lower case, with a capital first.", Capitalize),
		TextFilter("title", "The text with a capital at the start of each word.", titleFilter),
		NewFilter("trim", "The text without whitespace at its ends.", trimFilter),
		NewFilter("center", "The text in the middle of a field of spaces.", centerFilter),
		NewFilter("replace", "The text with one part replaced by another.", replaceFilter),
		NewFilter("format", "The text with its `%` places filled in.", formatFilter),
		NewFilter("indent", "The text with its lines indented.", indentFilter),
		NewFilter("truncate", "The text cut down to a length.", truncateFilter),
		NewFilter("wordwrap", "The text with long lines broken.", wordwrapFilter),
		NewPlainFilter("wordcount", "The number of words.", func(v value.Value) (value.Value, error) {
			text, err := Text(v)
			return value.Int(len(strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) }))), err
		}),
		NewPlainFilter("pprint", "The value as Python's `pprint` writes it.", func(v value.Value) (value.Value, error) {
			if err := CheckPrintable(v); err != nil {
				return nil, err
			}
			return value.String(pprint.Format(v)), nil
		}).Lenient(),
	}
}

// shiftASCII changes the case of text that is all ASCII.
func shiftASCII(from, to byte) func([]byte, string) []byte {
	return func(out []byte, text string) []byte {
		out = append(out, text...)
		added := out[len(out)-len(text):]
		for i, c := range added {
			if c >= utf8.RuneSelf {
				return nil
			} else if c-from <= 'z'-'a' {
				added[i] = c - from + to
			}
		}
		return out
	}
}

func isWordRune(r rune) bool { return r == '_' || isAlphanumeric(r) }

func titleFilter(s string) string {
	return mapWords(s, func(r rune) bool { return !isSpace(r) && !strings.ContainsRune("-({[<", r) }, func(word string) string {
		_, size := utf8.DecodeRuneInString(word)
		return upper(word[:size]) + strings.ToLower(word[size:])
	})
}

type defaultArgs struct {
	Fallback value.Value `arg:"default_value=''" doc:"What to give instead."`
	Boolean  value.Value `arg:"boolean=False" doc:"Also replace a value that is false or empty."`
}

func defaultFilter(_ *State, v value.Value, a *defaultArgs) (value.Value, error) {
	if _, undefined := v.(*Undefined); undefined || value.Truth(a.Boolean) && !value.Truth(v) {
		return a.Fallback, nil
	}
	return v, nil
}

type trimArgs struct {
	Characters *string `arg:"chars=None" doc:"The characters to remove, in place of whitespace."`
}

func trimFilter(_ *State, v value.Value, a *trimArgs) (value.Value, error) {
	text, err := Text(v)
	if a.Characters != nil {
		return soft(v, strings.Trim(text, *a.Characters)), err
	}
	return soft(v, strings.TrimFunc(text, isSpace)), err
}

type centerArgs struct {
	Width int `arg:"width=80" doc:"The width of the field."`
}

func centerFilter(_ *State, v value.Value, a *centerArgs) (value.Value, error) {
	text, err := Text(v)
	if err == nil {
		text, err = pad(text, a.Width, " ", 'c')
	}
	return soft(v, text), err
}

type replaceArgs struct {
	Old   value.Value `arg:"old" doc:"What to look for."`
	New   value.Value `arg:"new" doc:"What to put in its place."`
	Count *int        `arg:"count=None" doc:"Replace only the first so many."`
}

func replaceFilter(s *State, v value.Value, a *replaceArgs) (value.Value, error) {
	marked := s.current.autoescape && (isMarkup(v) || isMarkup(a.Old) || isMarkup(a.New))
	var texts [3]string
	for i, operand := range [...]value.Value{v, a.Old, a.New} {
		var err error
		if texts[i], err = Text(operand); err != nil {
			return nil, err
		}
		if marked && i != 1 && !isMarkup(operand) {
			texts[i] = escapeHTML(texts[i])
		}
	}
	count := -1
	if a.Count != nil {
		count = *a.Count
	}
	text, err := replace(texts[0], texts[1], texts[2], count)
	if marked {
		return Markup(text), err
	}
	return value.String(text), err
}

type formatArgs struct {
	Positional []value.Value `arg:"*args" doc:"The values for places such as %s."`
	Named      *value.Dict   `arg:"**kwargs" doc:"The values for places such as %(name)s."`
}

func formatFilter(_ *State, v value.Value, a *formatArgs) (value.Value, error) {
	format, err := Text(v)
	switch {
	case err != nil:
		return nil, err
	case a.Named.Len() == 0:
		return Binary("%", soft(v, format), value.Tuple(a.Positional))
	case len(a.Positional) > 0:
		return nil, errors.New("format takes positional or named arguments, not both")
	}
	return Binary("%", soft(v, format), a.Named)
}

type indentArgs struct {
	Width value.Value `arg:"width=4" doc:"A number of spaces, or the text to indent with."`
	First bool        `arg:"first=False" doc:"Indent the first line too."`
	Blank bool        `arg:"blank=False" doc:"Indent empty lines too."`
}

func indentFilter(_ *State, v value.Value, a *indentArgs) (value.Value, error) {
	text, err := AsText(v)
	if err != nil {
		return nil, err
	}
	indent, isText := asString(a.Width)
	if !isText {
		width, err := asInt(a.Width)
		if err != nil {
			return nil, err
		}
		if indent, err = repeatText(" ", width); err != nil {
			return nil, err
		}
	}
	lines := textedit.SplitLines(text + "\n")
	if err := checkText(len(lines), len(indent)); err != nil {
		return nil, err
	}
	for i, line := range lines {
		if i == 0 && a.First || i > 0 && (a.Blank || line != "") {
			lines[i] = indent + line
		}
	}
	return soft(v, strings.Join(lines, "\n")), nil
}

type truncateArgs struct {
	Length    int    `arg:"length=255" doc:"The length of the result."`
	KillWords bool   `arg:"killwords=False" doc:"Cut in the middle of a word."`
	End       string `arg:"end='...'" doc:"What marks the cut."`
	Leeway    *int   `arg:"leeway=None" doc:"Leave text that is at most this much too long; 5 if unset."`
}

func truncateFilter(_ *State, v value.Value, a *truncateArgs) (value.Value, error) {
	leeway := 5
	if a.Leeway != nil {
		leeway = *a.Leeway
	}
	if a.Length < runeCount(a.End) || leeway < 0 {
		return nil, errors.New("truncate needs a length that has room for the end, and a leeway of 0 or more")
	}
	if length, err := Length(v); err != nil || length-leeway <= a.Length {
		return v, err
	}
	text, err := AsText(v)
	if err != nil {
		return nil, err
	}
	text = runeSlice(text, 0, a.Length-runeCount(a.End))
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !a.KillWords {
		text = text[:space]
	}
	return soft(v, text+a.End), nil
}
