package cli

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pinch/internal/call"
	"pinch/internal/reference"
	"pinch/internal/value"
	"pinch/render/filters"
)

var update = flag.Bool("update", false, "write the reference pages")

func catalogs() (states, functions call.Catalog) {
	registry := call.NewRegistry("State", stateModules())
	return registry, call.NewRegistry("Function", executionModules(registry))
}

func TestEveryDeclarationIsDocumentedAndBindable(t *testing.T) {
	states, functions := catalogs()
	for _, catalog := range []call.Catalog{states, functions} {
		for _, module := range catalog.Modules() {
			for _, name := range catalog.Names(module) {
				d, found := catalog.Describe(name)
				if !found || d.Doc == "" {
					t.Errorf("%s is undocumented, or not in the module %s", name, module)
					continue
				}
				for _, p := range d.Signature().All() {
					if p.Explanation() == "" {
						t.Errorf("%s: the argument %s is undocumented", name, p.Name)
					}
					if err := unpackNone(p); err != nil && strings.Contains(err.Error(), "Go type") {
						t.Errorf("%s: %s: %v", name, p.Name, err)
					}
				}
			}
		}
	}
}

func unpackNone(p *call.Param) error {
	if call.Is[call.Ignored](p) || call.Is[call.Unsupported](p) {
		return nil
	}
	return call.Unpack(reflect.New(p.Type).Interface(), value.NewList(value.None))
}

func TestEveryStateHasAScenario(t *testing.T) {
	var all strings.Builder
	err := filepath.WalkDir("../../testdata", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".txtar") {
			var text []byte
			text, err = os.ReadFile(path)
			all.Write(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	ran := map[string]bool{}
	for _, key := range regexp.MustCompile(`(?m)^ +"?(\w+)_\|-.*_\|-(\w+): `).FindAllStringSubmatch(all.String(), -1) {
		ran[key[1]+"."+key[2]] = true
	}
	states, _ := catalogs()
	for _, module := range states.Modules() {
		for _, name := range states.Names(module) {
			if d, _ := states.Describe(name); !ran[name] && !strings.HasPrefix(d.Doc, "Another name for") {
				t.Errorf("no scenario shows a result of %s", name)
			}
		}
	}
}

func TestReferencePagesAreCurrent(t *testing.T) {
	const folder = "../../docs/reference"
	states, functions := catalogs()
	jinjaFilters, tests, globals := filters.Reference()
	pages := reference.Pages(states, functions, jinjaFilters, tests, globals)
	for name, want := range pages {
		path := filepath.Join(folder, name)
		if *update {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(want), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is stale; run: go test ./internal/cli -update", name)
		}
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && pages[name] == "" {
			t.Errorf("%s describes nothing; remove it", name)
		}
		return err
	})
}
