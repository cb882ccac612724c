package serializer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/yaml"
)

type yamlOptions struct {
	Flow          yaml.Flow    `arg:"default_flow_style=None"`
	Style         string       `arg:"default_style=None"`
	Indent        int          `arg:"indent=None"`
	Width         float64      `arg:"width=None"`
	AllowUnicode  bool         `arg:"allow_unicode=False"`
	SortKeys      bool         `arg:"sort_keys=True"`
	ExplicitStart bool         `arg:"explicit_start=False"`
	ExplicitEnd   bool         `arg:"explicit_end=False"`
	LineBreak     string       `arg:"line_break=None"`
	_             call.Ignored `arg:"encoding=None"`
	Canonical     bool         `arg:"canonical=False"`
	Version       []int        `arg:"version=None"`
	Tags          *value.Dict  `arg:"tags=None"`
}

func dumpYAML(v value.Value, o *yamlOptions) (string, error) {
	directives, err := o.directives()
	if err != nil {
		return "", err
	}
	text, err := o.document(v, o.ExplicitStart || directives != "")
	if text = directives + text; o.LineBreak == "\r\n" || o.LineBreak == "\r" {
		text = strings.ReplaceAll(text, "\n", o.LineBreak)
	}
	if body, ok := strings.CutSuffix(text, "\n...\n"); ok {
		return body, err
	}
	return strings.TrimSuffix(text, "\n"), err
}

func (o *yamlOptions) directives() (text string, err error) {
	if o.Version != nil {
		if len(o.Version) != 2 || o.Version[0] != 1 {
			return "", call.BadArgument("version", "the version must be [1, 1] or [1, 2]")
		}
		text = fmt.Sprintf("%%YAML 1.%d\n", o.Version[1])
	}
	for handle, prefix := range o.Tags.All() {
		if value.Str(handle) == "!!" {
			return "", call.BadArgument("tags", "pinch does not give the handle '!!' another meaning")
		}
		text += "%TAG " + value.Str(handle) + " " + value.Str(prefix) + "\n"
	}
	return text, nil
}

func (o *yamlOptions) document(v value.Value, explicitStart bool) (string, error) {
	if o.Canonical {
		text, err := o.canonical(v, 0)
		return "---\n" + text + "\n", err
	}
	options := yaml.DumpOptions{
		Flow: o.Flow, Indent: o.Indent, Width: int(min(o.Width, 1<<30)), ASCII: !o.AllowUnicode,
		KeepOrder: !o.SortKeys, SortOrdered: o.SortKeys, ExplicitStart: explicitStart, ExplicitEnd: o.ExplicitEnd,
	}
	if len(o.Style) == 1 && strings.Contains(`'"|>`, o.Style) {
		options.Style = o.Style[0]
	}
	return yaml.Dump(v, options)
}

// canonical tags every node, and quotes every scalar. It folds no text, and writes no alias.
func (o *yamlOptions) canonical(v value.Value, depth int) (_ string, err error) {
	if depth > value.MaxDepth {
		return "", errors.New("the data is nested too deeply, or holds itself")
	}
	step := strings.Repeat(" ", max(o.Indent, 2))
	outer := "\n" + strings.Repeat(step, depth)
	var body strings.Builder
	add := func(mark string, item value.Value, end string) {
		if err == nil {
			var text string
			text, err = o.canonical(item, depth+1)
			body.WriteString(outer + step + mark + text + end)
		}
	}
	enclosed := func(start, end string) (string, error) {
		if body.Len() > 0 {
			body.WriteString(outer)
		}
		return start + body.String() + end, err
	}
	if dict, ok := v.(*value.Dict); ok {
		keys := slices.Clone(dict.Keys())
		if o.SortKeys {
			_ = value.Sort(keys) // As in PyYAML, keys that have no order are no fault.
		}
		for _, key := range keys {
			add("? ", key, "")
			add(": ", dict.Lookup(key), ",")
		}
		return enclosed("!!map {", "}")
	}
	if items, ok := value.AsSlice(v); ok {
		for _, item := range items {
			add("", item, ",")
		}
		return enclosed("!!seq [", "]")
	}
	text, err := yaml.Dump(v, yaml.DumpOptions{Style: '"', Width: -1, ASCII: !o.AllowUnicode})
	if text = strings.TrimSuffix(text, "\n"); !strings.HasPrefix(text, "!") {
		return "!!str " + text, err
	}
	return strings.Replace(text, `! "`, "!!"+map[string]string{"NoneType": "null", "int": "int", "float": "float", "bool": "bool"}[v.TypeName()]+` "`, 1), err
}
