package git

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func worktreeFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("git.is_worktree", "Tells whether a path is in a further working tree of a repository.", isWorktree),
		call.Declare("git.list_worktrees", "Describes the working trees of a repository.", listWorktrees),
		call.Declare("git.worktree_add", "Adds a working tree.", worktreeAdd),
		call.Declare("git.worktree_prune", "Forgets the working trees that are gone.", func(c *minion.Context, a *pruneArgs) (value.Value, error) {
			return asText(a.git(c, "worktree", "prune").with(a.DryRun, "--dry-run").with(a.Verbose, "--verbose").
				with(a.Expire != "", "--expire="+a.Expire).tell())
		}),
		call.Declare("git.worktree_rm", "Removes a further working tree, or a folder in one. `git.worktree_prune` then forgets the tree.", worktreeRemove),
	}
}

type (
	worktreesArgs struct {
		dirArgs
		Stale bool       `arg:"stale=False" doc:"Only those that are gone."`
		All   bool       `arg:"all=False" doc:"Those that are gone too."`
		_     call.Order `arg:"cwd stale user password"`
	}
	worktreeArgs struct {
		dirArgs
		Path   string     `arg:"worktree_path" doc:"Where to put it."`
		Ref    string     `arg:"ref=None" doc:"The revision."`
		Reset  bool       `arg:"reset_branch=None" doc:"Reset the branch if it exists."`
		Force  bool       `arg:"force=None" doc:"Even if the branch is checked out elsewhere."`
		Detach bool       `arg:"detach=False" doc:"Be on no branch."`
		Branch string     `arg:"branch=None" doc:"The branch to create."`
		_      call.Order `arg:"cwd worktree_path ref reset_branch force detach opts git_opts user password ignore_retcode"`
	}
	pruneArgs struct {
		dirArgs
		DryRun  bool       `arg:"dry_run=False" doc:"Change nothing."`
		Verbose bool       `arg:"verbose=True" doc:"Name them."`
		Expire  string     `arg:"expire=None" doc:"Only those older than this."`
		_       call.Order `arg:"cwd dry_run verbose expire opts git_opts user password ignore_retcode"`
	}
)

func isWorktree(c *minion.Context, a *plainArgs) (value.Value, error) {
	folder, _ := a.git(c, "rev-parse", "--absolute-git-dir").ask() // What is in no repository is in none of its trees.
	return value.Bool(folder != "" && files.Exists(c.Host, filepath.Join(folder, "commondir"))), nil
}

func listWorktrees(c *minion.Context, a *worktreesArgs) (value.Value, error) {
	said, err := a.git(c, "worktree", "list", "--porcelain").ask()
	all := value.NewDict()
	for block := range strings.SplitSeq(said, "\n\n") {
		fields := map[string]string{}
		for _, line := range program.Lines(block) {
			name, text, _ := strings.Cut(line, " ")
			fields[name] = text
		}
		tree := value.NewDict().Set("HEAD", value.String(fields["HEAD"])).Set("detached", value.Bool(fields["branch"] == "")).Set("branch", value.None)
		if fields["branch"] != "" {
			tree.Set("branch", value.String(strings.TrimPrefix(fields["branch"], "refs/heads/")))
		}
		if stale := !files.IsDir(c.Host, fields["worktree"]); a.All || stale == a.Stale {
			all.Set(fields["worktree"], tree.Set("stale", value.Bool(stale)))
		}
	}
	return all, err
}

func worktreeAdd(c *minion.Context, a *worktreeArgs) (value.Value, error) {
	command := a.git(c, "worktree", "add").with(a.Force, "--force").with(a.Detach, "--detach")
	if !a.Detach {
		command.with(!a.Reset, "-b").with(a.Reset, "-B").on(cmp.Or(a.Branch, filepath.Base(a.Path)))
	}
	return asText(command.on(a.Path, a.Ref).tell())
}

func worktreeRemove(c *minion.Context, a *plainArgs) (value.Value, error) {
	if inside, err := isWorktree(c, a); !value.Truth(inside) {
		return nil, cmp.Or(err, fmt.Errorf("%s is not in a further working tree", a.Dir))
	}
	return c.Answer(func(w system.Writer) error { return files.RemoveAll(w, filepath.Clean(a.Dir)) }, value.True)
}
