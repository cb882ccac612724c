package git

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// checkout is how a working tree stands. Any of its texts may be "".
type checkout struct {
	head, branch, upstream, address string
	dirty                           bool
}

func inspect(h *system.Host, repo git.Repo, remote string) (c checkout, err error) {
	if c.branch, err = repo.Branch(h); err != nil {
		return c, err
	}
	var failures [3]error
	if c.branch != "" {
		c.upstream, failures[0] = repo.Upstream(h, c.branch)
	}
	c.address, failures[1] = repo.RemoteURL(h, remote)
	c.dirty, failures[2] = repo.Dirty(h)
	c.head = repo.Commit(h, "HEAD")
	return c, errors.Join(failures[:]...)
}

// update is the way from a checkout to a goal.
type update struct {
	goal
	local checkout
	// base is where the branch that is to move stands, or "" for a new one.
	base                              string
	newTags, staleTags                []string
	fetches, switches, tracks, resets bool
	lacksSubmodules                   bool
}

func (g goal) plan(h *system.Host) (u update, err error) {
	u.goal = g
	if u.local, err = inspect(h, g.repo, g.Remote); err != nil {
		return u, err
	}
	refs, err := g.repo.OwnRefs(h)
	if g.FetchTags && g.Depth == 0 {
		u.newTags = glob.Filter(g.RefspecTag, g.refs.Lacking(refs, "refs/tags/"))
	}
	if g.SyncTags {
		u.staleTags = refs.Lacking(g.refs, "refs/tags/")
	}
	// As in Salt, uncommitted work at the right commit stays on its branch.
	spared := u.local.dirty && g.reached(u.local.head) && g.ForceReset != value.Value(value.True)
	u.base, u.switches = u.local.head, g.UpdateHead && g.Branch != "" && g.Branch != u.local.branch && !spared && g.wanted.Commit != ""
	u.tracks = g.UpdateHead && !spared
	if u.switches {
		u.base = refs.IDs["refs/heads/"+g.Branch]
	}
	behind := g.upstream() != "" && refs.IDs["refs/remotes/"+g.upstream()] != g.wanted.Commit
	u.fetches = g.wanted.Commit != "" && (behind || len(u.newTags) > 0 || g.repo.Commit(h, g.wanted.Commit) == "")
	u.resets = g.UpdateHead && u.local.dirty && g.ForceReset == value.Value(value.True)
	if err == nil && g.Submodules && u.tracks && !u.moves() {
		var lagging []string
		lagging, err = g.repo.LaggingSubmodules(h, false)
		u.lacksSubmodules = len(lagging) > 0
	}
	return u, err
}

func (u update) moves() bool { return u.UpdateHead && !u.reached(u.base) }

// forced reports whether the move is other than forward. Before a fetch, it may not know.
func (u update) forced(h *system.Host) bool {
	if !u.moves() {
		return u.resets
	}
	target := u.repo.Commit(h, u.wanted.Commit)
	return u.base != "" && target != "" && !u.repo.Precedes(h, u.base, target)
}

// cleans reports whether changes to tracked files have to go.
func (u update) cleans() bool { return u.resets || u.local.dirty && u.moves() && u.base != "" }

// discards is cleans, or a forced checkout that does the same.
func (u update) discards() bool { return u.cleans() || u.local.dirty && u.switches && u.ForceCheckout }

func (u update) refusal(h *system.Host) error {
	if !u.forced(h) && !u.cleans() || value.Truth(u.ForceReset) {
		return nil
	}
	return fmt.Errorf("moving %s from %s to %s would discard commits or changes: set force_reset to allow that", u.Target, git.Short(u.base), git.Short(u.wanted.Commit))
}

func (u update) forecast(h *system.Host) (actions []string, changes *value.Dict) {
	changes = value.NewDict()
	would := func(needed bool, format string, args ...any) {
		if needed {
			actions = append(actions, fmt.Sprintf(format, args...))
		}
	}
	would(u.local.address != u.Name, "Remote '%s' would be set to %s", u.Remote, git.Redact(u.Name))
	would(len(u.staleTags) > 0, "Tags that the remote lacks would be removed")
	would(u.fetches, "Remote '%s' would be fetched", u.Remote)
	would(u.switches, "Branch '%s' would be checked out", u.Branch)
	would(u.moves(), "Repository would be updated from %s to %s", git.Short(u.local.head), git.Short(u.wanted.Commit))
	would(u.discards(), "Uncommitted changes would be discarded")
	would(u.tracks && !u.switches && u.local.branch != "" && u.local.head != "" && u.local.upstream != u.upstream(), "Tracking branch would be changed")
	would(u.lacksSubmodules, "Submodules would be updated")
	if u.UpdateHead && !u.reached(u.local.head) {
		changes.Set("revision", moved(u.local.head, u.wanted.Commit))
	}
	if u.forced(h) {
		changes.Set("forced update", value.True)
	}
	if u.lacksSubmodules {
		submodulesFilled(changes)
	}
	return actions, changes
}

func (g goal) update(c *state.Context) (state.Result, error) {
	u, err := g.plan(c.Host)
	if err == nil {
		err = u.refusal(c.Host)
	}
	if err != nil {
		return state.Result{}, err
	}
	current := "Repository " + g.Target + " is up-to-date"
	if u.local.dirty && !u.resets {
		current += ", but with uncommitted changes. Set 'force_reset' to True to purge uncommitted changes."
	}
	actions, changes := u.forecast(c.Host)
	if len(actions) == 0 {
		return state.Result{Comment: current}, nil
	}
	return perform(c, g.repo, state.Result{Comment: sentences(actions), Changes: changes}, func(j *job) {
		u.download(j)
		if j.err = cmp.Or(j.err, u.refusal(j.w.Host())); j.err == nil && u.tracks {
			u.move(j)
		}
		if head := g.repo.Commit(j.w.Host(), "HEAD"); head != u.local.head {
			j.changes.Set("revision", moved(u.local.head, head))
		} else if j.err == nil {
			j.actions = []string{current + "\n\nChanges made: " + sentences(j.actions)}
		}
	})
}

func (u update) download(j *job) {
	name := git.Redact(u.Name)
	if u.local.address != u.Name {
		j.setRemote(u.Remote, u.local.address, u.Name)
		j.did("Remote '%s' changed from %s to %s", u.Remote, git.Redact(u.local.address), name)
	}
	if len(u.staleTags) > 0 {
		j.run(append([]string{"tag", "--delete", "--"}, u.staleTags...)...)
		j.did("The following tags were removed from the local checkout: %s", strings.Join(u.staleTags, ", "))
		j.changes.Set("deleted_tags", value.StringList(u.staleTags...))
	}
	if !u.fetches {
		return
	}
	branches := "refs/heads/" + u.RefspecBranch + ":refs/remotes/" + u.Remote + "/" + u.RefspecBranch
	tags := "+refs/tags/" + u.RefspecTag + ":refs/tags/" + u.RefspecTag
	u.fetch(j, append([]string{branches}, program.When(u.FetchTags || u.wanted.Tag != "", tags)...)...)
	if j.did("%s was fetched, resulting in updated refs", name); len(u.newTags) > 0 && j.err == nil {
		j.changes.Set("new_tags", value.StringList(u.newTags...))
	}
}

func (u update) move(j *job) {
	// Salt's real run calls a discard forced too, if it has the commit already.
	forced := u.forced(j.w.Host()) || u.cleans() && !u.fetches
	checkout := slices.Clip(append([]string{"checkout"}, program.When(u.ForceCheckout, "--force")...))
	if u.switches && u.base == "" {
		j.run(append(checkout, "-b", u.Branch, cmp.Or(u.upstream(), u.wanted.Commit), "--")...)
		j.did("New branch '%s' was checked out, with %s as a starting point", u.Branch, u.place())
	} else if u.switches {
		j.run(append(checkout, u.Branch, "--")...)
		j.did("'%s' was checked out", u.Branch)
	}
	if u.discards() {
		j.run("reset", "--hard", "HEAD", "--")
		j.did("Uncommitted changes were discarded")
	}
	if forced {
		if j.run("reset", "--hard", u.wanted.Commit, "--"); j.err == nil {
			j.changes.Set("forced update", value.True)
		}
		j.did("Repository was hard-reset to %s", u.place())
	}
	if !u.reached(u.repo.Commit(j.w.Host(), "HEAD")) {
		if j.run("merge", "--ff-only", u.wanted.Commit); u.upstream() == "" {
			j.did("Repository was reset to %s (fast-forward)", u.Rev)
		} else {
			j.did("Repository was fast-forwarded to %s", u.place())
		}
	}
	u.track(j)
	if u.updateSubmodules(j); u.lacksSubmodules && j.err == nil {
		j.did("Submodules were updated")
		submodulesFilled(j.changes)
	}
}
