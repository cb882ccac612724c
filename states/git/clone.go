package git

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type presentArgs struct {
	Name  string `arg:"name" doc:"The absolute path of the repository."`
	Force bool   `arg:"force=False" doc:"Empty a folder that is not a repository."`
	Bare  bool   `arg:"bare=True" doc:"Make it with no working tree."`
	git.Layout
	git.As
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	if !filepath.IsAbs(a.Name) {
		return state.Result{}, fmt.Errorf("%q is not an absolute path", a.Name)
	}
	if err := a.At(a.Name).RefusePlanted(c.Host); err != nil {
		return state.Result{}, err
	}
	if isRepo(c.Host, a.Name, a.Bare) {
		return state.Result{}, nil
	}
	old, err := clutter(c.Host, a.Name, a.Force, "force")
	if err != nil {
		return state.Result{}, err
	}
	kind, changes := strings.Join(program.When(a.Bare, "bare "), "")+"repository", value.NewDict().Set("new", value.String(a.Name))
	if len(old) > 0 {
		changes.Set("forced init", value.True)
	}
	return perform(c, a.At(a.Name), state.Done("New %s would be created", kind).With(changes), func(j *job) {
		j.create(old, slices.Concat([]string{"init"}, program.When(a.Bare, "--bare"), a.Options()), func() {
			j.did("Initialized %s in %s", kind, a.Name)
		})
		j.changes = changes
	})
}

type clonedArgs struct {
	sourceArgs
	Branch string     `arg:"branch=None" doc:"The branch to have checked out."`
	_      call.Order `arg:"name target branch user password identity https_user https_pass"`
}

func cloned(c *state.Context, a *clonedArgs) (state.Result, error) {
	repo, err := a.open(c, a.Branch)
	if err != nil {
		return state.Result{}, err
	}
	if !isRepo(c.Host, a.Target, false) {
		changes := value.NewDict().Set("new", a.arrow())
		where := a.Target + strings.Join(program.When(a.Branch != "", " with branch '"+a.Branch+"'"), "")
		return perform(c, repo, state.Done("%s would be cloned to %s", git.Redact(a.Name), where).With(changes), func(j *job) {
			j.create(nil, slices.Concat([]string{"clone"}, program.When(a.Branch != "", "--branch", a.Branch), []string{"--", a.Name}), func() {
				j.did("%s cloned to %s", git.Redact(a.Name), where)
			})
			j.changes = changes
		})
	}
	if a.Branch == "" {
		return state.Done("Repository already exists at %s", a.Target), nil
	}
	current, err := repo.Branch(c.Host)
	if err != nil || current == a.Branch {
		return state.Done("Repository already exists at %s and is checked out to branch '%s'", a.Target, a.Branch), err
	}
	changes := value.NewDict().Set("branch", moved(cmp.Or(current, "HEAD"), a.Branch))
	return perform(c, repo, state.Done("Branch would be changed to '%s'", a.Branch).With(changes), func(j *job) {
		j.run("checkout", a.Branch, "--")
		j.did("Branch changed to '%s'", a.Branch)
		j.changes = changes
	})
}
