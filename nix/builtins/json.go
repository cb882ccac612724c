package builtins

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"pinch/nix/eval"
)

// ToJSON is builtins.toJSON.
func ToJSON(ev *eval.Evaluator, v eval.Value) *eval.String {
	w := jsonWriter{ev: ev}
	w.value(v, 0)
	return &eval.String{Text: string(w.out), Context: eval.NewContext(w.needs...)}
}

// AsData forces a value for a format such as JSON, in which a path or a set
// with __toString is a string, and a set with an outPath is that.
func AsData(ev *eval.Evaluator, v eval.Value) eval.Value {
	v = ev.Force(v)
	switch v := v.(type) {
	case eval.Path:
		return ev.Coerce(v, eval.CopyPaths)
	case *eval.Attrs:
		if v.Get(eval.SymToString) != nil {
			return ev.Coerce(v, eval.KeepPaths)
		}
		if path := v.Get(eval.SymOutPath); path != nil {
			ev.Enter(0)
			data := AsData(ev, path)
			ev.Leave()
			return data
		}
	}
	return v
}

type jsonWriter struct {
	ev    *eval.Evaluator
	out   []byte
	needs []eval.Need
}

func (w *jsonWriter) value(v value, at eval.Pos) {
	w.ev.Enter(at)
	w.ev.CheckStringLength(len(w.out))
	switch v := AsData(w.ev, v).(type) {
	case eval.NullType:
		w.out = append(w.out, "null"...)
	case eval.Bool:
		w.out = strconv.AppendBool(w.out, bool(v))
	case eval.Int:
		w.out = strconv.AppendInt(w.out, int64(v), 10)
	case eval.Float:
		w.out = append(w.out, jsonFloat(float64(v))...)
	case *eval.String:
		w.text(v.Text)
		w.needs = append(w.needs, v.Context.Needs()...)
	case *eval.List:
		w.out = append(w.out, '[')
		for i, item := range v.Items {
			w.separate(i)
			w.value(item, 0)
		}
		w.out = append(w.out, ']')
	case *eval.Attrs:
		w.out = append(w.out, '{')
		for i, attr := range w.ev.Sorted(v) {
			w.separate(i)
			w.text(w.ev.Name(attr.Name).Text)
			w.out = append(w.out, ':')
			w.value(attr.Value, attr.Pos)
		}
		w.out = append(w.out, '}')
	default:
		panic(w.ev.Errorf("cannot convert a function to JSON"))
	}
	w.ev.Leave()
}

func (w *jsonWriter) separate(index int) {
	if index > 0 {
		w.out = append(w.out, ',')
	}
}

func (w *jsonWriter) text(text string) {
	if !utf8.ValidString(text) {
		panic(w.ev.Errorf("cannot convert %.80q to JSON: it is not UTF-8", text))
	}
	w.out = append(w.out, '"')
	for _, c := range []byte(text) {
		if c >= ' ' && c != '"' && c != '\\' {
			w.out = append(w.out, c)
		} else if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			w.out = append(w.out, '\\', `"\bfnrt`[short])
		} else {
			w.out = fmt.Appendf(w.out, `\u%04x`, c)
		}
	}
	w.out = append(w.out, '"')
}

func jsonFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0) || math.IsNaN(f):
		return "null"
	case size >= 1e15 || size < 1e-4 && f != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
