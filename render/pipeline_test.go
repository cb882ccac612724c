package render_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render"
	"pinch/render/filters"
)

// checkData compares the repr of what an SLS renders to, or a part of its error.
func checkData(t *testing.T, scope *render.Scope, text, want string) {
	t.Helper()
	document, err := render.New().Data(scope, sls(text), render.DefaultPipeline)
	if part, fails := strings.CutPrefix(want, "fails: "); fails {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%q: got the error %v, want %q", text, err, part)
		}
	} else if err != nil {
		t.Errorf("%q: %v", text, err)
	} else if got := value.Repr(document.Value); got != want {
		t.Errorf("%q: got %s, want %s", text, got, want)
	}
}

func TestPipelines(t *testing.T) {
	for _, c := range [][2]string{
		{"a: {{ 1 + 1 }}\n", "{'a': 2}"},
		{"a: {{ 1 }}\r\nb: |\r\n  x\r\n", `{'a': 1, 'b': 'x\n'}`},
		{"#!yaml\na: '{{ 1 }}'", "{'a': '{{ 1 }}'}"},
		{"#! jinja | json \r\n{\"a\": {{ 1.0 }}}", "{'a': 1.0}"},
		{"#!json\n", "None"},
		{"#!yaml_jinja\na: {{ 2 }}", "{'a': 2}"},
		{"#!jinja|yaml\n#jinja2: {\"variable_start_string\": \"<<\"}\na: << 3 }}", "{'a': 3}"},
		{"#!jinja|toml\nz = {{ 1 }}\nwhen = 2001-02-03", "{'z': 1, 'when': '2001-02-03'}"},
		{"#!yamlex\na: !aggregate 1\na: !aggregate 2", "{'a': [1, 2]}"},
		{"#!jinja|text\n{{ sls }}\n", `'app\n'`},
		{"#!pongo2|yaml\na: {{ grains.os|lower }}{{ '<' }}{{ salt('slsutil.serialize', 'json', 1) }}", "{'a': 'debian<1'}"},
		{"#!pongo2|yaml\na: {% include 'other/part.django' with include_me='x' %}", "{'a': 'x os'}"},
		{"#!pongo2|yaml\n\n{{ 1|nope }}", "fails: app/init.sls:3:6: pongo2: Filter 'nope'"},
		{"#!pongo2|yaml\n{% include 'absent' %}", "fails: salt://absent was not found"},
		{"#!pongo2|yaml\n{% include 'other/cycle.jinja' %}", "fails: includes itself"},
		{"#!toml\na = 1\nb = \n", "fails: app/init.sls:3:5: TOML"},
		{"#!mako|yaml\n", "fails: app/init.sls:1:1: Salt's 'mako' renderer is out of pinch's scope for now"},
		{"#!jinja|yml\n", "fails: did you mean 'yaml'?"},
		{"#!yaml|jinja\n", "fails: 'jinja' reads text"},
		// An error in the rendered text leads back to what the user wrote.
		{"{% for i in range(9) %}\nk{{ i }}: 1\n{% endfor %}\nk3: 2\n", "fails: app/init.sls:4:1: conflicting ID 'k3'"},
		{"{# a\r\nb #}\r\na: 1\r\na: 2\r\n", "fails: app/init.sls:4:1: conflicting ID"},
		{"#jinja2: {\"trim_blocks\": true}\na: 1\na: 2\n", "fails: app/init.sls:3:1: conflicting ID"},
		{"x: 1\n{% include 'other/bad.yaml' %}\n", "fails: other/bad.yaml:3:11"},
		{"x: 1\n{% include 'other/bad.yaml' without context %}\n", "fails: other/bad.yaml:3:11"},
		{"x: 1\ny: {{ 'a: b'|upper }}\n", "fails: app/init.sls:2:7"},
	} {
		checkData(t, newScope(t), c[0], c[1])
	}
}

func TestYAMLFilterKeepsTheOrderOfPillar(t *testing.T) {
	scope := newScope(t)
	pillar, err := render.New().Data(scope, sls("z: {y: 1, b: 2}\na: 3"), "yaml")
	if err != nil {
		t.Fatal(err)
	}
	scope.Pillar = pillar.Value.(*value.Dict).DeepCopy()
	checkData(t, scope, "#!jinja|text\n{{ pillar|yaml }} {{ dict(pillar)|yaml }}", "'{z: {y: 1, b: 2}, a: 3} {a: 3, z: {y: 1, b: 2}}'")
}

func TestEnvironmentOptions(t *testing.T) {
	const text = "{% if 1 %}\n{{ sls|d('file') }}{% endif %}{{ missing }}"
	scope := newScope(t)
	scope.Opts.Set("allow_undefined", value.True).Set("jinja_sls_env", value.NewDict().Set("trim_blocks", value.True))
	file := &render.Template{Source: &diag.Source{Text: text}, Path: "app/file.j2"}
	for template, want := range map[*render.Template]string{sls(text): "app", file: "\nfile"} {
		if got, err := render.New().Text(scope, template, "jinja"); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestOnReadHearsOnlyWhatIsRead(t *testing.T) {
	for engine, text := range map[string]string{"jinja": "{% import 'app/show.jinja' as x %}{{ grains }}", "pongo2": "{{ grains }}"} {
		var read []string
		template := sls(text)
		template.Vars = value.NewDict().Set("grains", value.Int(1)).Set("unused", value.Int(2))
		template.OnRead = func(name string) { read = append(read, name) }
		if got, err := render.New().Text(newScope(t), template, engine); got != "1" || !slices.Equal(read, []string{"grains"}) {
			t.Errorf("%s: got %q, %v, and heard %v", engine, got, err, read)
		}
	}
}

func TestCancellingEndsALongLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	scope := newScope(t)
	scope.Context = ctx
	_, err := render.New().Text(scope, sls(strings.Repeat("{% for i in range(99999) %}", 3)+strings.Repeat("{% endfor %}", 3)), "jinja")
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDeepTemplatesAreRefused(t *testing.T) {
	const n = 100_000
	for _, text := range []string{
		"{{ " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n) + " }}",
		"{{ " + strings.Repeat("-", n) + "x }}",
		"{{ " + strings.Repeat("not ", n) + "x }}",
		"{{ x" + strings.Repeat(" + x", n) + " }}",
		"{{ x" + strings.Repeat(".x", n) + " }}",
		"{{ x" + strings.Repeat("|d", n) + " }}",
		"{{ " + strings.Repeat("x if x else ", n) + "x }}",
		"{% set " + strings.Repeat("(", n) + "x" + strings.Repeat(")", n) + " = 1 %}",
		strings.Repeat("{% if x %}", n),
	} {
		if _, err := render.New().Text(newScope(t), sls(text), "jinja"); err == nil || !strings.Contains(err.Error(), "more than") {
			t.Errorf("%.20s: got %.200v", text, err)
		}
	}
}

func TestRendersShareNothingThatChanges(t *testing.T) {
	const text = "{% import_yaml 'app/defaults.yaml' as d %}{% do d['items'].append([]|d) %}{{ d['items']|join('') | regex_replace('a', 'b') }}"
	renderer := render.New()
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if got, err := renderer.Text(newScope(t), sls(text), "jinja"); got != "bDebibn[]" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	all.Wait()
}

func TestEveryFilterIsDocumented(t *testing.T) {
	filterList, tests, globals := filters.Reference()
	for _, declaration := range slices.Concat(filterList, tests, globals) {
		if declaration.Doc == "" {
			t.Errorf("%s has no doc", declaration.Name)
		}
		for _, p := range declaration.Signature().Params {
			if p.Doc == "" && !call.Is[call.Ignored](p) {
				t.Errorf("%s has no doc for %s", declaration.Name, p.Name)
			}
		}
	}
}
