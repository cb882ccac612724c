package grains

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pinch/internal/value"
)

func TestReleaseGrainsAreSalts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/releases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	for name, want := range files {
		distribution, ok := strings.CutSuffix(name, "/grains")
		if !ok {
			continue
		}
		g := value.NewDict()
		addRelease(g, func(path string) string { return strings.TrimSpace(files[distribution+path]) })
		g.Delete("osarch")
		g, _ = g.Sorted()
		got := ""
		for key, v := range g.All() {
			got += value.Str(key) + ": " + value.Repr(v) + "\n"
		}
		if got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", distribution, got, want)
		}
	}
}

func TestResolverSettings(t *testing.T) {
	got := value.Repr(resolverSettings("nameserver 192.0.2.1 # one\nnameserver 2001:db8::1\n;nameserver 192.0.2.2\nsearch a b\noptions ndots:2\n"))
	want := "{'nameservers': ['192.0.2.1', '2001:db8::1'], 'ip4_nameservers': ['192.0.2.1'], 'ip6_nameservers': ['2001:db8::1'], " +
		"'sortlist': [], 'domain': '', 'search': ['a', 'b'], 'options': ['ndots:2']}"
	if got != want {
		t.Errorf("got %s", got)
	}
}
