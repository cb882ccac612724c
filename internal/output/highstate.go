package output

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/internal/words"
)

// result is one state of a run, read back from the data that the run returned.
type result struct {
	*value.Dict
	function, id, name string
}

func (r result) failed() bool  { return r.Get("result") == value.Value(value.False) }
func (r result) pending() bool { return value.IsNone(r.Get("result")) }
func (r result) changed() bool { return value.Truth(r.Get("changes")) }
func (r result) quiet() bool   { return !r.failed() && !r.pending() && !r.changed() }

func (r result) color() color {
	switch {
	case r.failed():
		return red
	case r.pending():
		return lightYellow
	case r.changed():
		return cyan
	}
	return green
}

// results returns the states in the order in which they ran, or false if the
// data is not a run's.
func results(data value.Value) ([]result, bool) {
	states, ok := data.(*value.Dict)
	var all []result
	for key, entry := range states.All() {
		parts := strings.Split(diag.Printable(value.Str(key)), "_|-")
		fields, _ := entry.(*value.Dict)
		if len(parts) < 4 || !fields.Has("result") {
			return nil, false
		}
		last := len(parts) - 1
		all = append(all, result{fields, parts[0] + "." + parts[last], parts[1], strings.Join(parts[2:last], "_|-")})
	}
	number := func(r result) int64 {
		n, _ := value.AsInt(r.Get("__run_num__"))
		return n
	}
	slices.SortStableFunc(all, func(a, b result) int { return cmp.Compare(number(a), number(b)) })
	return all, ok
}

func (p *printer) option(name string) bool { return value.Truth(p.Opts.Get(name)) }

func (p *printer) highstate(host string, data value.Value) {
	if faults, ok := data.(*value.List); ok {
		p.line(0, lightRed, host, ":")
		p.line(4, lightRed, "Data failed to compile:")
		for _, fault := range value.Strings(faults) {
			p.line(0, lightRed, "----------\n    ", strings.ReplaceAll(diag.Printable(fault), "\n", "\n    "))
		}
		return
	}
	all, ok := results(data)
	if !ok {
		p.nested(value.NewDict().Set(host, data), 0, "")
		return
	}
	heading := green
	for _, r := range all {
		if r.failed() || r.pending() {
			heading = r.color()
		}
	}
	p.line(0, heading, host, ":")
	p.Failed = false
	for _, r := range all {
		if !r.quiet() || p.option("state_verbose") && !p.option("state_output_diff") {
			p.state(r)
		}
	}
	p.summary(host, all)
}

// StateOutputs returns the values of state_output. Each also has a form that
// ends in "_id", which shows IDs in place of names.
func StateOutputs() []string { return []string{"full", "terse", "mixed", "changes", "filter"} }

func (p *printer) state(r result) {
	mode, byID := strings.CutSuffix(strings.ToLower(p.Opts.Text("state_output")), "_id")
	if byID {
		r.name = r.id
	}
	listed := func(option string) bool {
		return mode == "filter" && slices.Contains(strings.Split(strings.Join(value.Strings(p.Opts.Get(option)), ","), ","), value.Str(r.Get("result")))
	}
	switch {
	case mode == "terse", mode == "mixed" && !r.failed(), mode == "changes" && r.quiet(), listed("state_output_terse"):
		p.terse(r)
	case !listed("state_output_exclude"):
		p.full(r)
	}
}

func (p *printer) showsTimes(r result) bool {
	return p.option("state_output_profile") && r.Has("start_time")
}

const valueColumn = 14

func indented(text string) string {
	return strings.ReplaceAll(diag.Printable(strings.TrimSpace(text)), "\n", "\n"+strings.Repeat(" ", valueColumn))
}

func (p *printer) full(r result) {
	c := r.color()
	p.line(0, c, "----------")
	p.line(4, c, "      ID: ", r.id)
	p.line(4, c, "Function: ", r.function)
	if r.name != r.id {
		p.line(4, c, "    Name: ", r.name)
	}
	p.line(4, c, "  Result: ", value.Str(r.Get("result")))
	p.line(4, c, " Comment: ", indented(value.Str(r.Get("comment"))))
	if p.showsTimes(r) {
		p.line(4, c, " Started: ", r.Text("start_time"))
		p.line(4, c, "Duration: ", r.Text("duration"), " ms")
	}
	p.set(c)
	p.text("     Changes:   ")
	if r.changed() {
		p.text("\n")
		p.changes(r.Get("changes"))
		p.out = bytes.TrimRight(p.out, " \n")
	}
	p.set(plain)
	p.text("\n")
	if r.Has("warnings") {
		p.warned++
		lines := words.Wrap(strings.Join(value.Strings(r.Get("warnings")), " "), 80-valueColumn)
		p.line(3, lightRed, " Warnings: ", indented(strings.Join(lines, "\n")))
	}
}

// changes shows the runs within a state of an orchestration as runs.
func (p *printer) changes(changes value.Value) {
	fields, _ := changes.(*value.Dict)
	if fields.Text("out") != "highstate" || fields.Dict("ret") == nil || p.within {
		p.nested(changes, valueColumn, "")
		return
	}
	for host, run := range fields.Dict("ret").All() {
		inner := printer{Options: p.Options, within: true}
		inner.highstate(diag.Printable(value.Str(host)), run)
		for line := range strings.Lines(string(inner.out)) {
			p.text(strings.Repeat(" ", valueColumn), line)
		}
	}
}

func (p *printer) terse(r result) {
	verdict := map[color]string{red: "Failed", lightYellow: "Differs", cyan: "Changed", green: "Clean"}[r.color()]
	if r.Has("warnings") {
		p.paint(lightRed, "Warnings:\n", diag.Printable(strings.Join(value.Strings(r.Get("warnings")), "\n")))
		if p.option("state_tabular") {
			p.text("\n")
		}
	}
	times := ""
	if p.option("state_tabular") {
		if p.showsTimes(r) {
			times = fmt.Sprintf("%s [%7s ms] ", r.Text("start_time"), r.Text("duration"))
		}
		module, function, _ := strings.Cut(r.function, ".")
		p.line(0, r.color(), times, fmt.Sprintf("%10s.%-10s %-7s   Name: %s", module, function, verdict, r.name))
		return
	}
	if p.showsTimes(r) {
		times = fmt.Sprintf(" - Started: %s - Duration: %s ms", r.Text("start_time"), r.Text("duration"))
	}
	p.line(1, r.color(), " Name: ", r.name, " - Function: ", r.function, " - Result: ", verdict, times)
}
