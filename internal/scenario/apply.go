package scenario

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// stateRun is the outcome of one state.apply.
type stateRun struct {
	states []*stateResult
	// errors are those of a run that did not compile.
	errors []string
	code   int
}

type stateResult struct {
	key     string
	Result  *bool                      `json:"result"`
	Comment json.RawMessage            `json:"comment"`
	Changes map[string]json.RawMessage `json:"changes"`
	Number  int                        `json:"__run_num__"`
}

func (r *stateResult) failed() bool  { return r.Result != nil && !*r.Result }
func (r *stateResult) changed() bool { return r.Result == nil || len(r.Changes) > 0 }

// view says what is left out, where pinch's words may differ from Salt's.
type view struct{ muteErrors, muteComments bool }

func (v *view) flags(name string) *flag.FlagSet {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.BoolVar(&v.muteErrors, "mute-errors", false, "leave out error texts and the comments of failed states")
	flags.BoolVar(&v.muteComments, "mute-comments", false, "leave out error texts and all comments")
	return flags
}

func apply(out io.Writer, args []string) error {
	var v view
	flags := v.flags("apply")
	if err := flags.Parse(args); err != nil {
		return err
	}
	run, err := applyStates(flags.Args()...)
	if err != nil {
		return err
	}
	v.print(out, run)
	return exitCode(run.code)
}

func applyStates(args ...string) (*stateRun, error) {
	if len(args) == 0 || !strings.HasPrefix(args[0], "state.") {
		args = append([]string{"state.apply"}, args...)
	}
	call := exec.Command("salt-call", append([]string{"--out=json"}, args...)...)
	call.Stderr = os.Stderr
	output, err := call.Output()
	if call.ProcessState == nil {
		return nil, err
	}
	return parseRun(output, call.ProcessState.ExitCode()), nil
}

func parseRun(output []byte, code int) *stateRun {
	run := &stateRun{code: code}
	var results struct{ Local map[string]*stateResult }
	if json.Unmarshal(output, &results) != nil {
		var failure struct{ Local []string }
		if json.Unmarshal(output, &failure) != nil {
			failure.Local = []string{strings.TrimSpace(string(output))}
		}
		run.errors = failure.Local
		return run
	}
	for key, result := range results.Local {
		result.key = key
		run.states = append(run.states, result)
	}
	slices.SortFunc(run.states, func(a, b *stateResult) int { return cmp.Or(a.Number-b.Number, cmp.Compare(a.key, b.key)) })
	return run
}

func (v view) print(out io.Writer, run *stateRun) {
	switch {
	case len(run.errors) == 0:
	case v.muteErrors || v.muteComments:
		fmt.Fprintln(out, "error")
	default:
		printBlock(out, "error: ", strings.Join(run.errors, "\n"))
	}
	for _, r := range run.states {
		result := "True"
		if r.Result == nil {
			result = "None"
		} else if r.failed() {
			result = "False"
		}
		fmt.Fprintf(out, "%s: %s\n", r.key, result)
		var comment string
		if json.Unmarshal(r.Comment, &comment) != nil {
			comment = canonical(r.Comment)
		}
		if muted := v.muteComments || v.muteErrors && r.failed(); comment != "" && !muted {
			printBlock(out, "  | ", comment)
		}
		for _, key := range slices.Sorted(maps.Keys(r.Changes)) {
			fmt.Fprintf(out, "  %s: %s\n", key, canonical(r.Changes[key]))
		}
	}
}

func printBlock(out io.Writer, prefix, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			fmt.Fprintln(out, strings.TrimRight(prefix, " "))
		} else {
			fmt.Fprintln(out, prefix+line)
		}
	}
}

// canonical gives JSON on one line, with sorted keys and one way to escape.
func canonical(raw json.RawMessage) string {
	var (
		text   string
		list   []json.RawMessage
		object map[string]json.RawMessage
		parts  []string
	)
	switch {
	case bytes.Equal(raw, []byte("null")):
	case json.Unmarshal(raw, &text) == nil:
		return fmt.Sprintf("%q", text)
	case json.Unmarshal(raw, &list) == nil:
		for _, item := range list {
			parts = append(parts, canonical(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case json.Unmarshal(raw, &object) == nil:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			parts = append(parts, fmt.Sprintf("%q: %s", key, canonical(object[key])))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return string(raw)
}
