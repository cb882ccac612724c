// Package git holds the states for Git checkouts and configuration.
package git

import (
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the git states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("git.latest", "Keeps a branch of a checkout at a revision of its remote.", latest),
		state.Declare("git.cloned", "Clones a repository unless it is there, and checks out a branch.", cloned),
		state.Declare("git.detached", "Keeps a checkout at a revision, on no branch.", detached),
		state.Declare("git.present", "Creates an empty repository.", present),
		state.Declare("git.config_set", "Sets a key of Git's configuration.", configSet),
		state.Declare("git.config_unset", "Removes keys from Git's configuration.", configUnset),
	}
}

type (
	sourceArgs struct {
		Name   string `arg:"name" doc:"The address of the remote."`
		Target string `arg:"target" doc:"The absolute path of the checkout."`
		git.As
		git.Login
	}
	checkoutArgs struct {
		Remote        string `arg:"remote='origin'" doc:"The name of the remote."`
		ForceClone    bool   `arg:"force_clone=False" doc:"Empty a target that is not a repository."`
		ForceCheckout bool   `arg:"force_checkout=False" doc:"Check out although that discards changes."`
		Submodules    bool   `arg:"submodules=False" doc:"Update the submodules too."`
	}
)

func (a *sourceArgs) open(c *state.Context, names ...string) (git.Repo, error) {
	if !filepath.IsAbs(a.Target) {
		return git.Repo{}, fmt.Errorf("the target %q is not an absolute path", a.Target)
	}
	if err := program.Operands(append(names, a.Name)...); err != nil {
		return git.Repo{}, err
	}
	if err := a.At(a.Target).RefusePlanted(c.Host); err != nil {
		return git.Repo{}, err
	}
	if a.At(a.Target).IsCutShort(c.Host) {
		return git.Repo{}, system.InTheWay("the clone in %s has not finished its checkout: remove the folder, unless Git is still at work there", a.Target)
	}
	return a.At(a.Target).With(a.Login, a.Name, func(url string) (string, error) { return source.Read(c.Context, source.Spec{URL: url}) })
}

func (a *sourceArgs) arrow() value.Value { return value.String(git.Redact(a.Name) + " => " + a.Target) }

func isRepo(h *system.Host, dir string, bare bool) bool {
	if bare {
		return files.IsFile(h, filepath.Join(dir, "HEAD"))
	}
	return files.Exists(h, filepath.Join(dir, ".git"))
}

// clutter returns what is in the way of a new repository, or an error unless force allows to remove it.
func clutter(h *system.Host, dir string, force bool, argument string) (paths []string, err error) {
	if !files.Exists(h, dir) {
		return nil, nil
	}
	entries, err := files.ReadDir(h, dir)
	if len(entries) > 0 && (!force || filepath.Clean(dir) == "/") {
		return nil, system.InTheWay("%s is not empty, and is not a Git repository: set %s to remove what it holds", dir, argument)
	}
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths, err
}

// job runs git commands until one fails, and gathers what they did.
type job struct {
	repo    git.Repo
	w       system.Writer
	err     error
	actions []string
	changes *value.Dict
}

func (j *job) run(args ...string) {
	if j.err == nil {
		_, j.err = j.repo.Run(j.w, args...)
	}
}

func (j *job) updateSubmodules() {
	if j.err == nil {
		j.err = j.repo.UpdateSubmodules(j.w)
	}
}

func (j *job) did(format string, args ...any) {
	if j.err == nil {
		j.actions = append(j.actions, fmt.Sprintf(format, args...))
	}
}

// create runs a command that makes the repository in place of the clutter, and then settle. If either
// fails, both are undone, since a later run would take what they left for a repository with local changes.
func (j *job) create(clutter, args []string, settle func()) {
	j.err = files.SupplantIn(j.w, j.repo.Dir, clutter, func() (bool, error) {
		if halfDone, err := j.repo.Create(j.w, args...); err != nil {
			return halfDone, err
		}
		settle()
		return j.err != nil, j.err
	})
	if j.err != nil {
		j.actions = nil
	}
}

func (j *job) setRemote(name, old, address string) {
	if old == "" {
		j.run("remote", "add", "--", name, address)
	} else {
		j.run("remote", "set-url", "--", name, address)
	}
}

func sentences(actions []string) string {
	if len(actions) > 1 {
		return strings.Join(actions, ". ") + "."
	}
	return strings.Join(actions, "")
}

// perform makes one change of many commands. What they leave behind is unknown, but for the folder.
func perform(c *state.Context, repo git.Repo, pending state.Result, work func(*job)) (state.Result, error) {
	expect := func(f *system.Forecast) {
		f.ExpectAnything()
		if repo.Dir != "" {
			files.ExpectDirs(f, repo.Dir, files.Attrs{})
		}
	}
	return c.Change(state.Change{Comment: pending.Comment, Changes: pending.Changes, Expect: expect, Apply: func(w system.Writer) (state.Result, error) {
		j := &job{repo: repo, w: w, changes: value.NewDict()}
		switch work(j); {
		case j.err == nil:
			return state.Result{Comment: sentences(j.actions), Changes: j.changes}, nil
		case len(j.actions) == 0:
			return state.Result{}, j.err
		}
		return state.Fail("%v\n\nChanges already made: %s", j.err, sentences(j.actions)).With(j.changes), nil
	}})
}

// submodulesFilled is the change of a checkout that stays at its commit, without which onchanges would miss the new files.
func submodulesFilled(changes *value.Dict) *value.Dict {
	return changes.Set("submodules", value.String("updated"))
}

func orNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.String(text)
}

func moved(before, after string) *value.Dict { return state.OldNew(orNone(before), orNone(after)) }
