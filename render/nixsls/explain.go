package nixsls

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/nix/eval"
)

// ExpressionName is what Nix calls a source that is no file. An SLS is one too.
const ExpressionName = "«string»"

const longestTrace = 5

// explain makes a failed evaluation an error with a place, an excerpt and a short trace.
func (j *job) explain(err error) error {
	failure, ok := errors.AsType[*eval.Error](err)
	if !ok || len(failure.Trace) == 0 {
		return err
	}
	placed := &diag.Error{Pos: failure.Trace[0], Err: failure.Err, Hint: failure.Hint}
	own := slices.IndexFunc(failure.Trace, func(pos diag.Pos) bool { return j.Source != nil && pos.Source.Name == j.Source.Name })
	if own >= 0 && j.Source.Name != ExpressionName {
		line, column := failure.Trace[own].Written().LineColumn()
		placed.Err = fmt.Errorf("Nix error at %s:%d:%d: %w", ExpressionName, line, column, failure.Err)
	}
	shown := map[string]bool{lineOf(placed.Pos): true}
	for i, pos := range failure.Trace {
		if line := lineOf(pos); !shown[line] && (i == own || len(placed.Notes) < longestTrace && pos != j.start) {
			shown[line] = true
			placed = placed.WithNote("from", pos)
		}
	}
	var context strings.Builder
	for _, note := range failure.Notes {
		context.WriteString("\n  " + note)
	}
	if path := spell(j.exporter.path); path != "" && !strings.Contains(failure.Error(), "'"+path+"' in ") {
		context.WriteString("\n  while evaluating " + path)
	}
	return fmt.Errorf("%w%s", placed, context.String())
}

func lineOf(pos diag.Pos) string {
	spelled := pos.String()
	return spelled[:strings.LastIndexByte(spelled, ':')]
}
