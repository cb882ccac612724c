package git

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type detachedArgs struct {
	sourceArgs
	Rev string `arg:"rev" doc:"A branch, a tag or a commit."`
	checkoutArgs
	Fetch     bool       `arg:"fetch_remote=True" doc:"Ask the remote where a branch or a tag is now."`
	HardReset bool       `arg:"hard_reset=False" doc:"Discard changes to tracked files."`
	_         call.Order `arg:"name rev target remote user password force_clone force_checkout fetch_remote hard_reset submodules identity https_user https_pass"`
}

// resolve returns the wanted commit, which the checkout may not have yet.
func (a *detachedArgs) resolve(h *system.Host, repo git.Repo, exists bool) (string, error) {
	if exists {
		known := repo.Commit(h, "refs/remotes/"+a.Remote+"/"+a.Rev)
		if known == "" {
			known = repo.Commit(h, a.Rev)
		}
		if known != "" && (!a.Fetch || strings.HasPrefix(known, a.Rev)) {
			return known, nil
		}
		if !a.Fetch {
			return "", system.Missing("%s does not have the revision %s, and fetch_remote is off", a.Target, a.Rev)
		}
	}
	refs, err := repo.Outside().ListRefs(h, a.Name)
	if err != nil {
		return "", err
	}
	wanted, err := refs.Find(a.Rev)
	return wanted.Commit, err
}

func detached(c *state.Context, a *detachedArgs) (state.Result, error) {
	repo, err := a.open(c, a.Rev, a.Remote)
	if err != nil {
		return state.Result{}, err
	}
	exists := isRepo(c.Host, a.Target, false)
	wanted, err := a.resolve(c.Host, repo, exists)
	if err != nil {
		return state.Result{}, err
	}
	if exists {
		return a.update(c, repo, wanted)
	}
	old, err := clutter(c.Host, a.Target, a.ForceClone, "force_clone")
	if err != nil {
		return state.Result{}, err
	}
	return perform(c, repo, state.Done("Repository %s would be cloned to %s", git.Redact(a.Name), a.Target), func(j *job) {
		if len(old) > 0 {
			j.changes.Set("forced clone", value.True)
		}
		j.create(old, []string{"clone", "--origin", a.Remote, "--", a.Name}, func() {
			j.did("%s cloned to %s", git.Redact(a.Name), a.Target)
			a.checkout(j, "", wanted)
		})
		a.updateSubmodules(j)
	})
}

func (a *detachedArgs) update(c *state.Context, repo git.Repo, wanted string) (state.Result, error) {
	local, err := inspect(c.Host, repo, a.Remote)
	reset := a.HardReset && local.dirty
	if reset && err == nil && local.head == wanted {
		reset, err = repo.Resettable(c.Host)
	}
	if err != nil {
		return state.Result{}, err
	}
	if local.head == wanted && local.address == a.Name && !reset {
		return a.keep(c, repo)
	}
	pending := state.Done("Commit ID %s would be checked out at %s", wanted, a.Target).With(value.NewDict().Set("HEAD", moved(local.head, wanted)))
	return perform(c, repo, pending, func(j *job) {
		if local.address != a.Name {
			j.setRemote(a.Remote, local.address, a.Name)
			j.did("Remote %s updated from '%s' to '%s'", a.Remote, git.Redact(local.address), git.Redact(a.Name))
		}
		if repo.Commit(c.Host, wanted) == "" {
			j.run("fetch", "--force", "--tags", "--", a.Remote)
			j.did("Remote %s was fetched, resulting in updated refs", a.Remote)
		}
		if reset {
			j.run("reset", "--hard", "HEAD", "--")
			j.did("Repository was reset to HEAD before checking out revision")
		}
		a.checkout(j, local.head, wanted)
		a.updateSubmodules(j)
	})
}

// keep is for a checkout at the right commit, whose submodules may have failed in an earlier run.
func (a *detachedArgs) keep(c *state.Context, repo git.Repo) (state.Result, error) {
	current := state.Done("Already checked out at correct revision")
	if !a.Submodules {
		return current, nil
	}
	lagging, err := repo.LaggingSubmodules(c.Host, true)
	if err != nil || len(lagging) == 0 {
		return current, err
	}
	return perform(c, repo, state.Done("Submodules would be updated").With(submodulesFilled(value.NewDict())), func(j *job) {
		a.updateSubmodules(j)
		// A submodule's own update command may move nothing.
		if still, _ := repo.LaggingSubmodules(c.Host, true); !slices.Equal(still, lagging) {
			submodulesFilled(j.changes)
		}
	})
}

func (a *detachedArgs) checkout(j *job, before, wanted string) {
	j.run(slices.Concat([]string{"checkout", "--detach"}, program.When(a.ForceCheckout, "--force"), []string{wanted, "--"})...)
	if j.did("Commit ID %s was checked out at %s", wanted, a.Target); j.err == nil {
		j.changes.Set("HEAD", moved(before, j.repo.Commit(j.w.Host(), "HEAD")))
	}
}

func (a *detachedArgs) updateSubmodules(j *job) {
	if a.Submodules {
		j.updateSubmodules()
		j.did("Submodules were updated")
	}
}
