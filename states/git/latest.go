package git

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type latestArgs struct {
	sourceArgs
	Rev    string `arg:"rev='HEAD'" doc:"The remote's branch, tag or commit."`
	Branch string `arg:"branch=None" doc:"The local branch. By default the one that is checked out."`
	checkoutArgs
	UpdateHead    bool        `arg:"update_head=True" doc:"Move the checkout. With False, only fetch."`
	ForceFetch    bool        `arg:"force_fetch=False" doc:"Fetch a history that was rewritten."`
	ForceReset    value.Value `arg:"force_reset=False" doc:"Discard local commits and changes. With 'remote-changes', only when the remote has moved."`
	Bare          bool        `arg:"bare=False" doc:"Keep no working tree."`
	Mirror        bool        `arg:"mirror=False" doc:"Keep a bare copy of all references."`
	FetchTags     bool        `arg:"fetch_tags=True" doc:"Fetch all tags."`
	SyncTags      bool        `arg:"sync_tags=True" doc:"Delete the tags that the remote does not have."`
	Depth         int         `arg:"depth=None" doc:"Clone only so many commits."`
	RefspecBranch string      `arg:"refspec_branch='*'" doc:"A pattern for the branches to fetch."`
	RefspecTag    string      `arg:"refspec_tag='*'" doc:"A pattern for the tags to fetch."`
	_             call.Order  `arg:"name target rev branch user password update_head force_checkout force_clone force_fetch force_reset submodules bare mirror remote fetch_tags sync_tags depth identity https_user https_pass refspec_branch refspec_tag"`
}

// goal is what git.latest is to reach.
type goal struct {
	*latestArgs
	repo   git.Repo
	refs   git.Refs
	wanted git.Revision
}

func latest(c *state.Context, a *latestArgs) (state.Result, error) {
	a.Rev, a.Bare = cmp.Or(a.Rev, "HEAD"), a.Bare || a.Mirror
	if a.Bare && a.Rev != "HEAD" {
		return state.Result{}, errors.New("'rev' does not go with 'bare' or 'mirror'")
	}
	repo, err := a.open(c, a.Rev, a.Branch, a.Remote)
	g := goal{latestArgs: a, repo: repo}
	if err == nil {
		g.refs, err = repo.Outside().ListRefs(c.Host, a.Name)
	}
	if err == nil {
		g.wanted, err = g.refs.Find(a.Rev)
	}
	switch {
	case err != nil:
		return state.Result{}, err
	case a.Depth > 0 && a.Rev != "HEAD" && g.wanted.Branch+g.wanted.Tag == "":
		return state.Result{}, call.BadArgument("depth", "with 'depth', 'rev' must name a branch or a tag")
	case !isRepo(c.Host, a.Target, a.Bare):
		return g.clone(c)
	case a.Bare:
		return g.updateBare(c)
	}
	return g.update(c)
}

// upstream is what the local branch should track, or "".
func (g goal) upstream() string {
	if g.wanted.Branch == "" {
		return ""
	}
	return g.Remote + "/" + g.wanted.Branch
}

func (g goal) place() string {
	switch name := cmp.Or(g.upstream(), g.wanted.Tag); {
	case g.Rev == "HEAD":
		return "remote HEAD (" + git.Short(g.wanted.Commit) + ")"
	case name != "":
		return name + " (" + git.Short(g.wanted.Commit) + ")"
	}
	return git.Short(g.wanted.Commit)
}

func (g goal) reached(commit string) bool { return strings.HasPrefix(commit, g.wanted.Commit) }

func (g goal) depth() []string { return program.When(g.Depth > 0, "--depth", strconv.Itoa(g.Depth)) }

func (g goal) clone(c *state.Context) (state.Result, error) {
	old, err := clutter(c.Host, g.Target, g.ForceClone, "force_clone")
	if err != nil {
		return state.Result{}, err
	}
	changes, name, how := value.NewDict().Set("new", g.arrow()), git.Redact(g.Name), ""
	if len(old) > 0 {
		changes.Set("forced clone", value.True)
	}
	command := []string{"clone", "--origin", g.Remote}
	if g.Mirror {
		command, how = []string{"clone", "--mirror"}, " as mirror"
	} else if g.Bare {
		command, how = []string{"clone", "--bare"}, " as bare repository"
	}
	named := g.Depth > 0 && g.Rev != "HEAD" && g.wanted.Branch+g.wanted.Tag != ""
	command = slices.Concat(command, g.depth(), program.When(named, "--branch", g.Rev), []string{"--", g.Name})
	return perform(c, g.repo, state.Done("Repository %s would be cloned to %s", name, g.Target).With(changes), func(j *job) {
		j.create(old, command, func() {
			if j.did("%s cloned to %s%s", name, g.Target, how); !g.Bare && g.wanted.Commit != "" {
				g.settleClone(j)
			}
		})
		if j.changes = changes; j.err != nil || g.wanted.Commit == "" {
			return
		}
		if !g.Bare {
			g.updateSubmodules(j)
		}
		j.changes.Set("revision", moved("", g.repo.Commit(j.w.Host(), "HEAD")))
	})
}

func (g goal) settleClone(j *job) {
	h := j.w.Host()
	if g.Branch != "" && g.repo.Commit(h, "refs/heads/"+g.Branch) == "" {
		j.run("checkout", "-b", g.Branch, cmp.Or(g.upstream(), g.wanted.Commit), "--")
		j.did("Branch '%s' checked out, with %s as a starting point", g.Branch, g.place())
	}
	if !g.reached(g.repo.Commit(h, "HEAD")) {
		j.run("reset", "--hard", g.wanted.Commit, "--")
		j.did("Repository was reset to %s", g.place())
	}
	g.track(j)
}

// track makes the branch that is checked out follow the wanted one, or none.
func (g goal) track(j *job) {
	local, err := inspect(j.w.Host(), g.repo, g.Remote)
	switch j.err = cmp.Or(j.err, err); {
	case local.branch == "" || local.upstream == g.upstream():
	case g.upstream() == "":
		j.run("branch", "--unset-upstream")
		j.did("Tracking branch was unset")
	case local.upstream == "":
		j.run("branch", "--set-upstream-to", g.upstream())
		j.did("Tracking branch was set to %s", g.upstream())
	default:
		j.run("branch", "--set-upstream-to", g.upstream())
		j.did("Tracking branch was updated to %s", g.upstream())
	}
}

func (g goal) updateSubmodules(j *job) {
	if g.Submodules {
		j.updateSubmodules()
	}
}

// fetch takes no depth, which would cut the new commits off from the old ones and make each update look forced.
func (g goal) fetch(j *job, refspecs ...string) {
	j.run(slices.Concat([]string{"fetch"}, program.When(g.ForceFetch, "--force"), []string{"--", g.Name}, refspecs)...)
}

func (g goal) updateBare(c *state.Context) (state.Result, error) {
	local, err := g.repo.OwnRefs(c.Host)
	var refspecs []string
	for ref, id := range g.refs.IDs {
		kept := g.Mirror && ref != "HEAD" || strings.HasPrefix(ref, "refs/heads/") || g.FetchTags && strings.HasPrefix(ref, "refs/tags/")
		if kept && local.IDs[ref] != id && !strings.HasSuffix(ref, "^{}") {
			refspecs = append(refspecs, ref+":"+ref)
		}
	}
	if err != nil || len(refspecs) == 0 {
		return state.Done("Repository %s is up-to-date", g.Target), err
	}
	return perform(c, g.repo, state.Done("Bare repository at %s would be fetched", g.Target), func(j *job) {
		g.fetch(j, refspecs...)
		j.did("Bare repository at %s was fetched, resulting in updated refs", g.Target)
		j.changes.Set("revision", moved(local.IDs["HEAD"], g.repo.Commit(j.w.Host(), "HEAD")))
	})
}
