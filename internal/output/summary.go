package output

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pinch/internal/value"
)

type totals struct {
	succeeded, failed, pending, changed int
	// Parallel states overlap, so only the longest counts.
	milliseconds, longestParallel float64
}

func addUp(all []result) (t totals) {
	for _, r := range all {
		switch {
		case r.failed():
			t.failed++
		case r.pending():
			t.pending++
		default:
			t.succeeded++
		}
		if r.changed() {
			t.changed++
		}
		if duration, _ := value.AsFloat(r.Get("duration")); r.Has("__parallel__") {
			t.longestParallel = max(t.longestParallel, duration)
		} else {
			t.milliseconds += duration
		}
	}
	return t
}

func (p *printer) summary(host string, all []result) {
	t := addUp(all)
	width := len("Succeeded: ")
	if len(all) > 0 {
		width += len(strconv.Itoa(max(t.succeeded, t.failed, t.pending, p.warned)))
	}
	row := func(label string, count any) string {
		return fmt.Sprintf("%s: %*v", label, max(width-len(label)-2, 0), count)
	}
	rule, failure := strings.Repeat("-", width), cyan
	if t.failed > 0 {
		failure = red
	}
	p.line(0, cyan, "\nSummary for ", host, "\n", rule)
	p.paint(green, row("Succeeded", t.succeeded+t.pending))
	p.changeCounts(t)
	p.line(0, failure, row("Failed", t.failed))
	if p.option("state_output_pct") && len(all) > 0 {
		percent := func(n int) string { return value.Float(math.Round(float64(n)*10000/float64(len(all))) / 100).Repr() }
		p.line(0, green, row("Success %", percent(len(all)-t.failed)))
		p.line(0, failure, row("Failure %", percent(t.failed)))
	}
	if p.warned > 0 {
		p.line(0, lightRed, row("Warnings", p.warned))
	}
	p.line(0, cyan, rule, fmt.Sprintf("\nTotal states run: %*d", width-7, len(all)))
	if p.option("state_output_profile") {
		total, unit := t.milliseconds+t.longestParallel, "ms"
		if total > 999 {
			total, unit = total/1000, "s"
		}
		p.line(0, cyan, fmt.Sprintf("Total run time: %*.3f %s", width-5, total, unit))
	}
}

func (p *printer) changeCounts(t totals) {
	separator := " ("
	if t.pending > 0 {
		p.text(separator)
		p.paint(lightYellow, "unchanged=", strconv.Itoa(t.pending))
		separator = ", "
	}
	if t.changed > 0 {
		p.text(separator)
		p.paint(green, "changed=", strconv.Itoa(t.changed))
	}
	if t.pending+t.changed > 0 {
		p.text(")")
	}
	p.text("\n")
}
