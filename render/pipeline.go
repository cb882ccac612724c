package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// DefaultPipeline renders a file that has no "#!" line.
const DefaultPipeline = "jinja|yaml"

// product is what passes along a pipeline: text, or the data parsed from it.
type product struct {
	text *diag.Source
	data *Document
	// final says that no stage follows, so that nothing will ask for origins.
	final bool
}

// stage is one renderer. It gets the words that follow its name.
type stage func(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error)

func findStage(name string) (stage, error) {
	switch name {
	case "jinja":
		return onText(name, jinjaStage), nil
	case "pongo2":
		return onText(name, pongo2Stage), nil
	case "yaml", "yamlex", "json", "toml":
		return onText(name, parseStage(name)), nil
	case "nix":
		return onText(name, nixStage), nil
	case "text":
		return onText(name, textStage), nil
	case "gpg", "age":
		return decryptStage(name), nil
	case "stateconf":
		return stateconfStage, nil
	case "mako", "pyobjects", "pydsl":
		return nil, fmt.Errorf("Salt's '%s' renderer is out of pinch's scope for now", name)
	case "wempy", "cheetah", "genshi", "nacl", "msgpack", "hjson", "json5", "dson", "aws_kms", "pass":
		return nil, fmt.Errorf("pinch does not implement Salt's '%s' renderer", name)
	}
	return nil, diag.Errorf(diag.Pos{}, "unknown renderer '%s'", name).WithHint(diag.DidYouMean(name, slices.Sorted(maps.Keys(Docs()))))
}

// Docs says what each renderer does, by its name.
func Docs() map[string]string {
	return map[string]string{
		"jinja": "Renders a Jinja template.", "pongo2": "Renders a Django-style template.", "text": "Drops the '#!' line of a text.",
		"yaml": "Reads YAML.", "yamlex": "Reads YAML, with the tags !aggregate and !reset.", "json": "Reads JSON.", "toml": "Reads TOML.",
		"nix": "Evaluates Nix.", "py": "Calls run() in a Python file.", "gpg": "Decrypts OpenPGP messages.", "age": "Decrypts age messages.",
		"stateconf": "Renders an SLS whose IDs and settings are its own.",
	}
}

// Has reports whether a renderer is one of this package's.
func Has(name string) bool {
	_, err := findStage(name)
	return err == nil
}

// onText guards a stage that reads text.
func onText(name string, run stage) stage {
	return func(r *Renderer, scope *Scope, t *Template, in product, arguments string) (product, error) {
		if in.text == nil {
			return in, fmt.Errorf("the renderer '%s' reads text, but the one before it gives data", name)
		}
		return run(r, scope, t, in, arguments)
	}
}

// shebang returns the pipeline that the first line names.
func shebang(text string) (pipeline string, ok bool) {
	if !strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "#!/") {
		return "", false
	}
	first, _, _ := strings.Cut(text[2:], "\n")
	first, _, _ = strings.Cut(first, "\r")
	return strings.TrimSpace(first), true
}

// lateShebang returns a pipeline that decrypts, and that only empty lines or "---" keep
// from counting. The ciphertext would pass for the secret.
func lateShebang(text string) string {
	if pipeline, _ := shebang(strings.TrimLeft(text, "- \t\r\n")); strings.Contains(pipeline, "gpg") || strings.Contains(pipeline, "|age") {
		return pipeline
	}
	return ""
}

// steps splits a pipeline, and reads an old name such as yaml_jinja as jinja|yaml.
func steps(pipeline string) []string {
	if format, engine, ok := strings.Cut(pipeline, "_"); ok && slices.Contains([]string{"yaml", "yamlex", "json"}, format) {
		return []string{engine, format}
	}
	if pipeline == "" {
		pipeline = DefaultPipeline
	}
	return strings.Split(pipeline, "|")
}

// Data renders an SLS, a top file or a pillar file through the pipeline that
// its "#!" line names, or else through pipeline.
func (r *Renderer) Data(scope *Scope, t *Template, pipeline string) (*Document, error) {
	draft, err := r.Draft(scope, t, pipeline)
	if err != nil {
		return nil, err
	}
	return draft.Finish(scope.Log)
}

// Draft is a file that has been through all of its pipeline but a last "yaml".
// That step has no effects, so it may be taken later and on another goroutine.
type Draft struct {
	renderer *Renderer
	product
	lacksYAML bool
}

// Draft is Data, up to Finish.
func (r *Renderer) Draft(scope *Scope, t *Template, pipeline string) (*Draft, error) {
	if named, ok := shebang(t.Source.Text); ok {
		pipeline = named
	} else if late := lateShebang(t.Source.Text); late != "" {
		scope.Log.Warnf("%s: '#!%s' has no effect, since it is not on the first line", t.Source.Name, late)
	}
	all := slices.DeleteFunc(steps(pipeline), func(step string) bool {
		name, _, _ := strings.Cut(strings.TrimSpace(step), " ")
		return t.Skips != nil && t.Skips(name)
	})
	if len(all) == 0 {
		return nil, diag.Errorf(t.Source.At(0), "none of the renderers '%s' is allowed here", strings.Join(steps(pipeline), "|"))
	}
	last := len(all) - 1
	current, err := r.pipe(scope, t, product{text: t.Source}, all[:last])
	name, _, _ := strings.Cut(strings.TrimSpace(all[last]), " ")
	lacksYAML := name == "yaml" && current.text != nil && !scope.overrides(name)
	if err == nil && !lacksYAML {
		current, err = r.pipe(scope, t, current, all[last:])
	}
	if err != nil {
		return nil, diag.At(t.Source.At(0), err)
	}
	return &Draft{r, current, lacksYAML}, nil
}

func (r *Renderer) pipe(scope *Scope, t *Template, current product, steps []string) (product, error) {
	for _, step := range steps {
		name, arguments, _ := strings.Cut(strings.TrimSpace(step), " ")
		run, err := scope.stage(name)
		if err == nil {
			current, err = run(r, scope, t, current, strings.TrimSpace(arguments))
		}
		if err != nil {
			return current, err
		}
	}
	return current, nil
}

// SurelyLacks reports whether the data cannot have a word as a key. YAML can
// also spell one with escapes or as !!binary.
func (d *Draft) SurelyLacks(key string) bool {
	signs := []string{key, "binary", `\x`, `\u`, `\U`, "\\\n", "\\\r"}
	return d.lacksYAML && !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(d.text.Text, sign) })
}

// Finish returns the data. Warnings go to log.
func (d *Draft) Finish(log *diag.Log) (*Document, error) {
	switch {
	case d.lacksYAML:
		parsed, err := parseStage("yaml")(d.renderer, &Scope{Log: log}, nil, d.product, "")
		return parsed.data, diag.At(d.text.At(0), err)
	case d.data == nil:
		return &Document{value.String(d.text.Text), yaml.NewLocator(d.text)}, nil
	}
	return d.data, nil
}

// Text renders a file template with the engine that "template:" names.
func (r *Renderer) Text(scope *Scope, t *Template, engine string) (string, error) {
	run, err := scope.stage(engine)
	if err != nil {
		return "", err
	}
	out, err := run(r, scope, t, product{text: t.Source, final: true}, "")
	if err != nil {
		return "", err
	}
	if out.text == nil {
		return "", errors.New("'" + engine + "' gives data, so it is no template engine")
	}
	return out.text.Text, nil
}
