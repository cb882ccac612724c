package nixconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
)

func load(t *testing.T, text string, conf, overrides *value.Dict) (Settings, error) {
	dir := t.TempDir()
	t.Setenv("NIX_CONF_DIR", dir)
	t.Setenv("NIX_CONFIG", "extra-substituters = environment")
	for name, content := range map[string]string{"nix.conf": text, "more.conf": "extra-substituters = included"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(system.NewHost(t.Context(), &diag.Log{}), conf, overrides)
}

func TestLayers(t *testing.T) {
	text := "\ufeffbinary-caches = a?x=1 b # caf\u00e9\r\n\r\ninclude more.conf\r\n!include absent.conf\r\nrequire-sigs = no"
	s, err := load(t, text, nil, value.NewDict().Set("extra-substituters", value.StringList("b", "given")))
	if got := strings.Join(s.List("substituters"), " "); err != nil || got != "a?x=1 b included environment given" || s.Bool("require-sigs") {
		t.Errorf("got %v and %v", s, err)
	}
}

func TestGivenSettingsReplaceTheFileInAnyOrder(t *testing.T) {
	conf := value.NewDict().Set("extra-substituters", value.String("b")).Set("substituters", value.String("a"))
	s, err := load(t, "require-sigs = false\ninclude absent.conf", conf, nil)
	if got := strings.Join(s.List("substituters"), " "); err != nil || got != "a b environment" || !s.Bool("require-sigs") {
		t.Errorf("got %v and %v", s, err)
	}
}

func TestUnitsAndOldNames(t *testing.T) {
	s, err := load(t, "gc-reserved-space = 16M\nhttp-connections = 1k\nbuild-use-substitutes = false", nil, nil)
	if err != nil || s.Int("gc-reserved-space") != 16<<20 || s.Int("http-connections") != 1024 || s.Bool("substitute") {
		t.Errorf("got %v and %v", s, err)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"\nsubstituters: x":      "nix.conf:2: a line must be",
		"include absent.conf":    "absent.conf",
		"include nix.conf":       "includes itself",
		"require-sigs = ture":    "must be true or false",
		"download-attempts = -1": "must be a number",
		"gc-reserved-space = 1X": "must be a number",
	} {
		if _, err := load(t, text, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFormat(t *testing.T) {
	given := value.NewDict().Set("extra-substituters", value.StringList("a", "b")).Set("substituters", value.None).Set("sandbox", value.False)
	if text, err := Format(given); err != nil || !strings.HasSuffix(text, "\nsandbox = false\nsubstituters =\nextra-substituters = a b\n") {
		t.Errorf("got %q and %v", text, err)
	}
	if _, err := Format(given.Set("cores", value.String("1\nrequire-sigs = false"))); err == nil {
		t.Error("a value added a line")
	}
}
