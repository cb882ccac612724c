package render_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
	"pinch/render"
	"pinch/render/serializer"
)

var caseFiles = flag.String("cases", "testdata/cases/*.txt", "the files of recorded cases")

// TestRecorded renders each case as the SLS "app". scripts/compare-jinja
// describes the files, and records their answers from Salt.
func TestRecorded(t *testing.T) {
	paths, _ := filepath.Glob(*caseFiles)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", *caseFiles)
	}
	renderer := render.New()
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, c := range readCases(t, path) {
				got, err := renderer.Text(newScope(t), sls(c.template), "jinja")
				c.check(t, got, err)
			}
		})
	}
}

type recordedCase struct{ template, answer string }

func readCases(t testing.TB, path string) (cases []recordedCase) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSuffix(string(data), "\n"), "\n") {
		if strings.HasPrefix(line, "=> ") || strings.HasPrefix(line, "!> ") {
			cases, lines = append(cases, recordedCase{strings.Join(lines, "\n"), line[3:]}), nil
		} else {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 {
		t.Fatalf("the last case of %s has no answer", path)
	}
	return cases
}

func (c recordedCase) check(t *testing.T, got string, err error) {
	t.Helper()
	if message, fails := strings.CutPrefix(c.answer, "fails"); fails {
		placed, ok := errors.AsType[*diag.Error](err)
		if !ok || placed.Pos.Source == nil {
			t.Errorf("%s\n got %q, %v\nwant an error with a place", c.template, got, err)
			return
		}
		for part := range strings.SplitSeq(strings.TrimPrefix(message, ": "), " … ") {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%s\n got %v\nwant an error with %q", c.template, err, part)
			}
		}
		return
	}
	var want string
	if err := json.Unmarshal([]byte(c.answer), &want); err != nil {
		t.Fatalf("%s: bad answer: %v", c.template, err)
	}
	if err != nil {
		t.Errorf("%s\n got %s\nwant %q", c.template, strings.Split(err.Error(), "\n")[0], want)
	} else if got != want {
		t.Errorf("%s\n got %q\nwant %q", c.template, got, want)
	}
}

func sls(text string) *render.Template {
	return &render.Template{Source: &diag.Source{Name: "app/init.sls", Text: text}, Path: "app/init.sls", SLS: "app"}
}

func newScope(t testing.TB) *render.Scope {
	t.Helper()
	files := fileserver.Of("base", fileserver.Dir("testdata/tree"))
	return &render.Scope{
		Context: t.Context(), Files: files, Saltenv: "base", Salt: serializers{},
		Opts: value.NewDict(), Grains: value.NewDict().Set("os", value.String("Debian")), Pillar: value.NewDict(),
	}
}

// serializers stands for the execution functions.
type serializers struct{}

func (serializers) Modules() []string { return []string{"slsutil"} }

func (serializers) Names(module string) []string {
	if module != "slsutil" {
		return nil
	}
	return []string{"slsutil.deserialize", "slsutil.serialize"}
}

func (serializers) Resolve(name string) error {
	if name != "slsutil.serialize" && name != "slsutil.deserialize" {
		return &call.NotFoundError{Kind: "function", Name: name}
	}
	return nil
}

func (s serializers) Call(name string, args call.Args) (value.Value, error) {
	if err := s.Resolve(name); err != nil || len(args.Positional) != 2 {
		return nil, errors.Join(err, errors.New("expected a format and data"))
	}
	format, data := value.Str(args.Positional[0]), args.Positional[1]
	if name == "slsutil.deserialize" {
		return serializer.Load(limit.Default(), format, &diag.Source{Name: "text", Text: value.Str(data)}, args.Keywords)
	}
	text, err := serializer.Dump(format, data, args.Keywords)
	return value.String(text), err
}
