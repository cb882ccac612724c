package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str(v).
func Str(v Value) string {
	switch v := v.(type) {
	case String:
		return string(v)
	case Int:
		return strconv.FormatInt(int64(v), 10)
	case Printer:
		return v.Str()
	}
	return Repr(v)
}

// Repr is Python's repr(v).
func Repr(v Value) string {
	var p reprWriter
	p.write(v)
	return p.String()
}

type reprWriter struct {
	strings.Builder
	open []Value // the lists and dicts being written, to notice one that holds itself
}

func (p *reprWriter) write(v Value) {
	switch v := v.(type) {
	case nil, NoneType:
		p.WriteString("None")
	case Bool:
		if v {
			p.WriteString("True")
		} else {
			p.WriteString("False")
		}
	case Int:
		p.WriteString(Str(v))
	case BigInt:
		p.WriteString(v.n.String())
	case String:
		p.quote(string(v), false)
	case Bytes:
		p.WriteByte('b')
		p.quote(string(v), true)
	case Tuple:
		p.WriteByte('(')
		p.items(v)
		if len(v) == 1 {
			p.WriteByte(',')
		}
		p.WriteByte(')')
	case *List:
		p.nested(v, '[', ']', func() { p.items(v.Items) })
	case *Dict:
		p.nested(v, '{', '}', func() { p.entries(v) })
	case *Set:
		if v.Len() == 0 {
			p.WriteString("set()")
			return
		}
		p.nested(v, '{', '}', func() { p.items(v.members.Keys()) })
	case Reprer:
		p.WriteString(v.Repr())
	default:
		p.WriteString("<" + v.TypeName() + ">")
	}
}

func (p *reprWriter) nested(container Value, opening, closing byte, body func()) {
	p.WriteByte(opening)
	if len(p.open) > MaxDepth || slices.Contains(p.open, container) {
		p.WriteString("...")
	} else {
		p.open = append(p.open, container)
		body()
		p.open = p.open[:len(p.open)-1]
	}
	p.WriteByte(closing)
}

func (p *reprWriter) items(items []Value) {
	for i, item := range items {
		if i > 0 {
			p.WriteString(", ")
		}
		p.write(item)
	}
}

func (p *reprWriter) entries(d *Dict) {
	separator := ""
	for key, v := range d.All() {
		p.WriteString(separator)
		p.write(key)
		p.WriteString(": ")
		p.write(v)
		separator = ", "
	}
}

func (p *reprWriter) quote(text string, binary bool) {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	p.WriteRune(mark)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		raw := r >= utf8.RuneSelf && (binary || size == 1)
		if raw {
			r, size = rune(text[0]), 1
		}
		text = text[size:]
		switch {
		case r == mark || r == '\\':
			p.WriteByte('\\')
			p.WriteRune(r)
		case r == '\n':
			p.WriteString(`\n`)
		case r == '\r':
			p.WriteString(`\r`)
		case r == '\t':
			p.WriteString(`\t`)
		case !raw && unicode.IsPrint(r):
			p.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(p, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(p, `\u%04x`, r)
		default:
			fmt.Fprintf(p, `\U%08x`, r)
		}
	}
	p.WriteRune(mark)
}
