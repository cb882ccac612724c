package render_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/render"
	"pinch/render/filters"
	"pinch/render/jinja"
)

func addRecordedCases(f *testing.F) {
	f.Helper()
	paths, _ := filepath.Glob("testdata/cases/*.txt")
	for _, path := range paths {
		for _, c := range readCases(f, path) {
			f.Add(c.template)
		}
	}
}

func checkPlaced(t *testing.T, err error) {
	t.Helper()
	if placed, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || placed.Pos.Source == nil || err.Error() == "") {
		t.Errorf("this error has no place: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	addRecordedCases(f)
	library, lines := filters.Library(), jinja.DefaultSyntax()
	lines.LineStatement, lines.LineComment, lines.TrimBlocks, lines.LstripBlocks = "%", "##", true, true
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range []jinja.Syntax{jinja.DefaultSyntax(), lines} {
			_, err := jinja.Parse(&diag.Source{Text: text}, syntax, library, limit.Default())
			checkPlaced(t, err)
		}
	})
}

func FuzzRender(f *testing.F) {
	addRecordedCases(f)
	f.Fuzz(func(t *testing.T, text string) {
		// These reach the network or this machine's files.
		for _, filter := range []string{"dns_", "_file", "file_", "#!", "\\x"} {
			if strings.Contains(text, filter) {
				return
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		scope := newScope(t)
		scope.Context = ctx
		renderer := render.New()
		renderer.Limits.RenderedSize = 1 << 20 // The fuzzer takes a slow input for a hung one.
		_, err := renderer.Data(scope, sls(text), render.DefaultPipeline)
		checkPlaced(t, err)
	})
}
