package eval

import (
	"math"
	"strconv"
	"strings"

	"pinch/nix/syntax"
)

// FormatFloat writes a float as C does for the verb 'f' or 'g'.
func FormatFloat(f Float, verb byte) string {
	text := strconv.FormatFloat(float64(f), verb, 6, 64)
	if math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) {
		return strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	return text
}

// Quote writes a text as a Nix string.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "${", `\${`).Replace(text) + `"`
}

// QuoteName writes an attribute name, in quotes if it needs them.
func QuoteName(name string) string {
	if syntax.IsName(name) {
		return name
	}
	return Quote(name)
}

// Show writes as much of a value as is evaluated, in Nix's syntax.
func (ev *Evaluator) Show(v Value) string { return ev.print(v, math.MaxInt) }

// Preview is the start of what Show gives, for a message.
func (ev *Evaluator) Preview(v Value) string { return ev.print(v, 80) }

func (ev *Evaluator) print(v Value, limit int) string {
	p := printer{ev: ev, limit: limit, within: map[Value]bool{}}
	p.value(v)
	if text := p.String(); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return p.String()
}

type printer struct {
	strings.Builder
	ev    *Evaluator
	limit int
	depth int
	// within holds the lists that are being written, and every set that has been.
	within map[Value]bool
}

func (p *printer) value(v Value) {
	switch {
	case p.Len() > min(p.limit, longestString):
	case p.within[v]:
		p.WriteString("«repeated»")
	case p.depth > DefaultMaxCallDepth:
		p.WriteString("«too deep»")
	default:
		p.depth++
		p.dispatch(v)
		p.depth--
	}
}

func (p *printer) dispatch(v Value) {
	identity := v
	if t, ok := v.(*Thunk); ok && t.code == nil {
		v = t.value
	}
	switch v := v.(type) {
	case NullType:
		p.WriteString("null")
	case Bool:
		p.WriteString(strconv.FormatBool(bool(v)))
	case Int:
		p.WriteString(strconv.FormatInt(int64(v), 10))
	case Float:
		p.WriteString(FormatFloat(v, 'g'))
	case Path:
		p.WriteString(string(v))
	case *String:
		p.WriteString(Quote(v.Text))
	case *List:
		p.within[identity] = true
		p.WriteString("[ ")
		for _, item := range v.Items {
			p.value(item)
			p.WriteString(" ")
		}
		p.WriteString("]")
		delete(p.within, identity)
	case *Attrs:
		p.set(v)
	case *Closure:
		p.WriteString("<LAMBDA>")
	case *Builtin:
		p.WriteString("<PRIMOP>")
	case *partial:
		p.WriteString("<PRIMOP-APP>")
	default:
		p.WriteString("«thunk»")
	}
}

func (p *printer) set(set *Attrs) {
	if p.within[set] {
		p.WriteString("«repeated»")
		return
	}
	p.within[set] = len(set.Items) > 0
	p.WriteString("{ ")
	for _, attr := range p.ev.Sorted(set) {
		p.WriteString(QuoteName(p.ev.Name(attr.Name).Text) + " = ")
		p.value(attr.Value)
		p.WriteString("; ")
	}
	p.WriteString("}")
}
