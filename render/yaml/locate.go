package yaml

import (
	"strconv"
	"sync"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
	"pinch/render/yaml/syntax"
)

// NewLocator returns the diag.Locator of a YAML or JSON text. It parses the
// text again when first asked, so that loading need not keep positions.
func NewLocator(source *diag.Source) diag.Locator { return &locator{source: source} }

type locator struct {
	source   *diag.Source
	parsed   sync.Once
	document *syntax.Document
}

func (l *locator) Locate(path ...string) diag.Pos {
	l.parsed.Do(func() { l.document, _ = syntax.Parse(l.source, limit.Deepest) })
	pos := l.source.At(0)
	if l.document == nil {
		return pos // The text is in a format that YAML does not cover.
	}
	node := l.document.Root
	for _, step := range path {
		if node == nil {
			break
		}
		var label *syntax.Node
		if label, node = child(node, step); label != nil {
			pos = l.document.Pos(label)
		}
	}
	return pos
}

// child returns the node to point at for a step, and the node to go on from.
func child(node *syntax.Node, step string) (label, next *syntax.Node) {
	if node.Kind == syntax.Alias {
		node = node.Target
	}
	if node.Kind == syntax.Mapping {
		return findKey(node, step)
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	return nil, nil
}

func findKey(mapping *syntax.Node, name string) (key, v *syntax.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; key.Value == name || !key.Quoted && value.Str(Resolve(key.Value)) == name {
			return key, mapping.Content[i+1]
		}
	}
	return nil, nil
}
