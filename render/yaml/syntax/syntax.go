// Package syntax parses YAML into a tree with positions. It accepts what
// libyaml does, which is what Salt uses. That is more than YAML 1.2 allows:
// the lines of a bracketed or quoted value may have any indentation, and every
// "{{ data | yaml }}" that folds onto a second line depends on it.
package syntax

import (
	"strings"

	"pinch/internal/diag"
)

// Kind is the type of a node.
type Kind byte

// The Kinds.
const (
	Scalar Kind = iota
	Mapping
	Sequence
	Alias
)

// Node is one part of a document.
type Node struct {
	// Value is a scalar's text, or an alias's name.
	Value string
	// Content is a sequence's items, or a mapping's keys and values in turn.
	Content []*Node
	// Properties is nil if there is no tag and no anchor, and this is no alias.
	*Properties
	Offset int32
	Kind   Kind
	// Quoted scalars, which include block ones, are text whatever they spell.
	Quoted bool
}

// Properties are what may stand before a node.
type Properties struct {
	Anchor string
	// Target is the node that an alias names.
	Target *Node

	tag string
}

// Tag returns the node's tag, such as "!!str", or "".
func (n *Node) Tag() string {
	if n.Properties == nil {
		return ""
	}
	return n.tag
}

// Document is a parsed text.
type Document struct {
	// Root is an empty scalar for a text with no content.
	Root *Node
	// ASCII says that the text has no other character.
	ASCII  bool
	source *diag.Source
	memory *memory
}

// Release lets a later document have this one's nodes, which must not be used again.
func (d *Document) Release() { d.memory.release() }

// Pos returns where a node starts.
func (d *Document) Pos(n *Node) diag.Pos { return d.source.At(int(n.Offset)) }

// Parse reads a text that holds at most one document.
func Parse(source *diag.Source, maxDepth int) (document *Document, err error) {
	ascii, err := checkCharacters(source)
	if err != nil {
		return nil, err
	}
	source = withPlainLineEnds(source)
	p := parser{source: source, text: source.Text, maxDepth: maxDepth, memory: spareMemory.Get().(*memory)}
	defer func() {
		// The parser unwinds by panic, which spares each of its calls a check.
		if fault := recover(); fault != nil {
			placed, ok := fault.(*diag.Error)
			if !ok {
				panic(fault)
			}
			err = placed
		}
	}()
	return &Document{p.document(), ascii, source, p.memory}, nil
}

type parser struct {
	source *diag.Source
	text   string
	pos    int
	// lineStart is where the current line starts, and indentEnd its first token.
	lineStart, indentEnd int
	depth, maxDepth      int
	anchors              map[string]*Node

	*memory
}

func (p *parser) document() *Node {
	p.startLine()
	p.skipSpace(false)
	for p.atMarker("%YAML") || p.atMarker("%TAG") {
		p.skipToLineEnd()
		p.skipSpace(false)
	}
	if p.atMarker("---") {
		p.pos += len("---")
	}
	root := p.blockNode(-1, false)
	for p.skipSpace(false); p.atMarker("..."); p.skipSpace(false) {
		p.pos += len("...")
	}
	switch {
	case p.atMarker("---"):
		panic(p.errorf(p.pos, "a second document starts here, and a file may hold only one"))
	case !p.atEnd():
		panic(p.misplaced())
	}
	return root
}

// at returns the byte some way ahead, or 0 past the end.
func (p *parser) at(ahead int) byte {
	if i := p.pos + ahead; i < len(p.text) {
		return p.text[i]
	}
	return 0
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == 0 }

func (p *parser) atEnd() bool        { return p.pos >= len(p.text) }
func (p *parser) column() int        { return p.pos - p.lineStart }
func (p *parser) firstOnLine() bool  { return p.pos == p.indentEnd }
func (p *parser) atSign(c byte) bool { return p.at(0) == c && isSpace(p.at(1)) }

func (p *parser) atMarker(marker string) bool {
	return p.pos == p.lineStart && strings.HasPrefix(p.text[p.pos:], marker) && isSpace(p.at(len(marker)))
}

func (p *parser) atDocumentEnd() bool {
	return p.atEnd() || p.pos == p.lineStart && (p.atMarker("---") || p.atMarker("..."))
}

func (p *parser) skipBlanks() {
	text, pos := p.text, p.pos
	for pos < len(text) && isBlank(text[pos]) {
		pos++
	}
	p.pos = pos
}

func (p *parser) skipToLineEnd() {
	if end := strings.IndexByte(p.text[p.pos:], '\n'); end >= 0 {
		p.pos += end
	} else {
		p.pos = len(p.text)
	}
}

// startLine passes the indentation of the line that starts here.
func (p *parser) startLine() {
	p.lineStart = p.pos
	p.skipBlanks()
	p.indentEnd = p.pos
}

func (p *parser) nextLine() {
	p.pos++
	p.startLine()
}

// skipSpace passes blanks, comments and line ends.
func (p *parser) skipSpace(inFlow bool) {
	for p.skipBlanks(); p.at(0) == '#' || p.at(0) == '\n'; {
		if p.at(0) == '#' {
			p.skipToLineEnd()
		}
		if !p.atEnd() {
			p.nextLine()
		}
	}
	if !inFlow && p.firstOnLine() && !p.atEnd() {
		if tab := strings.IndexByte(p.text[p.lineStart:p.pos], '\t'); tab >= 0 {
			panic(p.errorf(p.lineStart+tab, "this line is indented with a tab").WithHint("YAML is indented with spaces only"))
		}
	}
}

func (p *parser) newNode(kind Kind, offset int) *Node {
	n := &p.nodes.Take(1)[0]
	n.Kind, n.Offset = kind, int32(offset)
	return n
}

// begin starts a collection, and end gives it what was appended to open meanwhile.
func (p *parser) begin(kind Kind, offset int) (n *Node, mark int) {
	if p.depth++; p.depth > p.maxDepth {
		panic(p.errorf(offset, "the data is nested more than %d levels deep (yaml_max_depth)", p.maxDepth))
	}
	return p.newNode(kind, offset), len(p.open)
}

func (p *parser) end(n *Node, mark int) *Node {
	n.Content = p.pointers.Take(len(p.open) - mark)
	copy(n.Content, p.open[mark:])
	p.open = p.open[:mark]
	p.depth--
	return n
}

// add takes nodes that are already parsed, since parsing one may move open.
func (p *parser) add(nodes ...*Node) { p.open = append(p.open, nodes...) }
