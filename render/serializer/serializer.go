// Package serializer reads and writes data in the formats of Salt's
// serializers, for file.serialize, slsutil and the renderers.
package serializer

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/pprint"
	"pinch/render/yaml"
)

// Dump writes v in a format. The options, which may be nil, are those that the
// format's Python library takes.
func Dump(format string, v value.Value, options *value.Dict) (string, error) {
	switch format {
	case "yaml":
		return withOptions(format, v, options, dumpYAML)
	case "yamlex":
		return withOptions(format, v, value.NewDict().Set("sort_keys", value.False).Update(options), dumpYAML)
	case "json":
		return withOptions(format, v, options, dumpJSON)
	case "toml":
		return withOptions(format, v, options, dumpTOML)
	case "configparser":
		return withOptions(format, v, options, dumpINI)
	case "keyvalue":
		return withOptions(format, v, options, dumpKeyValue)
	case "python":
		return withOptions(format, v, options, dumpPython)
	}
	return "", unknown(format)
}

// Load reads a text in a format.
func Load(limits *limit.Set, format string, source *diag.Source, options *value.Dict) (value.Value, error) {
	switch format {
	case "yaml":
		return withOptions(format, source, options, plain(func(s *diag.Source) (value.Value, error) { return yaml.LoadStandard(limits, s) }))
	case "yamlex":
		return withOptions(format, source, options, plain(func(s *diag.Source) (value.Value, error) { return yaml.LoadExtended(limits, s) }))
	case "json":
		return withOptions(format, source, options, plain(json.Load))
	case "toml":
		return withOptions(format, source, options, plain(loadTOML))
	case "configparser":
		return withOptions(format, source, options, loadINI)
	case "keyvalue":
		return withOptions(format, source, options, loadKeyValue)
	case "python":
		return nil, fmt.Errorf("the %s serializer only writes", format)
	}
	return nil, unknown(format)
}

func unknown(format string) error {
	return fmt.Errorf("the serializer '%s' is not available; pinch has yaml, yamlex, json, toml, configparser, keyvalue and python", format)
}

func withOptions[In, Options, Out any](format string, in In, options *value.Dict, run func(In, *Options) (Out, error)) (Out, error) {
	return call.Declare("the "+format+" serializer", "", run).Call(in, call.Args{Keywords: options})
}

func plain(load func(*diag.Source) (value.Value, error)) func(*diag.Source, *call.NoArgs) (value.Value, error) {
	return func(source *diag.Source, _ *call.NoArgs) (value.Value, error) { return load(source) }
}

type jsonOptions struct {
	Indent     json.Indent `arg:"indent=None"`
	SortKeys   bool        `arg:"sort_keys=False"`
	ASCII      bool        `arg:"ensure_ascii=False"`
	Separators []string    `arg:"separators=None"`
}

func dumpJSON(v value.Value, o *jsonOptions) (string, error) {
	options := json.Options{Indent: o.Indent.Text, SortKeys: o.SortKeys, ASCII: o.ASCII}
	if err := options.SetSeparators(o.Separators); err != nil {
		return "", err
	}
	return json.Dump(v, options)
}

// dumpPython goes through JSON, as Salt does, so that every key is text.
func dumpPython(v value.Value, _ *call.NoArgs) (string, error) {
	text, err := json.Dump(v, json.Options{})
	if err != nil {
		return "", err
	}
	v, err = json.Load(&diag.Source{Text: text})
	return pprint.Format(v), err
}
