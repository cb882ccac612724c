package jinja

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/value"
)

// braceFormatter runs Python's str.format.
type braceFormatter struct {
	*methodCall

	// next numbers the fields that have no name, and is -1 once one has a number.
	next int
}

func stringFormat(format string, m *methodCall) (value.Value, error) {
	text, err := (&braceFormatter{methodCall: m}).expand(format, 0)
	return m.like(text), err
}

func stringFormatMap(format string, m *methodCall) (value.Value, error) {
	mapping, ok := m.arg(0).(*value.Dict)
	if !ok {
		return nil, wrongType("a dictionary", m.arg(0))
	}
	m.Positional, m.Keywords = nil, mapping
	return stringFormat(format, m)
}

func (f *braceFormatter) expand(format string, depth int) (string, error) {
	var b strings.Builder
	for {
		brace := strings.IndexAny(format, "{}")
		if brace < 0 {
			return b.String() + format, nil
		}
		b.WriteString(format[:brace])
		if format = format[brace:]; len(format) > 1 && format[1] == format[0] {
			b.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end <= 0 || depth > 1 {
			return "", fmt.Errorf("a single '%c' is in the format; write it twice", format[0])
		}
		text, err := f.field(format[1:end], depth)
		if err == nil {
			err = checkText(b.Len()+len(text), 1)
		}
		if err != nil {
			return "", err
		}
		b.WriteString(text)
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open <= 0 {
				return i
			}
		}
	}
	return -1
}

func (f *braceFormatter) field(field string, depth int) (string, error) {
	nameEnd := strings.LastIndexByte(field, ']') + 1
	if colon := strings.IndexAny(field, ":["); colon >= 0 && field[colon] == ':' {
		nameEnd = 0
	}
	tail, spec, _ := strings.Cut(field[nameEnd:], ":")
	tail, conversion, converts := strings.Cut(tail, "!")
	v, err := f.lookup(field[:nameEnd] + tail)
	if err != nil {
		return "", err
	}
	escape := isMarkup(f.self) && !isMarkup(v)
	if converts {
		if conversion != "s" && conversion != "r" && conversion != "a" {
			return "", fmt.Errorf("'!%s' is no conversion", conversion)
		}
		text, err := converted(v, conversion[0])
		if err != nil {
			return "", err
		}
		v = value.String(text)
	}
	if spec, err = f.expand(spec, depth+1); err != nil {
		return "", err
	}
	text, err := formatValue(v, spec)
	if escape {
		text = escapeHTML(text)
	}
	return text, err
}

// step splits a path such as "a.b[0]" before its next dot or bracket.
func step(path string) (name, rest string) {
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end], path[end:]
	}
	return path, ""
}

func (f *braceFormatter) lookup(path string) (value.Value, error) {
	name, path := step(path)
	v, err := f.argument(name, path == "")
	for path != "" && err == nil {
		if path[0] == '.' {
			name, path = step(path[1:])
		} else {
			name, path, _ = strings.Cut(path[1:], "]")
		}
		v, err = f.frame.item(v, pathKey(name))
	}
	return v, err
}

// pathKey reads a step of a path, in which digits are an index.
func pathKey(name string) value.Value {
	if name != "" && all(name, isDigit) {
		return ParseInt(name, 10)
	}
	return value.String(name)
}

// argument finds what a field starts with. The field isWhole if no path follows.
func (f *braceFormatter) argument(name string, isWhole bool) (value.Value, error) {
	if !all(name, isDigit) {
		if v := f.Keywords.Get(name); v != nil {
			return v, nil
		}
		return nil, fmt.Errorf("the format needs the argument '%s'", name)
	}
	position, _ := leadingNumber(name)
	switch {
	case name == "" && f.next < 0, name != "" && isWhole && f.next > 0:
		return nil, errors.New("a format cannot mix {} with {0}")
	case name == "":
		position = f.next
		f.next++
	case isWhole:
		f.next = -1
	}
	if f.arg(position) == nil {
		return nil, errors.New("the format has more places than there are arguments")
	}
	return f.arg(position), nil
}
