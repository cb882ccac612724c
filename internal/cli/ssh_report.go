package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/diag"
	"pinch/internal/fleet"
	"pinch/internal/minion"
	statemod "pinch/internal/modules/state"
	"pinch/internal/output"
	"pinch/internal/value"
)

// fleetReport prints what the hosts return.
type fleetReport struct {
	c     *minion.Context
	flags *cli.Context
	to    *os.File
	// all holds the results until the end, under --static.
	all                 *value.Dict
	total, done         int
	failed, unreachable []string
	code                int
	err                 error
	screen
}

func (r *fleetReport) add(answer *fleet.Return) (goOn bool) {
	r.Lock()
	defer r.Unlock()
	r.done++
	if answer.Unreachable() {
		r.unreachable = append(r.unreachable, answer.ID)
	} else if answer.Retcode != exitOK {
		r.failed = append(r.failed, answer.ID)
	}
	if answer.Retcode != exitOK {
		r.code = max(r.code, cmp.Or(answer.Retcode&0xff, exitFailure))
	}
	if r.clear(); value.Truth(r.c.Opts.Get("static")) {
		r.all.Set(answer.ID, answer.Value)
	} else {
		r.print(value.NewDict().Set(answer.ID, answer.Value), answer.Retcode != exitOK)
	}
	r.showProgress()
	return true
}

func (r *fleetReport) print(results *value.Dict, failed bool) {
	format, options := outputStyle(r.c, r.flags, r.to, statemod.ReportsARun(r.flags.Args().Get(1)), failed)
	text, err := output.FormatAll(format, results, options)
	if err == nil {
		_, err = r.to.Write(text)
	}
	r.err = cmp.Or(r.err, err)
}

func (r *fleetReport) showProgress() {
	if progress(r.c, r.flags) != nil {
		r.status(fmt.Sprintf("%d of %d hosts done, %d failed", r.done, r.total, len(r.failed)+len(r.unreachable)))
	}
}

func (r *fleetReport) finish() error {
	if r.clear(); r.all.Len() > 0 {
		sorted, _ := r.all.Sorted() // Its keys are text.
		r.print(sorted, false)
	}
	if r.code != exitOK || progress(r.c, r.flags) != nil {
		summary := fmt.Sprintf("%d of %d hosts succeeded\n", r.total-len(r.failed)-len(r.unreachable), r.total)
		for i, ids := range [][]string{r.failed, r.unreachable} {
			if slices.Sort(ids); len(ids) > 0 {
				summary += []string{"Failed: ", "Not reached: "}[i] + strings.Join(ids, ", ") + "\n"
			}
		}
		_, _ = os.Stderr.WriteString(diag.Printable(summary)) // The exit code says it too.
	}
	if err := endOutput(r.to, r.err); err != nil && r.code == exitOK {
		return err
	}
	return &exitError{code: r.code}
}
