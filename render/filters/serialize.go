package filters

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/json"
	"pinch/render/pprint"
	"pinch/render/yaml"
)

func serializerFilters() []*jinja.Filter {
	return []*jinja.Filter{
		dataFilter("yaml", "The value as YAML.", yamlFilter),
		dataFilter("json", "The value as JSON.", jsonFilter).WithShortcut(appendSimpleJSON),
		dataFilter("tojson", "The value as JSON that is safe in HTML and in single quotes.", toJSONFilter).WithShortcut(appendSimpleJSON),
		dataFilter("python", "The value as Python source.", func(_ *jinja.State, v value.Value, _ *call.NoArgs) (value.Value, error) {
			return jinja.Markup(pprint.Format(v)), nil
		}),
		dataFilter("xml", "A dictionary as an XML document.", xmlFilter),
		dataFilter("dict_to_sls_yaml_params", "A dictionary as the YAML list of a state's arguments.", stateArgumentsFilter),
		jinja.TextFilter("yaml_dquote", "The text in YAML's double quotes.", func(s string) string { return yaml.DoubleQuoted(s, false) }),
		jinja.TextFilter("yaml_squote", "The text in YAML's single quotes.", yaml.SingleQuoted),
		jinja.NewPlainFilter("yaml_encode", "A scalar as YAML that reads back as the same type.", yamlEncodeFilter),
	}
}

// dataFilter declares a filter whose result is undefined if any part of its
// input is, so that "default" can follow it.
func dataFilter[A any](name, doc string, fn func(*jinja.State, value.Value, A) (value.Value, error)) *jinja.Filter {
	return jinja.NewFilter(name, doc, func(s *jinja.State, v value.Value, args A) (value.Value, error) {
		if !jinja.Is[value.String](v) {
			if err := jinja.CheckPrintable(v); err != nil {
				return nil, err
			}
			if undefined := findUndefined(v, nil); undefined != nil {
				return undefined, nil
			}
		}
		return fn(s, jinja.Plain(v), args)
	}).Lenient()
}

func findUndefined(v value.Value, open []value.Value) (undefined value.Value) {
	if jinja.Defined(v) != nil {
		return v
	}
	dict, isDict := v.(*value.Dict)
	if isDict || jinja.Is[*value.List](v) {
		if len(open) > value.MaxDepth || slices.Contains(open, v) {
			return nil
		}
		open = append(open, v)
	}
	items, _ := value.AsSlice(v)
	for i := 0; i < len(items) && undefined == nil; i++ {
		undefined = findUndefined(items[i], open)
	}
	for _, item := range dict.All() {
		if undefined = findUndefined(item, open); undefined != nil {
			break
		}
	}
	return undefined
}

type yamlArgs struct {
	Flow yaml.Flow `arg:"flow_style=True" doc:"True for brackets, False for indented blocks, None for brackets only round scalars."`
}

func yamlFilter(_ *jinja.State, v value.Value, a *yamlArgs) (value.Value, error) {
	text, err := yaml.Dump(v, yaml.DumpOptions{Flow: a.Flow})
	return jinja.Markup(strings.TrimSuffix(strings.TrimSpace(text), "\n...")), err
}

type stateArgumentsArgs struct {
	Flow yaml.Flow `arg:"flow_style=False" doc:"As for the yaml filter."`
}

func stateArgumentsFilter(s *jinja.State, v value.Value, a *stateArgumentsArgs) (value.Value, error) {
	dict, ok := v.(*value.Dict)
	if !ok {
		return nil, call.Expected("a dictionary", v)
	}
	arguments := value.NewList()
	for name, item := range dict.All() {
		arguments.Append(value.NewDict().Put(name, item))
	}
	return yamlFilter(s, arguments, (*yamlArgs)(a))
}

func yamlEncodeFilter(v value.Value) (value.Value, error) {
	if text, ok := jinja.Plain(v).(value.String); ok {
		return value.String(yaml.DoubleQuoted(string(text), false)), nil
	}
	if text, ok := yaml.ScalarText(v); ok {
		return value.String(text), nil
	}
	return nil, call.Expected("a scalar for yaml_encode", v)
}

type jsonArgs struct {
	SortKeys bool        `arg:"sort_keys=True" doc:"Sort the keys."`
	Indent   json.Indent `arg:"indent=None" doc:"Put each item on a line of its own, indented by so many spaces."`
}

func jsonFilter(_ *jinja.State, v value.Value, a *jsonArgs) (value.Value, error) {
	text, err := json.Dump(v, json.Options{SortKeys: a.SortKeys, Indent: a.Indent.Text})
	return jinja.Markup(text), err
}

// appendSimpleJSON quotes text that neither json nor tojson would escape.
func appendSimpleJSON(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' || c == '\'' {
			return nil
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

type toJSONArgs struct {
	Indent     json.Indent `arg:"indent=None" doc:"Put each item on a line of its own, indented by so many spaces."`
	SortKeys   bool        `arg:"sort_keys=False" doc:"Sort the keys."`
	ASCII      bool        `arg:"ensure_ascii=True" doc:"Escape every character that is not ASCII."`
	Separators []string    `arg:"separators=None" doc:"What follows an item, and what follows a key."`
}

func toJSONFilter(_ *jinja.State, v value.Value, a *toJSONArgs) (value.Value, error) {
	options := json.Options{Indent: a.Indent.Text, SortKeys: a.SortKeys, ASCII: a.ASCII}
	if err := options.SetSeparators(a.Separators); err != nil {
		return nil, err
	}
	text, err := json.Dump(v, options)
	return value.String(json.ForHTML(text)), err
}
