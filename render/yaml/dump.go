package yaml

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"pinch/internal/slab"
	"pinch/internal/value"
)

// Flow says which lists and dicts are written in brackets. As an argument it
// is PyYAML's default_flow_style.
type Flow byte

// The Flows.
const (
	// FlowLeaves, which is None, is for those that hold only scalars.
	FlowLeaves Flow = iota
	FlowAlways
	FlowNever
)

// Unpack reads None, True or False.
func (f *Flow) Unpack(v value.Value) error {
	switch {
	case value.IsNone(v):
		*f = FlowLeaves
	case value.Truth(v):
		*f = FlowAlways
	default:
		*f = FlowNever
	}
	return nil
}

// DumpOptions are PyYAML's. The zero value is what Salt's safe_dump does.
type DumpOptions struct {
	Flow Flow
	// Indent is from 2 to 9, and else 2. Width is 80 if unset, and endless if negative.
	Indent, Width int
	// KeepOrder leaves the keys of every dict unsorted, not only of an Ordered one.
	KeepOrder bool
	// SortOrdered sorts those of an Ordered dict too, as Salt's serializer does.
	SortOrdered bool
	// ASCII escapes every other character.
	ASCII bool
	// Style is 0, or one of ' " | > to write every scalar that way.
	Style byte
	// ExplicitStart and ExplicitEnd add the lines "---" and "...".
	ExplicitStart, ExplicitEnd bool
	// NoAliases writes a list or dict again where it appears again.
	NoAliases bool
}

// Dump returns v as a YAML document, byte for byte as PyYAML with libyaml writes it.
func Dump(v value.Value, options DumpOptions) (string, error) {
	r := spareRepresenters.Get().(*representer)
	defer r.release()
	r.DumpOptions = options
	root, err := r.represent(v, 0)
	if err != nil {
		return "", err
	}
	e := newEmitter(options)
	e.out.Grow(r.textSize)
	return e.document(root), nil
}

type nodeKind byte

const (
	scalarNode nodeKind = iota
	sequenceNode
	mappingNode
)

// node is a value as the writer sees it.
type node struct {
	kind          nodeKind
	style         byte
	flow, written bool
	anchor        int32 // 0 if it has none
	// tag is the type of a scalar, such as "int", or "set".
	tag, text string
	// children alternate between keys and values in a mapping.
	children []*node
}

type representer struct {
	DumpOptions

	seen    map[value.Value]*node
	anchors int32
	// textSize is about what the nodes take when they are written.
	textSize int

	nodes    slab.Of[node]
	pointers slab.Of[*node]
	values   slab.Of[value.Value]
}

var spareRepresenters = sync.Pool{New: func() any { return &representer{seen: map[value.Value]*node{}} }}

func (r *representer) release() {
	clear(r.seen)
	r.anchors, r.textSize = 0, 0
	r.nodes.Reset()
	r.pointers.Reset()
	r.values.Reset()
	spareRepresenters.Put(r)
}

func (r *representer) newNode(n node) *node {
	const layout = 5
	r.textSize += len(n.text) + layout
	kept := &r.nodes.Take(1)[0]
	*kept = n
	return kept
}

func (r *representer) represent(v value.Value, depth int) (*node, error) {
	if depth > value.MaxDepth {
		return nil, value.ErrTooDeep
	}
	var n *node
	switch v.(type) {
	case *value.List, *value.Dict, *value.Set:
		n = r.newNode(node{kind: sequenceNode})
		if earlier := r.remember(v, n); earlier != nil {
			return earlier, nil
		}
	case value.Tuple:
		n = r.newNode(node{kind: sequenceNode})
	default:
		return r.scalar(v), nil
	}
	items, ok := value.AsSlice(v)
	if !ok {
		items = r.entries(v, n)
	}
	n.flow = r.Flow != FlowNever
	n.children = r.pointers.Take(len(items))
	for i, item := range items {
		child, err := r.represent(item, depth+1)
		if err != nil {
			return nil, err
		}
		n.children[i] = child
		if r.Flow == FlowLeaves && (child.kind != scalarNode || child.style != 0) {
			n.flow = false
		}
	}
	return n, nil
}

// remember returns the node of a container that has appeared before, or nil.
func (r *representer) remember(container value.Value, n *node) *node {
	if r.NoAliases {
		return nil
	}
	earlier := r.seen[container]
	if earlier == nil {
		r.seen[container] = n
	} else if earlier.anchor == 0 {
		r.anchors++
		earlier.anchor = r.anchors
	}
	return earlier
}

// entries returns the keys and values of a dict or a set, in turn.
func (r *representer) entries(v value.Value, n *node) (items []value.Value) {
	n.kind = mappingNode
	dict, isDict := v.(*value.Dict)
	if !isDict {
		n.tag = "set"
	}
	keys := slices.AppendSeq(r.values.Take(dict.Len())[:0], v.(value.Iterable).Iterate())
	if len(keys) > 1 && !r.KeepOrder && (!isDict || !dict.Ordered || r.SortOrdered) {
		if sorted := append(r.values.Take(len(keys))[:0], keys...); value.Sort(sorted) == nil {
			keys = sorted
		}
	}
	items = r.values.Take(2 * len(keys))[:0]
	for _, key := range keys {
		items = append(items, key, value.OrNone(dict.Lookup(key)))
	}
	return items
}

func (r *representer) scalar(v value.Value) *node {
	n := node{style: r.Style, tag: tagOf(v)}
	var known bool
	if n.text, known = ScalarText(v); !known {
		n.text = "NULL" // That is how Salt writes an object that YAML lacks.
	}
	if n.tag == "binary" {
		n.style = '|'
	}
	return r.newNode(n)
}

func tagOf(v value.Value) string {
	switch v.(type) {
	case timestamp:
		return "timestamp"
	case value.String, value.Printer:
		return "str"
	case value.Bytes:
		return "binary"
	case value.Bool, value.Int, value.BigInt, value.Float:
		return v.TypeName()
	}
	return "null"
}

// ScalarText returns the text of a scalar, before any quoting.
func ScalarText(v value.Value) (string, bool) {
	switch v := v.(type) {
	case nil, value.NoneType:
		return "null", true
	case value.Bool:
		return strings.ToLower(value.Repr(v)), true
	case value.String, value.Printer, value.Int, value.BigInt:
		return value.Str(v), true
	case value.Float:
		text := v.Repr()
		if strings.HasSuffix(text, "inf") || text == "nan" {
			return text[:len(text)-3] + "." + text[len(text)-3:], true
		}
		if !strings.Contains(text, ".") {
			text = strings.Replace(text, "e", ".0e", 1)
		}
		return text, true
	case value.Bytes:
		const bytesPerLine = 57
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(v), bytesPerLine) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		}
		return lines.String(), true
	}
	return "", false
}
