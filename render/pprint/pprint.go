// Package pprint writes values as Python's pprint.pformat does: like repr, with
// sorted keys, and over several lines where 80 columns are too few.
package pprint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/value"
)

const width = 80

// Format returns the text of v.
func Format(v value.Value) string {
	var p printer
	p.value(sortedCopy(v, nil), 0, 0)
	return p.String()
}

// sortedCopy also cuts off data that holds itself.
func sortedCopy(v value.Value, open []value.Value) value.Value {
	switch v.(type) {
	case *value.Dict, *value.List:
		if len(open) > value.MaxDepth || slices.Contains(open, v) {
			return value.String("...")
		}
		open = append(open, v)
	}
	if dict, ok := v.(*value.Dict); ok {
		sorted := value.NewDictSized(dict.Len())
		for _, key := range inOrder(dict.Keys()) {
			sorted.Put(key, sortedCopy(dict.Lookup(key), open))
		}
		return sorted
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return v
	}
	items = slices.Clone(items)
	for i := range items {
		items[i] = sortedCopy(items[i], open)
	}
	if _, isList := v.(*value.List); isList {
		return value.NewList(items...)
	}
	return value.Tuple(items)
}

// inOrder sorts keys, and goes by the type where two cannot be compared.
func inOrder(keys []value.Value) []value.Value {
	slices.SortStableFunc(keys, func(a, b value.Value) int {
		if order, err := value.Compare(a, b); err == nil && order != value.Unordered {
			return int(order)
		}
		return cmp.Compare(a.TypeName(), b.TypeName())
	})
	return keys
}

type printer struct{ strings.Builder }

func columns(text string) int { return utf8.RuneCountInString(text) }

// value writes v from the column indent, leaving room for closers after its last line.
func (p *printer) value(v value.Value, indent, closers int) {
	flat := value.Repr(v)
	if columns(flat) <= width-indent-closers {
		p.WriteString(flat)
		return
	}
	switch v := v.(type) {
	case *value.Dict:
		keys := v.Keys()
		p.lines("{", "}", len(keys), indent, closers, func(i, indent, closers int) {
			label := value.Repr(keys[i]) + ": "
			p.WriteString(label)
			p.value(v.Lookup(keys[i]), indent+columns(label), closers)
		})
	case *value.List:
		p.items("[", "]", v.Items, indent, closers)
	case *value.Set:
		p.items("{", "}", inOrder(slices.Collect(v.Iterate())), indent, closers)
	case value.Tuple:
		if len(v) == 1 {
			p.items("(", ",)", v, indent, closers)
		} else {
			p.items("(", ")", v, indent, closers)
		}
	case value.String:
		p.text(string(v), indent, closers)
	default:
		p.WriteString(flat)
	}
}

func (p *printer) items(opening, closing string, items []value.Value, indent, closers int) {
	p.lines(opening, closing, len(items), indent, closers, func(i, indent, closers int) { p.value(items[i], indent, closers) })
}

func (p *printer) lines(opening, closing string, count, indent, closers int, line func(i, indent, closers int)) {
	p.WriteString(opening)
	for i := range count {
		if i == count-1 {
			line(i, indent+1, closers+len(closing))
		} else {
			line(i, indent+1, 1)
			p.WriteString(",\n" + strings.Repeat(" ", indent+1))
		}
	}
	p.WriteString(closing)
}

// text writes a long string as adjacent literals, broken after lines and words.
func (p *printer) text(text string, indent, closers int) {
	outermost := p.Len() == 0
	if outermost {
		indent, closers = indent+1, closers+1
	}
	var literals []string
	for rest := text; rest != ""; {
		end := 0
		for end < len(rest) && !endsLine(rest[:end]) {
			next, room := end+wordLength(rest[end:]), width-indent
			if next == len(rest) {
				room -= closers
			}
			if end > 0 && columns(value.Repr(value.String(rest[:next]))) > room {
				break
			}
			end = next
		}
		literals, rest = append(literals, value.Repr(value.String(rest[:end]))), rest[end:]
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", indent))
	switch {
	case len(literals) <= 1:
		joined = value.Repr(value.String(text))
	case outermost:
		joined = "(" + joined + ")"
	}
	p.WriteString(joined)
}

// wordLength measures a word and the space after it, up to the end of its line.
func wordLength(text string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) && !isBreak(r) })
	if r, size := utf8.DecodeRuneInString(rest); strings.HasPrefix(rest, "\r\n") {
		rest = rest[2:]
	} else if isBreak(r) {
		rest = rest[size:]
	}
	return len(text) - len(rest)
}

func isBreak(r rune) bool { return strings.ContainsRune("\n\v\f\r\u0085\u2028\u2029", r) }

func endsLine(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isBreak(r)
}
