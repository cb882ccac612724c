package yaml

import (
	"strconv"
	"sync"

	syntax "go.yaml.in/yaml/v4"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// NewLocator returns the diag.Locator of a YAML or JSON text. It parses the
// text again when first asked, so that loading need not keep positions.
func NewLocator(source *diag.Source) diag.Locator { return &locator{source: source} }

type locator struct {
	source *diag.Source
	parsed sync.Once
	root   *syntax.Node
}

func (l *locator) Locate(path ...string) diag.Pos {
	l.parsed.Do(func() { l.root, _ = parse(l.source) }) // Without a tree, the start of the file is the best place.
	node, pos := l.root, l.source.At(0)
	for _, step := range path {
		if node == nil {
			break
		}
		var label *syntax.Node
		if label, node = child(node, step); label != nil {
			pos = position(l.source, label)
		}
	}
	return pos
}

// child returns the node to point at for a step, and the node to go on from.
func child(node *syntax.Node, step string) (label, next *syntax.Node) {
	if node.Kind == syntax.AliasNode {
		node = node.Alias
	}
	if node.Kind == syntax.MappingNode {
		return findKey(node, step)
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	return nil, nil
}

func findKey(mapping *syntax.Node, name string) (key, v *syntax.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; key.Value == name || key.Style == 0 && value.Str(Resolve(key.Value)) == name {
			return key, mapping.Content[i+1]
		}
	}
	return nil, nil
}
