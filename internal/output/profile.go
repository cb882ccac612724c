package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

// profile prints a table of the states, the slowest last.
func (p *printer) profile(host string, data value.Value) {
	all, isRun := results(data)
	if !isRun {
		p.highstate(host, data)
		return
	}
	took := func(r result) float64 {
		milliseconds, _ := value.AsFloat(r.Get("duration"))
		return milliseconds
	}
	slices.SortStableFunc(all, func(a, b result) int { return cmp.Compare(took(a), took(b)) })
	const longestName = 50
	rows := [][3]string{{"name", "mod.fun", "duration (ms)"}}
	for _, r := range all {
		rows = append(rows, [3]string{fmt.Sprintf("%.*s", longestName, strings.ReplaceAll(r.name, "\n", " ")), r.function, fmt.Sprintf("%.4f", took(r))})
	}
	var widths [3]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	rule := strings.Repeat("-", widths[0]+widths[1]+widths[2]+len("|  |  |  |"))
	p.line(4, cyan, rule)
	for _, row := range rows {
		p.line(4, cyan, fmt.Sprintf("| %s | %s | %*s |", centred(row[0], widths[0]), centred(row[1], widths[1]), widths[2], row[2]))
		p.line(4, cyan, rule)
	}
}

func centred(text string, width int) string {
	spare := width - utf8.RuneCountInString(text)
	left := spare/2 + spare&width&1 // As Python's str.center rounds.
	return strings.Repeat(" ", left) + text + strings.Repeat(" ", spare-left)
}
