// Package rsync holds the state that copies a tree with rsync.
package rsync

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the rsync state.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("rsync.synchronized", "Copies a tree with `rsync --archive`.", synchronized)}
}

type args struct {
	Name         string   `arg:"name" doc:"The destination."`
	Source       string   `arg:"source" doc:"The source, as rsync spells it."`
	Delete       bool     `arg:"delete=False" doc:"Delete what the source does not have."`
	Force        bool     `arg:"force=False" doc:"Replace a folder that is not empty, and accept a missing destination."`
	Update       bool     `arg:"update=False" doc:"Keep files that are newer."`
	PasswordFile string   `arg:"passwordfile=None" doc:"A file with the password of an rsync daemon."`
	Exclude      []string `arg:"exclude=None" doc:"Patterns to leave out."`
	ExcludeFrom  string   `arg:"excludefrom=None" doc:"A file of such patterns."`
	Prepare      bool     `arg:"prepare=False" doc:"Create the destination."`
	DryRun       bool     `arg:"dryrun=False" doc:"Only report."`
	More         []string `arg:"additional_opts=None" doc:"More options for rsync."`
}

func (a *args) rsync(more ...string) program.Program {
	options := program.Options{"--archive", "--compress"}.Switch("--delete", a.Delete).Switch("--force", a.Force).Switch("--update", a.Update).
		Value("--password-file", a.PasswordFile).Value("--exclude", a.Exclude...).Value("--exclude-from", a.ExcludeFrom)
	return program.New("rsync", "rsync", slices.Concat(options, a.More, more, []string{"--out-format=%i %o %n", "--", a.Source, a.Name})...)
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

func synchronized(c *state.Context, a *args) (state.Result, error) {
	pending, exists := state.Result{Status: state.Pending, Comment: a.Name + " is set to be synchronized"}, files.Exists(c.Host, a.Name)
	switch {
	case strings.HasPrefix(a.Source, "salt://"):
		return state.Result{}, call.BadArgument("source", "pinch does not implement a salt:// source for rsync; use file.recurse")
	case !exists && !a.Force && !a.Prepare:
		return state.Result{}, system.Missing("Destination directory %s was not found.", a.Name)
	case strings.HasPrefix(a.Source, "/") && !strings.ContainsAny(a.Source, "*?[") && !files.Exists(c.Host, a.Source):
		return state.Result{}, system.Missing("The source %s was not found.", a.Source)
	case exists:
		output, err := a.rsync("--dry-run").Output(c.Host)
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
		result, err := a.rsync().Run(w)
		return state.Done("%s has been synchronized", a.Name).With(changes(result.Stdout)), err
	}})
}
