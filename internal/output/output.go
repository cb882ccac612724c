// Package output prints a function's result in Salt's formats.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/pprint"
	"pinch/render/yaml"
)

// Options shape the output.
type Options struct {
	// Opts holds state_output, state_verbose and their kin.
	Opts  *value.Dict
	Color bool
	// Indent is that of json and yaml. A negative one gives a single line.
	Indent *int
	// Failed colours the keys of nested output red.
	Failed bool
}

// Names returns the formats.
func Names() []string {
	return []string{"highstate", "nested", "json", "yaml", "txt", "text", "raw", "pprint", "quiet", "newline_values_only", "junit", "profile"}
}

// Check returns an error if there is no format of that name.
func Check(format string) error {
	if slices.Contains(Names(), format) {
		return nil
	}
	return fmt.Errorf("unknown output format '%s'; choose from %s", format, strings.Join(Names(), ", "))
}

// Format returns the text for one host's result. It ends with a newline, unless it is empty.
func Format(format, host string, result value.Value, options Options) ([]byte, error) {
	return FormatAll(format, value.NewDict().Set(host, result), options)
}

// FormatAll is Format for the results of several hosts, by ID, or for a runner's.
func FormatAll(format string, all value.Value, options Options) ([]byte, error) {
	p := printer{Options: options}
	var err error
	switch format {
	case "quiet":
	case "json":
		p.out, err = json.Append(nil, all, jsonOptions(options.Indent))
	case "yaml":
		var text string
		text, err = yaml.Dump(all, yamlOptions(options.Indent))
		p.text(text)
	case "pprint":
		p.text(pprint.Format(all))
	case "raw":
		p.text(value.Repr(all))
	default:
		hosts, ok := all.(*value.Dict)
		if !ok {
			p.nested(all, 0, "")
		}
		for host, result := range hosts.All() {
			err = errors.Join(err, p.host(format, value.Str(host), result))
		}
	}
	text := bytes.TrimRightFunc(p.out, unicode.IsSpace)
	if len(text) > 0 {
		text = append(text, '\n')
	}
	return text, err
}

// WriteRuns prints what FormatAll returns, for the results of state runs. Those
// are large and cannot fail to format, so their JSON is never held whole.
func WriteRuns(to io.Writer, format string, all value.Value, options Options) error {
	if format == "json" {
		return json.Write(to, all, jsonOptions(options.Indent))
	}
	text, err := FormatAll(format, all, options)
	if err == nil {
		_, err = to.Write(text)
	}
	return err
}

// host prints in a format that has one part for each host.
func (p *printer) host(format, host string, result value.Value) error {
	switch format {
	case "highstate":
		p.highstate(host, result)
	case "junit":
		return p.junit(host, result)
	case "profile":
		p.profile(host, result)
	case "txt", "text":
		p.txt(host, result)
	case "newline_values_only":
		p.text(diag.Printable(strings.Join(valuesOnly(result), "\n")), "\n")
	default:
		p.nested(value.NewDict().Set(host, result), 0, "")
	}
	return nil
}

// JSON returns data that is no host's result.
func JSON(data value.Value) ([]byte, error) {
	text, err := json.Append(nil, data, jsonOptions(nil))
	return append(text, '\n'), err
}

// Changed reports whether a result is that of a run in which a state changed something, or would.
func Changed(data value.Value) bool {
	all, _ := results(data)
	return slices.ContainsFunc(all, func(r result) bool { return r.changed() || r.pending() })
}

func jsonOptions(indent *int) json.Options {
	options := json.Options{Lenient: true, Printable: true, Indent: json.Spaces(4)}
	if indent != nil {
		if options.Indent = json.Spaces(*indent); *indent < 0 {
			options.Indent = nil
		}
	}
	return options
}

func yamlOptions(indent *int) yaml.DumpOptions {
	options := yaml.DumpOptions{Flow: yaml.FlowNever, NoAliases: true}
	if indent != nil {
		if options.Indent = *indent; *indent < 0 {
			options.Flow = yaml.FlowAlways
		}
	}
	return options
}

func valuesOnly(result value.Value) []string {
	if _, isList := result.(*value.List); isList {
		return value.Strings(result)
	}
	return []string{value.Str(result)}
}

func (p *printer) txt(host string, result value.Value) {
	lines := []string{value.Str(result)}
	if text, ok := result.(value.String); ok {
		lines = splitLines(string(text))
	}
	for _, line := range lines {
		p.text(host, ": ", diag.Printable(line), "\n")
	}
}

// splitLines takes a carriage return as a line end too, as Python does.
func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
