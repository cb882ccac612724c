package output

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// color is an ANSI escape sequence.
type color string

const (
	green       color = "\x1b[0;32m"
	cyan        color = "\x1b[0;36m"
	red         color = "\x1b[0;31m"
	lightRed    color = "\x1b[0;1;31m"
	lightYellow color = "\x1b[0;1;33m"
	plain       color = "\x1b[0;0m"
)

type printer struct {
	Options
	out []byte
	// warned counts the states that were shown in full with warnings.
	warned int
	// within is set for a run inside an orchestration.
	within bool
}

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
}

func (p *printer) set(c color) {
	if p.Color {
		p.text(string(c))
	}
}

func (p *printer) paint(c color, parts ...string) {
	p.set(c)
	p.text(parts...)
	p.set(plain)
}

func (p *printer) indent(width int) {
	if cap(p.out)-len(p.out) < width { // Doubling copies less than append's small steps.
		p.out = slices.Grow(p.out, len(p.out)+width)
	}
	for range width {
		p.out = append(p.out, ' ')
	}
}

func (p *printer) line(indent int, c color, parts ...string) {
	p.indent(indent)
	p.paint(c, parts...)
	p.text("\n")
}

func (p *printer) unlessFailed(c color) color {
	if p.Failed {
		return red
	}
	return c
}

const deepestIndent = 4 * value.MaxDepth

// Nested returns data as the format "nested" shows it, with no host and no colour.
func Nested(data value.Value) string {
	var p printer
	p.nested(data, 0, "")
	return strings.TrimSuffix(string(p.out), "\n")
}

func (p *printer) nested(v value.Value, indent int, prefix string) {
	if data, ok := v.(value.Bytes); ok && utf8.ValidString(string(data)) {
		v = value.String(data)
	}
	if indent > deepestIndent {
		v = value.String("...")
	}
	switch v := v.(type) {
	case value.String:
		for _, line := range splitLines(string(v)) {
			p.line(indent, green, prefix, diag.Printable(line))
			prefix = "  "[:len(prefix)]
		}
	case *value.Dict:
		p.nestedDict(v, indent, prefix)
	case *value.List, value.Tuple:
		for _, item := range value.Items(v) {
			p.nestedItem(item, indent)
		}
	default:
		p.line(indent, lightYellow, prefix, diag.Printable(value.Repr(v)))
	}
}

func (p *printer) nestedItem(item value.Value, indent int) {
	switch item.(type) {
	case *value.Dict:
		p.line(indent, p.unlessFailed(green), "|_")
		p.nested(item, indent+2, "")
	case *value.List, value.Tuple:
		p.line(indent, p.unlessFailed(green), "|_")
		p.nested(item, indent+2, "- ")
	default:
		p.nested(item, indent, "- ")
	}
}

func (p *printer) nestedDict(dict *value.Dict, indent int, prefix string) {
	if indent > 0 {
		p.line(indent, p.unlessFailed(cyan), "----------")
	}
	keys := dict.Keys()
	if value.Sort(keys) != nil {
		_ = value.SortBy(keys, func(key value.Value) value.Value { return value.String(value.Str(key)) }) // Text always sorts.
	}
	// Thousands of files that changed alike share one dict, which is laid out once.
	var last *value.Dict
	var lastText []byte
	margin := strings.Repeat(" ", indent)
	for _, key := range keys {
		p.text(margin)
		p.paint(p.unlessFailed(cyan), prefix, diag.Printable(value.Str(key)))
		p.text(":\n")
		v, start := dict.Lookup(key), len(p.out)
		if last != nil && v == value.Value(last) {
			p.out = append(p.out, lastText...)
			continue
		}
		p.nested(v, indent+4, "")
		last, _ = v.(*value.Dict)
		lastText = p.out[start:]
	}
}
