package filters

import (
	"slices"
	"strings"

	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/yaml"
)

// Print is the text of a container in {{ }}. It is Python's, except that a
// dict's text with line breaks or tabs is quoted so that YAML reads it back.
func Print(v value.Value) (string, error) {
	quoted := withYAMLQuotes(v, nil)
	return value.Repr(quoted), definedValues(quoted)
}

// definedValues checks a dict and the dicts in it. In a list, Salt prints "Undefined".
func definedValues(v value.Value) error {
	dict, _ := v.(*value.Dict)
	for _, item := range dict.All() {
		if err := definedValues(item); err != nil {
			return err
		}
	}
	return jinja.Defined(v)
}

// verbatim prints as it is.
type verbatim string

func (verbatim) TypeName() string { return "str" }
func (v verbatim) Repr() string   { return string(v) }

func withYAMLQuotes(v value.Value, open []value.Value) value.Value {
	dict, isDict := v.(*value.Dict)
	if _, isList := v.(*value.List); isDict || isList {
		if len(open) > value.MaxDepth || slices.Contains(open, v) {
			return verbatim("...")
		}
		open = append(open, v)
	}
	if isDict {
		quoted := value.NewDictSized(dict.Len())
		for key, item := range dict.All() {
			if text, ok := item.(value.String); ok && strings.ContainsAny(string(text), "\n\r\t") {
				item = verbatim(yaml.DoubleQuoted(string(text), true))
			}
			quoted.Put(key, withYAMLQuotes(item, open))
		}
		return quoted
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return v
	}
	items = slices.Clone(items)
	for i := range items {
		items[i] = withYAMLQuotes(items[i], open)
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		return value.Tuple(items)
	}
	return value.NewList(items...)
}
