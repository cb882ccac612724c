package converge

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// place is where something was written. It becomes a position only when an
// error needs one.
type place struct {
	*document
	parent *place
	key    string
	index  int // used when key is ""
}

type document struct{ locator diag.Locator }

// rootOf returns the place of a whole document. The locator may be nil.
func rootOf(locator diag.Locator) *place { return &place{document: &document{locator}} }

func (p *place) child(key string) place { return place{document: p.document, parent: p, key: key} }
func (p *place) item(index int) place   { return place{document: p.document, parent: p, index: index} }

func (p place) pos() diag.Pos {
	if p.document == nil || p.locator == nil {
		return diag.Pos{}
	}
	var steps []string
	for at := &p; at.parent != nil; at = at.parent {
		if at.key == "" {
			steps = append(steps, value.Str(value.Int(at.index)))
		} else {
			steps = append(steps, at.key)
		}
	}
	slices.Reverse(steps)
	return p.locator.Locate(steps...)
}

func (p place) errorf(format string, args ...any) *diag.Error {
	return diag.Errorf(p.pos(), format, args...)
}

// problems gathers errors, so that the user sees them all at once.
type problems struct {
	log    *diag.Log
	strict bool
	errors []error
	seen   map[string]bool
}

func newProblems(c *minion.Context) *problems {
	return &problems{log: c.Log, strict: value.Truth(c.Opts.Get("strict")), seen: map[string]bool{}}
}

// isNew drops repeats, which a loop in a template or a shared import produces.
func (p *problems) isNew(err error) bool {
	text, _, _ := strings.Cut(err.Error(), "\n")
	repeat := p.seen[text]
	p.seen[text] = true
	return !repeat
}

func (p *problems) add(err error) {
	if err != nil && p.isNew(err) {
		p.errors = append(p.errors, err)
	}
}

// warn reports something that Salt lets pass. It is an error under --strict.
func (p *problems) warn(err error) {
	if p.strict {
		p.add(err)
	} else if p.isNew(err) {
		p.log.Warnf("%v", err)
	}
}

// warnings returns a log whose warnings count as those of warn do.
func (p *problems) warnings() *diag.Log {
	if p.strict {
		return p.log.Diverted(p.add)
	}
	return p.log
}

func (p *problems) err() error { return errors.Join(p.errors...) }
