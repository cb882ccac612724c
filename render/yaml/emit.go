package yaml

import (
	"fmt"
	"math"
	"strings"
)

// emitter lays out nodes. Columns count characters.
type emitter struct {
	DumpOptions

	out            strings.Builder
	column, indent int
	flowDepth      int
	// afterSpace says that no space is needed before the next thing, and
	// onlyIndent that the line holds only indentation and the marks that count as it.
	afterSpace, onlyIndent bool
	// openEnded says that the last scalar keeps its blank lines, so its end needs a mark.
	openEnded bool
}

// role is the place of a node in its parent.
type role byte

const (
	asItem role = iota
	asValue
	asShortKey
)

func newEmitter(options DumpOptions) *emitter {
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = math.MaxInt
	} else if options.Width <= 2*options.Indent {
		options.Width = 80
	}
	return &emitter{DumpOptions: options, indent: -1, afterSpace: true, onlyIndent: true}
}

func (e *emitter) document(root *node) string {
	if e.ExplicitStart {
		e.word("---")
	}
	e.node(root, asItem)
	e.startLine()
	if e.ExplicitEnd || e.openEnded {
		e.out.WriteString("...\n")
	}
	return e.out.String()
}

// attach writes ASCII straight after what is there.
func (e *emitter) attach(text string) {
	e.out.WriteString(text)
	e.column += len(text)
	e.afterSpace, e.onlyIndent, e.openEnded = false, false, false
}

// word writes ASCII with a space before it, if one is needed.
func (e *emitter) word(text string) {
	if !e.afterSpace {
		e.attach(" ")
	}
	e.attach(text)
}

// blockMark writes "-", "?" or ":", after which a nested block may start on the same line.
func (e *emitter) blockMark(mark string) {
	e.startLine()
	e.word(mark)
	e.onlyIndent = true
}

func (e *emitter) newline() {
	e.out.WriteByte('\n')
	e.column = 0
}

// startLine moves to the current indentation, on a new line unless this one is still empty.
func (e *emitter) startLine() {
	indent := max(e.indent, 0)
	if !e.onlyIndent || e.column > indent || e.column == indent && !e.afterSpace {
		e.newline()
	}
	for ; e.column < indent; e.column++ {
		e.out.WriteByte(' ')
	}
	e.afterSpace, e.onlyIndent = true, true
}

func (e *emitter) node(n *node, as role) {
	if n.anchor != 0 {
		if n.written {
			e.word(fmt.Sprintf("*id%03d", n.anchor))
			return
		}
		n.written = true
		e.word(fmt.Sprintf("&id%03d", n.anchor))
	}
	if n.tag == "set" {
		e.word("!!set")
	}
	outer := e.indent
	e.indent = max(outer, 0) + e.Indent
	switch {
	case n.kind == scalarNode:
		e.scalar(n, as == asShortKey)
	case n.flow || e.flowDepth > 0 || len(n.children) == 0:
		e.flowCollection(n)
	default:
		// A list lines up with the key that it belongs to.
		if outer < 0 || n.kind == sequenceNode && as == asValue && !e.onlyIndent {
			e.indent = max(outer, 0)
		}
		e.blockCollection(n)
	}
	e.indent = outer
}

func (e *emitter) flowCollection(n *node) {
	opening, closing, stride := "[", "]", 1
	if n.kind == mappingNode {
		opening, closing, stride = "{", "}", 2
	}
	e.word(opening)
	e.afterSpace = true
	e.flowDepth++
	for i := 0; i < len(n.children); i += stride {
		if i > 0 {
			e.attach(",")
		}
		e.breakIfLong()
		if n.kind == sequenceNode {
			e.node(n.children[i], asItem)
			continue
		}
		if key := n.children[i]; isShortKey(key) {
			e.node(key, asShortKey)
			e.attach(":")
		} else {
			e.word("?")
			e.node(key, asValue)
			e.breakIfLong()
			e.word(":")
		}
		e.node(n.children[i+1], asValue)
	}
	e.flowDepth--
	e.attach(closing)
}

func (e *emitter) breakIfLong() {
	if e.column > e.Width {
		e.startLine()
	}
}

func (e *emitter) blockCollection(n *node) {
	for i, child := range n.children {
		switch {
		case n.kind == sequenceNode:
			e.blockMark("-")
			e.node(child, asItem)
		case i%2 == 1:
			e.node(child, asValue)
		case isShortKey(child):
			e.startLine()
			e.node(child, asShortKey)
			e.attach(":")
		default:
			e.blockMark("?")
			e.node(child, asValue)
			e.blockMark(":")
		}
	}
}

// isShortKey reports whether a key can be written without a "?" before it.
func isShortKey(key *node) bool {
	const longest = 128
	return len(key.children) == 0 && len(key.text) <= longest && !strings.ContainsFunc(key.text, isBreak)
}
