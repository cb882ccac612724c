package nixsls

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/nix/builtins"
	"pinch/nix/eval"
)

// place is where a part of the data was written, and its parts.
type place struct {
	name     string
	pos      diag.Pos
	children []place
}

// Locate implements diag.Locator.
func (p *place) Locate(path ...string) diag.Pos {
	pos := p.pos
	for _, name := range path {
		i := slices.IndexFunc(p.children, func(child place) bool { return child.name == name })
		if i < 0 {
			break
		}
		if p = &p.children[i]; p.pos.Source != nil {
			pos = p.pos
		}
	}
	return pos
}

// SortsKeys tells the state compiler that the author did not choose the order of keys.
func (*place) SortsKeys() {}

// exporter turns a Nix value into Salt's data.
type exporter struct {
	ev *eval.Evaluator
	// subject is what messages call the whole value.
	subject string
	// path leads to the part that is being converted. After a failure it leads to the fault.
	path []step
	// within has the containers along the path, and how many steps lead to each.
	within map[eval.Value]int
	count  int
}

// step is the name of an attribute, or the index of an item.
type step struct {
	name    string
	isIndex bool
}

// mostValues stops a few lines of shared lists from unfolding into all the memory.
const mostValues = 5_000_000

func newExporter(ev *eval.Evaluator, subject string) *exporter {
	return &exporter{ev: ev, subject: subject, within: map[eval.Value]int{}}
}

func spell(path []step) string {
	const longest = 16
	var b strings.Builder
	for _, s := range path[:min(len(path), longest)] {
		if s.isIndex {
			b.WriteString("[" + s.name + "]")
		} else {
			b.WriteString("." + eval.QuoteName(s.name))
		}
	}
	if len(path) > longest {
		b.WriteString("…")
	}
	return strings.TrimPrefix(b.String(), ".")
}

func (x *exporter) describe(path []step) string {
	if len(path) == 0 {
		return x.subject
	}
	return "'" + spell(path) + "' in " + x.subject
}

func (x *exporter) export(v eval.Value, at eval.Pos) (data value.Value, where place) {
	if x.ev.Enter(at); x.count >= mostValues {
		panic(x.ev.Errorf("%s has more than %d values", x.subject, mostValues))
	}
	x.count++
	switch v := builtins.AsData(x.ev, v).(type) {
	case eval.NullType:
		data = value.None
	case eval.Bool:
		data = value.Bool(v)
	case eval.Int:
		data = value.Int(v)
	case eval.Float:
		data = value.Float(v)
	case *eval.String:
		data = value.String(v.Text)
	case *eval.List:
		data, where = x.list(v)
	case *eval.Attrs:
		data, where = x.set(v)
	default:
		panic(x.ev.Errorf("%s is a function, which Salt's data cannot hold", x.describe(x.path)).WithHint("does a call lack an argument?"))
	}
	x.ev.Leave()
	return data, where
}

func (x *exporter) enter(container eval.Value) {
	if depth, again := x.within[container]; again {
		panic(x.ev.Errorf("%s is a cycle: it leads back to %s", x.describe(x.path), x.describe(x.path[:depth])))
	}
	x.within[container] = len(x.path)
}

func (x *exporter) child(s step, v eval.Value, at eval.Pos) (value.Value, place) {
	x.path = append(x.path, s)
	data, where := x.export(v, at)
	x.path = x.path[:len(x.path)-1]
	if where.name = s.name; at != 0 {
		where.pos = x.ev.Locate(at)
	}
	return data, where
}

func (x *exporter) list(list *eval.List) (value.Value, place) {
	x.enter(list)
	items, where := make([]value.Value, len(list.Items)), place{children: make([]place, len(list.Items))}
	for i, item := range list.Items {
		items[i], where.children[i] = x.child(step{strconv.Itoa(i), true}, item, 0)
	}
	delete(x.within, list)
	return value.NewList(items...), where
}

func (x *exporter) set(set *eval.Attrs) (*value.Dict, place) {
	x.enter(set)
	dict, where := value.NewDictSized(len(set.Items)), place{children: make([]place, len(set.Items))}
	for i, attr := range x.ev.Sorted(set) {
		var data value.Value
		name := x.ev.Name(attr.Name).Text
		data, where.children[i] = x.child(step{name: name}, attr.Value, attr.Pos)
		dict.Set(name, data)
	}
	if len(set.Items) > 0 {
		where.pos = where.children[0].pos
	}
	delete(x.within, set)
	return dict, where
}

// join makes one dictionary of a list of sets.
func (x *exporter) join(list *eval.List) (*value.Dict, place) {
	joined, where := value.NewDict(), place{}
	joined.Ordered = true
	for i, item := range list.Items {
		set, ok := x.ev.Force(item).(*eval.Attrs)
		if !ok {
			panic(x.ev.Errorf("item %d of the list is %s, not a set", i+1, eval.Describe(x.ev.Force(item))).
				WithHint("each item is a set, such as { ID.\"module.function\" = [ ]; }"))
		}
		for _, attr := range set.Items {
			if name := x.ev.Name(attr.Name).Text; joined.Has(name) {
				x.ev.Enter(attr.Pos)
				panic(x.ev.Errorf("'%s' is in two sets of the list; the first is at %s", name, where.Locate(name)))
			}
		}
		part, within := x.set(set)
		joined.Update(part)
		where.children = append(where.children, within.children...)
	}
	return joined, where
}
