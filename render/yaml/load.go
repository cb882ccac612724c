// Package yaml reads and writes YAML by Salt's rules. Package syntax parses
// it; scalars, duplicate keys, merges and the alias budget are decided here.
package yaml

import (
	"encoding/base64"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
	"pinch/render/yaml/syntax"
)

// Load parses one document. Warnings go to log, which may be nil.
func Load(source *diag.Source, log *diag.Log) (value.Value, error) {
	return LoadWithin(limit.Default(), source, log)
}

// LoadWithin is Load with the configuration's limits.
func LoadWithin(limits *limit.Set, source *diag.Source, log *diag.Log) (value.Value, error) {
	return (&loader{log: log, limits: limits}).read(source)
}

// LoadStandard reads YAML that is another program's, in which 0644 is octal.
func LoadStandard(limits *limit.Set, source *diag.Source) (value.Value, error) {
	return (&loader{limits: limits, resolve: resolveStandard}).read(source)
}

// LoadToRewrite is LoadStandard, but a date stays one that Dump does not quote.
func LoadToRewrite(limits *limit.Set, source *diag.Source) (value.Value, error) {
	return (&loader{limits: limits, resolve: func(text string) value.Value {
		if isTimestamp(text) {
			return timestamp(text)
		}
		return resolveStandard(text)
	}}).read(source)
}

func (l *loader) read(source *diag.Source) (v value.Value, err error) {
	if l.document, err = syntax.Parse(source, l.limits.YAMLDepth); err != nil {
		return nil, err
	}
	defer l.document.Release()
	return l.load(l.document.Root)
}

type loader struct {
	document       *syntax.Document
	log            *diag.Log
	limits         *limit.Set
	anchored       map[*syntax.Node]anchored
	nodes, aliased int
	// resolve, if set, takes the place of Resolve.
	resolve func(string) value.Value
	// words holds recent unquoted text. Keys repeat, and each new value is an allocation.
	words [64]value.Value
}

type anchored struct {
	value value.Value
	nodes int
}

func (l *loader) fail(node *syntax.Node, format string, args ...any) *diag.Error {
	return diag.Errorf(l.document.Pos(node), format, args...)
}

func (l *loader) load(node *syntax.Node) (value.Value, error) {
	if node.Kind == syntax.Alias {
		return l.alias(node)
	}
	before := l.nodes
	l.nodes += weight(node)
	v, err := l.construct(node)
	if err == nil && node.Properties != nil && node.Anchor != "" {
		if l.anchored == nil {
			l.anchored = map[*syntax.Node]anchored{}
		}
		l.anchored[node] = anchored{v, l.nodes - before}
	}
	return v, err
}

// weight is how many values a node counts as. An alias is cheap to load, but
// whoever prints or compares the data pays for each use, and more for long text.
func weight(node *syntax.Node) int { return 1 + len(node.Value)/32 }

func (l *loader) alias(node *syntax.Node) (value.Value, error) {
	target := l.anchored[node.Target]
	l.nodes += target.nodes
	if l.aliased += target.nodes; l.aliased > l.limits.YAMLAliases {
		return nil, l.fail(node, "aliases expand to more than %d values (yaml_max_aliases)", l.limits.YAMLAliases)
	}
	return target.value, nil
}

func (l *loader) construct(node *syntax.Node) (value.Value, error) {
	tag := node.Tag()
	if tag == "!" && (node.Kind != syntax.Scalar || node.Value != "") {
		tag = ""
	}
	switch {
	case node.Kind == syntax.Scalar:
		return l.scalar(node, tag)
	case node.Kind == syntax.Mapping && (tag == "" || tag == "!!map" || tag == "!!omap"):
		return l.mapping(node)
	case node.Kind == syntax.Mapping && tag == "!!set":
		members, err := l.mapping(node)
		return value.NewSet(members.Keys()...), err
	case node.Kind == syntax.Sequence && (tag == "" || tag == "!!seq"):
		return l.sequence(node)
	}
	return nil, l.unknownTag(node)
}

// unknownTag leaves the tag to the excerpt, since it may be the start of a password.
func (l *loader) unknownTag(node *syntax.Node) error {
	return l.fail(node, "this YAML tag is not known here").WithHint("put quotes round a value that starts with !")
}

func (l *loader) scalar(node *syntax.Node, tag string) (value.Value, error) {
	switch tag {
	case "":
		if node.Quoted {
			return value.String(node.Value), nil
		}
		return l.unquoted(node), nil
	case "!", "!!str", "!!python/unicode", "!!timestamp":
		return value.String(node.Value), nil
	case "!!null":
		return value.None, nil
	case "!!binary":
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(node.Value), ""), "="))
		if err != nil {
			return nil, l.fail(node, "!!binary needs base64: %w", err)
		}
		return value.Bytes(data), nil
	case "!!float":
		if f, err := strconv.ParseFloat(strings.TrimSpace(node.Value), 64); err == nil {
			return value.Float(f), nil
		}
	case "!!int", "!!bool":
	default:
		return nil, l.unknownTag(node)
	}
	v := Resolve(strings.ToLower(strings.TrimSpace(node.Value)))
	if "!!"+v.TypeName() != tag {
		return nil, l.fail(node, "this is no %s", tag)
	}
	return v, nil
}

func (l *loader) unquoted(node *syntax.Node) value.Value {
	text := node.Value
	if text == "" {
		return value.None
	}
	if l.resolve != nil {
		return l.resolve(text)
	}
	l.warnOfPastedText(node)
	recent := &l.words[(len(text)+7*int(text[0])+3*int(text[len(text)-1]))%len(l.words)]
	if word, _ := (*recent).(value.String); string(word) != text {
		*recent = Resolve(text)
	}
	return *recent
}

func (l *loader) sequence(node *syntax.Node) (*value.List, error) {
	items := make([]value.Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if items[i], err = l.load(child); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func (l *loader) mapping(node *syntax.Node) (*value.Dict, error) {
	dict := value.NewDictSized(len(node.Content) / 2)
	var merged []*value.Dict
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		key, err := l.load(keyNode)
		if err != nil {
			return nil, err
		}
		v, err := l.load(valueNode)
		if err != nil {
			return nil, err
		}
		switch {
		case keyNode.Value == "<<" && !keyNode.Quoted:
			sources, err := l.mergeSources(valueNode, v)
			if err != nil {
				return nil, err
			}
			merged = append(merged, sources...)
		case value.Hashable(key) != nil:
			return nil, l.fail(keyNode, "a %s cannot be a key", key.TypeName()).
				WithHint("put quotes round a value that starts with { or [")
		default:
			if before := dict.Len(); dict.Put(key, v).Len() == before {
				return nil, l.duplicate(node, keyNode, key)
			}
			l.checkVersions(keyNode.Value, valueNode, v)
		}
	}
	return underlay(dict, merged), nil
}

func (l *loader) duplicate(mapping, keyNode *syntax.Node, key value.Value) error {
	err := l.fail(keyNode, "conflicting ID '%s': a key may appear only once", value.Str(key))
	if first, _ := findKey(mapping, value.Str(key)); first != nil {
		return err.WithNote("first at", l.document.Pos(first))
	}
	return err
}

// mergeSources returns the dicts of a "<<" key, the weakest first.
func (l *loader) mergeSources(node *syntax.Node, v value.Value) ([]*value.Dict, error) {
	items, isList := value.AsSlice(v)
	if !isList {
		items = []value.Value{v}
	}
	sources := make([]*value.Dict, len(items))
	for i, item := range items {
		dict, ok := item.(*value.Dict)
		if !ok {
			return nil, l.fail(node, "<< merges a mapping or a list of mappings, not %s", item.TypeName())
		}
		sources[len(items)-1-i] = dict
	}
	return sources, nil
}

// underlay puts the merged keys that own does not override before its keys.
func underlay(own *value.Dict, merged []*value.Dict) *value.Dict {
	if len(merged) == 0 {
		return own
	}
	all := value.NewDict()
	for _, source := range merged {
		for key, v := range source.All() {
			if !own.Contains(key) {
				all.Put(key, v)
			}
		}
	}
	return all.Update(own)
}
