// Package rsync holds the state that copies a tree with rsync.
package rsync

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/system/rsync"
	"pinch/internal/value"
)

// Functions returns the rsync state.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("rsync.synchronized", "Copies a tree with `rsync --archive`.", synchronized)}
}

type args struct {
	Name   string `arg:"name" doc:"The destination."`
	Source string `arg:"source" doc:"The source, as rsync spells it."`
	rsync.Options
	Prepare bool     `arg:"prepare=False" doc:"Create the destination."`
	DryRun  bool     `arg:"dryrun=False" doc:"Only report."`
	More    []string `arg:"additional_opts=None" doc:"More options for rsync."`
}

// changes reads rsync's output. It gives nil for none.
func changes(output string) *value.Dict {
	names := map[string][]string{}
	for _, line := range program.Lines(output) {
		const summary = len("YXcstpoguax ")
		if operation, name, found := strings.Cut(line[min(summary, len(line)):], " "); found && slices.Contains([]string{"send", "recv", "del."}, operation) {
			kind := cmp.Or(map[string]string{"del.": "deleted"}[operation], "copied")
			names[kind] = append(names[kind], name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	report := value.NewDict()
	for _, kind := range []string{"copied", "deleted"} {
		slices.Sort(names[kind])
		report.Set(kind, value.String(cmp.Or(strings.Join(names[kind], "\n"), "N/A")))
	}
	return report
}

// outspoken takes --quiet out of options, since it would hide what there is to copy.
func outspoken(options []string) (kept []string) {
	cluster := regexp.MustCompile(`^(-[^-efBTM@q]*)q+`) // After those letters comes a value.
	for _, option := range options {
		if rest := cluster.ReplaceAllString(option, "$1"); option != "--quiet" && (rest != "-" || option == "-") {
			kept = append(kept, rest)
		}
	}
	return kept
}

func synchronized(c *state.Context, a *args) (state.Result, error) {
	pending, exists := state.Result{Status: state.Pending, Comment: a.Name + " is set to be synchronized"}, files.Exists(c.Host, a.Name)
	more := append(outspoken(a.More), "--out-format=%i %o %n")
	copying, err := a.Copy(c.Host, a.Source, a.Name, more...)
	trial, _ := a.Copy(c.Host, a.Source, a.Name, append(more, "--dry-run")...)
	switch {
	case err != nil:
		return state.Result{}, err
	case !exists && !a.Force && !a.Prepare:
		return state.Result{}, system.Missing("Destination directory %s was not found.", a.Name)
	case strings.HasPrefix(a.Source, "/") && !strings.ContainsAny(a.Source, "*?[") && !files.Exists(c.Host, a.Source):
		return state.Result{}, system.Missing("The source %s was not found.", a.Source)
	case exists:
		output, err := trial.Output(c.Host)
		if pending.Changes = changes(output); err != nil || !pending.Changed() {
			return state.Done("%s is already synchronized", a.Name), err
		}
	}
	if a.DryRun {
		return pending.With(nil), nil
	}
	return c.Change(state.Change{Comment: pending.Comment, Changes: pending.Changes, Apply: func(w system.Writer) (state.Result, error) {
		if !exists && a.Prepare {
			if err := files.MakeDirs(w, a.Name, files.Attrs{}); err != nil {
				return state.Result{}, err
			}
		}
		result, err := copying.Run(w)
		return state.Done("%s has been synchronized", a.Name).With(changes(result.Stdout)), err
	}})
}
