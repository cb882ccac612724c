package render_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render"
)

const (
	mapFile = `{% import_yaml 'role/defaults.yaml' as defaults %}
{% set by_os = {'Debian': {'log_dir': '/var/log'}, 'RedHat': {'log_dir': '/var/log/rh'}} %}
{% do defaults.update(by_os[grains.os]) %}
{% set app = defaults %}
`
	siteFile = `{%- from 'role/map.jinja' import app with context -%}
# {{ site }} on {{ grains['os'] }}
workers = {{ app.workers }}
log = {{ app.log_dir }}/{{ site | replace('-', '_') }}.log
{% for key, value in app.options | dictsort -%}
{{ key | upper }} = {{ value | json }}
{% endfor -%}
`
)

func roleScope(b *testing.B) *render.Scope {
	b.Helper()
	var defaults strings.Builder
	defaults.WriteString("workers: 4\noptions:\n")
	for i := range 40 {
		fmt.Fprintf(&defaults, "  option_%d: value %d\n", i, i)
	}
	scope := newScope(b)
	scope.Files = fileserver.Of("base", fileserver.Root{FS: fstest.MapFS{
		"role/map.jinja": {Data: []byte(mapFile)}, "role/defaults.yaml": {Data: []byte(defaults.String())},
	}})
	return scope
}

func BenchmarkFileTemplate(b *testing.B) {
	renderer, scope := render.New(), roleScope(b)
	site := &render.Template{Source: &diag.Source{Name: "site", Text: siteFile}, Vars: value.NewDict().Set("site", value.String("site-1"))}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := renderer.Text(scope, site, "jinja"); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkFirstRender is what a run with one small template pays.
func BenchmarkFirstRender(b *testing.B) {
	scope := newScope(b)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := render.New().Data(scope, sls("{{ grains.os }}: 1\n"), ""); err != nil {
			b.Fatal(err)
		}
	}
}
