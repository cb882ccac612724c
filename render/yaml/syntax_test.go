package yaml

import (
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// The values are those of Salt's loader.
func syntaxCases() map[string]string {
	return map[string]string{
		"a:\n  b:\n    c: {x: 1,\n  y: [2,\n3], z: \"u\nv\"}":  `{'a': {'b': {'c': {'x': 1, 'y': [2, 3], 'z': 'u v'}}}}`,
		"[http://x/y?z=1, \"\\/\", a: b, {c}]":                 `['http://x/y?z=1', '/', {'a': 'b'}, {'c': None}]`,
		"[0644, 010, 08, -010, NO, 22:22, 1e3, 1.e+3, 0o7]":    `[644, 10, '08', -8, False, 1342, '1e3', 1000.0, '0o7']`,
		"- 2024-01-01\n- !!str 1\n- !!binary YQ\n- ~":          `['2024-01-01', '1', b'a', None]`,
		"a:\n- 1\n-\n  - 2\n- - 3\n- b: 4\n  c: 5\nd:":         `{'a': [1, [2], [3], {'b': 4, 'c': 5}], 'd': None}`,
		"a: one\n  two\n\n  three # no\nb: c#d":                `{'a': 'one two\nthree', 'b': 'c#d'}`,
		"a: |\n  x\n   y\n\nb: >-\n  x\n  y\n\n  z\nc: |+\n\n": `{'a': 'x\n y\n', 'b': 'x y\nz', 'c': '\n'}`,
		"a: |2\r\n   x\r\n  # y\r\nb: 'it''s'\r\n":             `{'a': ' x\n# y\n', 'b': "it's"}`,
		"x: &x {a: 1, b: 2}\ny:\n  b: 3\n  <<: *x":             `{'x': {'a': 1, 'b': 2}, 'y': {'a': 1, 'b': 3}}`,
		"%YAML 1.1\n---\n? a\n: 1\n...\n":                      `{'a': 1}`,
		"# nothing":                                            `None`,

		"a: 1\nb: 2\na: 3":         "f:3:1: conflicting ID 'a': a key may appear only once",
		"a: 1\n---\nb: 2":          "f:2:1: YAML: a second document starts here, and a file may hold only one",
		"a:\n    b: 1\n  c: 2":     "f:3:3: YAML: this line does not fit the ones above it",
		"a: 1\r\nb\r\nc: 2":        "f:2:1: YAML: this line is no 'key: value'",
		"a: 'x\nb: 2":              "f:1:4: YAML: this quote is never closed",
		"a: [1,\nb: 2":             "f:1:4: YAML: this '[' is never closed",
		"a: \"x\" y":               "f:1:8: YAML: there is more text after the end of a value",
		`a: "C:\Users"`:            "f:1:7: YAML: this is no escape that double quotes allow",
		"a: {{ x }}":               "f:1:5: a dict cannot be a key",
		"a: &a [*a]":               "f:1:8: YAML: no anchor of its name ends before this alias",
		"a: \x1b":                  "f:1:4: YAML does not allow the control character U+001B",
		strings.Repeat("[", 10000): "f:1:1001: YAML: the data is nested more than 1000 levels deep (yaml_max_depth)",
	}
}

func TestSyntax(t *testing.T) {
	for text, want := range syntaxCases() {
		loaded, err := Load(&diag.Source{Name: "f", Text: text}, nil)
		got := value.Repr(loaded)
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		}
		if got != want {
			t.Errorf("%.80q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAliasesCannotExplode(t *testing.T) {
	text := "a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'k'; name++ {
		text += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 10) + "]\n"
	}
	if _, err := Load(&diag.Source{Text: text}, nil); err == nil || !strings.Contains(err.Error(), "aliases expand") {
		t.Errorf("got %v", err)
	}
}

// FuzzSyntax checks that whatever loads can be written, and loads again as the same.
func FuzzSyntax(f *testing.F) {
	for text := range syntaxCases() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := Load(&diag.Source{Text: text}, nil)
		if err != nil || len(text) > 500 {
			return
		}
		written, err := Dump(loaded, DumpOptions{KeepOrder: true, ASCII: true})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Load(&diag.Source{Text: written}, nil); err != nil || value.Repr(again) != value.Repr(loaded) {
			t.Errorf("%s is written as %q, which loads as %s, %v", value.Repr(loaded), written, value.Repr(again), err)
		}
	})
}
