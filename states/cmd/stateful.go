package cmd

import (
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/value"
	"pinch/internal/words"
	"pinch/render/json"
)

// stateful is the argument of that name: True, or a list that holds test_name.
type stateful struct {
	on       bool
	testName string
}

func (s *stateful) Unpack(v value.Value) error {
	s.on = value.Truth(v)
	for _, item := range value.Items(v) {
		if options, ok := item.(*value.Dict); ok && options.Has("test_name") {
			s.testName = options.Text("test_name")
		}
	}
	return nil
}

// withTestName makes a stateful command's dry run ask the command that the
// tree gives for it. Without one, nothing is known beforehand.
func (a *common) withTestName(change state.Change, query func(name string) (shell.Result, error)) state.Change {
	if a.Stateful.on {
		change.Comment, change.Changes = "", nil
	}
	if a.Stateful.testName != "" {
		change.Preview = func() (state.Result, error) {
			ended, err := query(a.Stateful.testName)
			result := a.result(ended, "")
			if result.Status == state.Succeeded && result.Changed() {
				result.Status = state.Pending
			}
			return result, err
		}
	}
	return change
}

// reinterpret takes the comment and the changes from what the command printed.
func reinterpret(result state.Result, ended shell.Result) state.Result {
	if ended.Stdout == "" {
		return state.Result{Status: result.Status, Comment: ended.Stderr}
	}
	report, before := readReport(ended.Stdout)
	if report == nil {
		return state.Fail("Failed parsing script output! Stdout must be JSON or a line of name=value pairs.").With(result.Changes)
	}
	outcome := state.Result{Status: result.Status, Comment: report.Text("comment")}
	report.Delete("comment")
	switch changed := strings.ToLower(report.Text("changed")); {
	case slices.Contains([]string{"true", "yes", "1"}, changed):
		return outcome.With(report.Clone().Update(result.Changes).Update(report).Set("stdout", value.String(before)))
	case !slices.Contains([]string{"", "false", "no", "0"}, changed):
		return state.Fail("The command printed changed=%s, which is neither yes nor no", changed).With(result.Changes)
	}
	return outcome
}

// readReport returns the report in a command's output, or nil, and the output before it.
func readReport(output string) (report *value.Dict, before string) {
	if data, err := json.Load(&diag.Source{Text: output}); err == nil {
		report, _ = data.(*value.Dict)
		return report, ""
	}
	lastLine := strings.LastIndexByte(output, '\n')
	pairs, err := words.Split(output[lastLine+1:])
	if err != nil {
		return nil, ""
	}
	report = value.NewDict()
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, ""
		}
		report.Set(name, value.String(text))
	}
	return report, output[:max(lastLine, 0)]
}
