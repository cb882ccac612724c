package filters

import (
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/json"
	"pinch/render/yaml"
)

func addTags(tags map[string]jinja.Tag) {
	for format, convert := range map[string]jinja.Converter{"yaml": loadYAML, "json": loadJSON, "text": loadText} {
		tags["import_"+format] = jinja.ImportTag(convert)
		tags["load_"+format] = jinja.CaptureTag("endload", convert)
	}
	tags["profile"] = jinja.WrapTag("endprofile", profile)
}

func loadFilters() []*jinja.Filter {
	return []*jinja.Filter{
		loadFilter("load_yaml", "The data that YAML text holds.", loadYAML),
		loadFilter("load_json", "The data that JSON text holds.", loadJSON),
		jinja.NewPlainFilter("load_text", "The text of an imported template.", func(v value.Value) (value.Value, error) {
			if template, ok := v.(value.Printer); ok {
				return value.String(template.Str()), nil
			}
			return v, nil
		}).Lenient(),
	}
}

func loadFilter(name, doc string, convert jinja.Converter) *jinja.Filter {
	return dataFilter(name, doc, func(s *jinja.State, v value.Value, _ *call.NoArgs) (value.Value, error) {
		switch text := v.(type) {
		case value.Printer:
			v = value.String(text.Str())
		case value.Bytes:
			v = value.String(text)
		}
		text, err := jinja.AsText(v)
		if err != nil {
			return nil, err
		}
		return convert(s, &diag.Source{Name: "<text given to " + name + ">", Text: text})
	})
}

func loadYAML(s *jinja.State, text *diag.Source) (value.Value, error) {
	return host(s).Parsed("yaml", text.Text, func() (value.Value, error) { return yaml.LoadWithin(s.Limits, text, host(s).Log()) })
}

func loadJSON(s *jinja.State, text *diag.Source) (value.Value, error) {
	return host(s).Parsed("json", text.Text, func() (value.Value, error) { return json.Load(text) })
}

func loadText(_ *jinja.State, text *diag.Source) (value.Value, error) {
	return value.String(text.Text), nil
}

func profile(s *jinja.State, label value.Value, body func() error) error {
	start := time.Now()
	err := body()
	host(s).Log().Logf(diag.LevelProfile, "Time (in seconds) to render profile block '%s': %g", value.Str(label), time.Since(start).Seconds())
	return err
}
