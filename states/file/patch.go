package file

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/patch"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/words"
)

type patchArgs struct {
	Name   string      `arg:"name" doc:"The file or folder to patch."`
	Source value.Value `arg:"source" doc:"The patch: a URL or a path. Of a list, the first that exists."`
	source.Args
	Template call.Optional `arg:"template=None" doc:"The engine that renders the patch, such as jinja."`
	templateArgs
	Options    string       `arg:"options=''" doc:"More options for the patch program."`
	RejectFile string       `arg:"reject_file=None" doc:"Where to save the hunks that do not apply."`
	Strip      int          `arg:"strip=None" doc:"How many leading folders to drop from the names in the patch."`
	Saltenv    string       `arg:"saltenv=None" doc:"The environment of the source, if not the state's."`
	_          call.Ignored `arg:"hash=None"`
	_          call.Ignored `arg:"dry_run_first=None"`
	_          call.Strays  `arg:"**kwargs"`
}

func applyPatch(c *state.Context, a *patchArgs) (state.Result, error) {
	p, err := a.read(c)
	if err != nil {
		return state.Result{}, err
	}
	trial, err := process.Query(c.Host, p.Command(c.Host, "--forward", "--batch", "--dry-run"))
	if err != nil {
		return state.Result{}, err
	}
	if trial.Code != 0 {
		if undo, err := process.Query(c.Host, p.Command(c.Host, "--reverse", "--force", "--dry-run")); err != nil || undo.Code == 0 {
			return state.Done("Patch was already applied"), err
		}
		return a.reject(c, p, trial)
	}
	return c.Change(state.Change{
		Comment: "The patch would be applied",
		Changes: trial.Dict(),
		Apply: func(w system.Writer) (state.Result, error) {
			ran, err := p.Apply(w, "--forward", "--batch", "--reject-file=-")
			if ran.Code != 0 {
				return state.Fail("Failed to apply patch").With(ran.Dict()), err
			}
			return state.Done("Patch successfully applied").With(ran.Dict()), err
		},
	})
}

func (a *patchArgs) reject(c *state.Context, p *patch.Patch, trial process.Result) (state.Result, error) {
	failure := system.Unforeseen(fmt.Errorf("Patch would not apply cleanly, no changes made:\n%s", strings.TrimSpace(trial.Stdout+trial.Stderr)))
	if a.RejectFile == "" {
		return state.Result{}, failure
	}
	return c.Change(state.Change{
		Expect:  state.NothingNew,
		Preview: func() (state.Result, error) { return state.Result{}, failure },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Result{}, files.WithTemp(w, "", "", files.Content{}, files.Attrs{}, func(discarded string) error {
				_, err := process.Run(w, p.Command(c.Host, "--forward", "--batch", "--output="+discarded, "--reject-file="+a.RejectFile))
				return cmp.Or(err, failure)
			})
		},
	})
}

func (a *patchArgs) read(c *state.Context) (*patch.Patch, error) {
	path, err := absolute(c, a.Name)
	if err != nil {
		return nil, err
	}
	if path, err = files.Resolve(c.Host, path); err != nil {
		return nil, err
	}
	info, err := files.Stat(c.Host, path)
	if info == nil {
		return nil, cmp.Or(err, system.Missing("%s does not exist", a.Name))
	}
	options, err := words.Split(a.Options)
	if err != nil {
		return nil, call.BadArgument("options", "%v", err)
	}
	for _, option := range options {
		if slices.ContainsFunc([]string{"-N", "--forward", "-r", "--reject-file", "-o", "--output"}, func(own string) bool { return strings.HasPrefix(option, own) }) {
			return nil, call.BadArgument("options", "The following CLI options are not allowed: %s", option)
		}
	}
	p := &patch.Patch{Options: append([]string{fmt.Sprintf("--strip=%d", a.Strip)}, options...), Target: path}
	theirs := &state.Context{Context: source.InEnv(c.Context, a.Saltenv)}
	spec, err := source.Choose(theirs.Context, a.Source, a.Spec(""))
	if err == nil {
		p.Text, err = (&textSourceArgs{Template: a.Template, templateArgs: a.templateArgs}).render(theirs, spec)
	}
	return p, err
}
