package json

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"pinch/internal/value"
)

// Options are those of Python's json.dumps. The zero value writes one line,
// and leaves text that is not ASCII as it is.
type Options struct {
	// Indent, if set, puts each item on a line of its own.
	Indent *string
	// The separators are ", " (with Indent ",") and ": " unless set.
	ItemSeparator, KeySeparator string
	SortKeys                    bool
	ASCII                       bool
	// Printable escapes DEL and the controls after it too, which a terminal would obey.
	Printable bool
	// Lenient writes the repr() of a value that JSON lacks, instead of failing.
	Lenient bool
}

// Spaces returns an Indent of n spaces.
func Spaces(n int) *string { return new(strings.Repeat(" ", max(0, min(n, 1000)))) }

// Dump returns v as JSON.
func Dump(v value.Value, options Options) (string, error) {
	out, err := Append(nil, v, options)
	return string(out), err
}

// ForHTML escapes what would end a tag or an attribute round some JSON.
func ForHTML(text string) string {
	for _, pair := range [...][2]string{{"<", `\u003c`}, {">", `\u003e`}, {"&", `\u0026`}, {"'", `\u0027`}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// Append adds v as JSON to out.
func Append(out []byte, v value.Value, options Options) ([]byte, error) {
	w := newWriter(out, options)
	err := w.write(v, 0)
	return w.out, err
}

const pieceSize = 60 << 10

// Write sends v as a line of JSON, in pieces that a pipe takes whole.
func Write(to io.Writer, v value.Value, options Options) error {
	w := newWriter(nil, options)
	w.to = to
	if err := w.write(v, 0); err != nil {
		return err
	}
	_, err := to.Write(append(w.out, '\n'))
	return err
}

func newWriter(out []byte, options Options) *writer {
	w := &writer{Options: options, out: out}
	if w.ItemSeparator == "" {
		if w.ItemSeparator = ", "; w.Indent != nil {
			w.ItemSeparator = ","
		}
	}
	w.KeySeparator = cmp.Or(w.KeySeparator, ": ")
	return w
}

type writer struct {
	Options
	out []byte
	// to, if set, takes out whenever that has grown to a piece.
	to io.Writer
	// margin is a line end, and the deepest indentation so far.
	margin string
}

func (w *writer) write(v value.Value, depth int) error {
	if depth > value.MaxDepth {
		return value.ErrTooDeep
	}
	if w.to != nil && len(w.out) >= pieceSize {
		if _, err := w.to.Write(w.out); err != nil {
			return err
		}
		w.out = w.out[:0]
	}
	switch v := v.(type) {
	case value.String:
		w.quote(string(v))
	case value.Int:
		w.out = strconv.AppendInt(w.out, int64(v), 10)
	case *value.Dict:
		return w.dict(v, depth)
	case *value.List:
		return w.list(v.Items, depth)
	case value.Tuple:
		return w.list(v, depth)
	default:
		if text, ok := literal(v); ok {
			w.out = append(w.out, text...)
		} else if w.Lenient {
			w.quote(value.Repr(v))
		} else {
			return fmt.Errorf("a value of type %s cannot be written as JSON", v.TypeName())
		}
	}
	return nil
}

// literal spells None, a bool or a number.
func literal(v value.Value) (string, bool) {
	switch v := v.(type) {
	case nil, value.NoneType:
		return "null", true
	case value.Bool:
		return strconv.FormatBool(bool(v)), true
	case value.Int, value.BigInt:
		return value.Str(v), true
	case value.Float:
		if math.IsNaN(float64(v)) {
			return "NaN", true
		}
		return strings.Replace(v.Repr(), "inf", "Infinity", 1), true
	}
	return "", false
}

func (w *writer) list(items []value.Value, depth int) error {
	w.out = append(w.out, '[')
	for i, item := range items {
		w.startItem(i, depth+1)
		if err := w.write(item, depth+1); err != nil {
			return err
		}
	}
	w.end(']', len(items), depth)
	return nil
}

func (w *writer) dict(d *value.Dict, depth int) (err error) {
	if w.SortKeys {
		if d, err = d.Sorted(); err != nil {
			return err
		}
	}
	w.out = append(w.out, '{')
	written := 0
	for key, v := range d.All() {
		w.startItem(written, depth+1)
		written++
		if text, ok := key.(value.String); ok {
			w.quote(string(text))
		} else if text, ok := literal(key); ok || w.Lenient {
			w.quote(cmp.Or(text, value.Str(key)))
		} else {
			return fmt.Errorf("a key of type %s cannot be written as JSON", key.TypeName())
		}
		w.out = append(w.out, w.KeySeparator...)
		if err := w.write(v, depth+1); err != nil {
			return err
		}
	}
	w.end('}', written, depth)
	return nil
}

func (w *writer) startItem(index, depth int) {
	if index > 0 {
		w.out = append(w.out, w.ItemSeparator...)
	}
	w.newLine(depth)
}

func (w *writer) end(bracket byte, items, depth int) {
	if items > 0 {
		w.newLine(depth)
	}
	w.out = append(w.out, bracket)
}

func (w *writer) newLine(depth int) {
	if w.Indent == nil {
		return
	}
	width := 1 + depth*len(*w.Indent)
	if width > len(w.margin) {
		w.margin = "\n" + strings.Repeat(*w.Indent, depth)
	}
	w.out = append(w.out, w.margin[:width]...)
}

func (w *writer) quote(text string) {
	const escaped, letters = "\"\\\n\r\t\b\f", `"\nrtbf`
	w.out = append(w.out, '"')
	start := 0
	for i := 0; i < len(text); {
		if c := text[i]; c-'#' < 0x7f-'#' && c != '\\' || c == ' ' || c == '!' {
			i++
			continue
		}
		w.out = append(w.out, text[start:i]...)
		r, size := utf8.DecodeRuneInString(text[i:])
		switch short := strings.IndexRune(escaped, r); {
		case short >= 0:
			w.out = append(w.out, '\\', letters[short])
		case r >= ' ' && !w.ASCII && (!w.Printable || !unicode.IsControl(r)):
			w.out = utf8.AppendRune(w.out, r) // A stray byte becomes U+FFFD, so the output stays JSON.
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				w.out = fmt.Appendf(w.out, `\u%04x`, unit)
			}
		}
		i += size
		start = i
	}
	w.out = append(append(w.out, text[start:]...), '"')
}
