package nix

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/diag"
	"pinch/nix/builtins"
	"pinch/nix/eval"
	"pinch/nix/store"
)

func evaluate(ctx context.Context, dir, text string) (json string, err error) {
	ev := New(eval.Settings{Files: eval.Disk{}, Store: store.Discard{}, Log: &diag.Log{}}, "named="+dir+"/folder:"+dir)
	err = ev.Run(ctx, func() {
		json = builtins.ToJSON(ev, ev.Compile(&eval.Unit{Source: &diag.Source{Name: "test", Text: text}, Dir: eval.Path(dir)})()).Text
	})
	return json, err
}

func recorded(t testing.TB) map[string]string {
	data, err := os.ReadFile("testdata/language.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases, lines := map[string]string{}, strings.Split(string(data), "\n")
	for i, line := range lines {
		if line != "" && line[0] != '#' && line[0] != ' ' {
			cases[strings.ReplaceAll(line, "↵", "\n")] = strings.TrimPrefix(lines[i+1], "  => ")
		}
	}
	return cases
}

func TestAgreesWithNix(t *testing.T) {
	for expression, want := range recorded(t) {
		got, err := evaluate(t.Context(), "/tmp", expression)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", expression, got, err, want)
		}
	}
}

func TestErrorsNameTheCauseAndThePlace(t *testing.T) {
	for _, c := range []struct{ expression, place, message, hint string }{
		{"{\n  a = 1\n}", "test:3:1", "unexpected '}', expecting ';'", ""},
		{"[ 1\n\n", "test:1:4", "unexpected end of file, expecting ']'", ""},
		{"x: \"abc", "test:1:4", "never closed", ""},
		{"{ a = “b”; }", "test:1:7", "unexpected character '“'", ""},
		{"{ a.b = 1;\n  a.b = 2; }", "test:2:3", "attribute 'a.b' already defined at line 1", ""},
		{"let colour = 1; in color", "test:1:20", "undefined variable 'color'", "'colour'"},
		{"toJSON 1", "test:1:1", "undefined variable 'toJSON'", "'builtins.toJSON'"},
		{"{ port = 1; }.prot", "test:1:15", "attribute 'prot' missing", "'port'"},
		{"({ port ? 1 }: 1) { prot = 1; }", "test:1:2", "unexpected argument 'prot'", "'port'"},
		{`"port ${80}"`, "test:1:9", "cannot coerce an integer to a string: 80", "toString"},
		{"if 1 then 2 else 3", "test:1:4", "expected a Boolean but found an integer: 1", ""},
		{"1 + builtins.length { a = 1; }", "test:1:5", "expected a list but found a set: { a = 1; }", ""},
		{"9223372036854775807 + 1", "test:1:21", "integer overflow in 9223372036854775807 + 1", ""},
		{"let a = b; b = a; in a", "test:1:9", "infinite recursion", ""},
		{"assert 1 >\n 2; 3", "test:1:1", "assertion '1 > 2' failed", ""},
		{"builtins.genList (x: x) 99999999999", "test:1:1", "cannot make a list of 99999999999 items", ""},
		{"import ./absent.nix", "test:1:1", "path '/tmp/absent.nix' does not exist", ""},
		{`fetchTarball "x"`, "test:1:1", "does not implement builtins.fetchTarball", "NIX_PATH"},
	} {
		_, err := evaluate(t.Context(), "/tmp", c.expression)
		failure, ok := errors.AsType[*eval.Error](err)
		if !ok {
			t.Errorf("%s: got %v", c.expression, err)
		} else if failure.Trace[0].String() != c.place || !strings.Contains(err.Error(), c.message) || !strings.Contains(failure.Hint, c.hint) {
			t.Errorf("%s: got %s: %v (%s)", c.expression, failure.Trace[0], err, failure.Hint)
		}
	}
}

// A Go stack overflow cannot be caught, and would end the test binary.
func TestDepthIsAnErrorAndNeverACrash(t *testing.T) {
	const many = 50_000
	endless := "let deep = n: { a = deep (n + 1); }; lists = n: [ (lists (n + 1)) ]; in "
	for name, expression := range map[string]string{
		"calls":         "let f = x: f x; in f 1",
		"functor":       "let s.__functor = self: self; in s 1",
		"toString":      `let s.outPath = s; in "${s}"`,
		"outPath":       "let s.outPath = s; in s",
		"list toString": "let l = [ l ]; in toString l",
		"JSON":          endless + "deep 0",
		"XML":           "builtins.toXML (builtins.foldl' (l: _: [ l ]) 0 (builtins.genList toString 10001))",
		"deepSeq":       endless + "builtins.deepSeq (deep 0) 1",
		"equality":      endless + "deep 0 == deep 1",
		"order":         endless + "lists 0 < lists 1",
		"tryEval":       "let f = x: (builtins.tryEval (f x)).value; in f 1",
		"thunks":        "(builtins.foldl' (acc: _: { v = acc.v + 1; }) { v = 0; } (builtins.genList (x: x) 250000)).v",
		"wide frames":   "let f = x: " + strings.Repeat("1 + (", 4000) + "f x" + strings.Repeat(")", 4000) + "; in f 1",
		"parentheses":   strings.Repeat("(", many),
		"lists":         strings.Repeat("[", many),
		"sets":          strings.Repeat("{ a = ", many),
		"strings":       strings.Repeat(`"${`, many),
		"negations":     strings.Repeat("!", many) + "true",
		"defaults":      strings.Repeat("a.b or ", many) + "1",
		"sums":          strings.Repeat("1 + ", many) + "1",
		"updates":       strings.Repeat("{ } // ", many) + "{ }",
		"lambdas":       strings.Repeat("a: ", many) + "1",
		"names":         "{ " + strings.Repeat("a.", many) + "a = 1; }",
	} {
		_, err := evaluate(t.Context(), "/tmp", expression)
		if err == nil || !strings.Contains(err.Error(), "more than") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnEndedContextStopsTheEvaluation(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := evaluate(ctx, "/tmp", "let f = n: if n == 0 then 1 else f (n - 1) + f (n - 1); in f 60"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	err := os.Mkdir(dir+"/folder", 0o755)
	for name, content := range map[string]string{"folder/default.nix": "import ./b.nix + 1", "folder/b.nix": "1", "free.nix": "x", "self.nix": "import ./self.nix"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	if err = errors.Join(err, os.Symlink("folder/default.nix", dir+"/link.nix"), os.Chmod(dir+"/free.nix", 0o755)); err != nil {
		t.Fatal(err)
	}
	for expression, want := range map[string]string{
		"map import [ ./folder ./link.nix <named> <named/b.nix> <folder> ]": "[2,2,2,1,2]",
		"scopedImport { x = 5; } ./free.nix":                                "5",
		"builtins.readDir ./.":                                              `{"folder":"directory","free.nix":"regular","link.nix":"symlink","self.nix":"regular"}`,
		"map builtins.pathExists [ ./free.nix ./free.nix/a ./none ]":        "[true,false,false]",
		"import ./self.nix":                                                 "infinite recursion encountered",
		// These paths are from Nix.
		`builtins.path { path = ./.; name = "all"; }`:                    `"/nix/store/dhb3i7jpa2hwk2yc0vbjanzajd7knp3g-all"`,
		`builtins.filterSource (p: _: baseNameOf p == "b.nix") ./folder`: `"/nix/store/5c21a26wnh1vly4wm8cqcfn8pgrj438k-folder"`,
		`builtins.path { path = ./free.nix; recursive = false; }`:        `"/nix/store/47fiaj66idnbfxwcz0jgf9nl22xxkqab-free.nix"`,
	} {
		got, err := evaluate(t.Context(), dir, expression)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", expression, got, want)
		}
	}
}

// FuzzParse holds that any text compiles, or fails with a place inside it.
func FuzzParse(f *testing.F) {
	for expression := range recorded(f) {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ev, source := New(eval.Settings{}, ""), &diag.Source{Name: "fuzz", Text: text}
		err := ev.Run(t.Context(), func() { ev.Compile(&eval.Unit{Source: source, Dir: "/"}) })
		if failure, ok := errors.AsType[*eval.Error](err); err != nil && (!ok || len(failure.Trace) != 1 || failure.Trace[0].Source != source) {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
