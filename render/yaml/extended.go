package yaml

import (
	"slices"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
	"pinch/render/yaml/syntax"
)

// LoadExtended parses Salt's yamlex. A key may repeat: values that are both
// tagged !aggregate are merged, any other replaces the one before, and so does
// that of a key tagged !reset.
func LoadExtended(limits *limit.Set, source *diag.Source) (value.Value, error) {
	document, err := syntax.Parse(source, limits.YAMLDepth)
	if err != nil {
		return nil, err
	}
	l := &extendedLoader{loader: loader{document: document, limits: limits}}
	return l.extended(document.Root, 0)
}

type extendedLoader struct{ loader }

func (l *extendedLoader) extended(node *syntax.Node, depth int) (v value.Value, err error) {
	if l.nodes += weight(node); depth > l.limits.YAMLDepth || l.nodes > l.limits.YAMLAliases {
		return nil, l.fail(node, "aliases nest too deeply (yaml_max_depth), or expand to too many values (yaml_max_aliases)")
	}
	if node.Kind == syntax.Alias {
		return l.extended(node.Target, depth+1)
	}
	plain := *node
	if node.Tag() == "!aggregate" || node.Tag() == "!reset" {
		plain.Properties = nil
	}
	switch node.Kind {
	case syntax.Mapping:
		v, err = l.extendedMapping(node, depth)
	case syntax.Sequence:
		items := make([]value.Value, len(node.Content))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = l.extended(node.Content[i], depth+1)
		}
		v = value.NewList(items...)
	default:
		v, err = l.load(&plain)
	}
	if node.Tag() == "!aggregate" && err == nil {
		v = mark(v)
	}
	return v, err
}

// mark makes a value an aggregate, and a scalar a list for that.
func mark(v value.Value) value.Value {
	if dict, isDict := v.(*value.Dict); isDict {
		dict.Aggregated = true
		return dict
	}
	return &value.List{Items: value.Items(v), Aggregated: true}
}

func (l *extendedLoader) extendedMapping(node *syntax.Node, depth int) (*value.Dict, error) {
	dict := value.NewDict()
	var merged []*value.Dict
	for pair := range slices.Chunk(node.Content, 2) {
		keyNode := *pair[0]
		if keyNode.Tag() == "!aggregate" {
			keyNode.Properties = nil // It is the value that aggregates.
		}
		key, err := l.extended(&keyNode, depth+1)
		if err != nil {
			return nil, err
		}
		v, err := l.extended(pair[1], depth+1)
		if err == nil {
			err = diag.At(l.document.Pos(pair[0]), value.Hashable(key))
		}
		if err != nil {
			return nil, err
		}
		if pair[0].Tag() == "!aggregate" {
			v = mark(v)
		}
		if keyNode.Value == "<<" && !keyNode.Quoted {
			if merged, err = l.mergeSources(pair[1], v); err != nil {
				return nil, err
			}
		} else if pair[0].Tag() == "!reset" {
			dict.Put(key, v)
		} else {
			dict.Put(key, Aggregate(dict.Lookup(key), v))
		}
	}
	return underlay(dict, merged), nil
}

// Aggregate returns newer, merged into older wherever both are tagged
// !aggregate. It may change older.
func Aggregate(older, newer value.Value) value.Value {
	switch newer := newer.(type) {
	case *value.Dict:
		if older, ok := older.(*value.Dict); ok && older != newer {
			result := older
			if !older.Aggregated || !newer.Aggregated {
				result = newer.Clone()
			}
			for key, v := range newer.All() {
				result.Put(key, Aggregate(older.Lookup(key), v))
			}
			return result
		}
	case *value.List:
		if older, ok := older.(*value.List); ok && older.Aggregated && newer.Aggregated {
			had := older.Items
			older.Append(slices.DeleteFunc(slices.Clone(newer.Items), func(item value.Value) bool { return value.IndexOf(had, item) >= 0 })...)
			return older
		}
	}
	return newer
}
