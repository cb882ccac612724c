package git

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/git"
	"pinch/internal/value"
)

func changeFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("git.init", "Creates a repository.", func(c *minion.Context, a *initArgs) (value.Value, error) {
			if err := a.At(a.Dir).RefusePlanted(c.Host); err != nil {
				return nil, err
			}
			return asText(a.in(c, "", "init").with(true, a.Layout.Options()...).with(a.Bare, "--bare").on(a.Dir).run())
		}),
		call.Declare("git.add", "Stages a file.", func(c *minion.Context, a *fileArgs) (value.Value, error) {
			return asText(a.git(c, "add", "--verbose").with(true, "--", a.Path).run())
		}),
		call.Declare("git.rm", "Removes a file, and stages that.", func(c *minion.Context, a *fileArgs) (value.Value, error) {
			return asText(a.git(c, "rm").with(true, "--", a.Path).run())
		}),
		call.Declare("git.commit", "Commits what is staged, or one file.", func(c *minion.Context, a *commitArgs) (value.Value, error) {
			return asText(a.git(c, "commit", "--message="+a.Message).with(a.Path != "", "--", a.Path).run())
		}),
		call.Declare("git.branch", "Runs `git branch`.", func(c *minion.Context, a *branchArgs) (value.Value, error) {
			return asTrue(a.git(c, "branch").on(a.Name).run())
		}),
		call.Declare("git.tag", "Tags a revision.", func(c *minion.Context, a *tagArgs) (value.Value, error) {
			return asText(a.git(c, "tag").with(a.Message != "", "--message="+a.Message).on(a.Name, a.Ref).run())
		}),
		call.Declare("git.checkout", "Checks out a revision.", func(c *minion.Context, a *checkoutArgs) (value.Value, error) {
			return asText(a.git(c, "checkout").with(a.Force, "--force").on(a.Rev).tell())
		}),
		call.Declare("git.discard_local_changes", "Undoes the changes to tracked files that are not staged.", func(c *minion.Context, a *discardArgs) (value.Value, error) {
			return asText(a.git(c, "checkout").with(true, "--", a.Path).run())
		}),
		call.Declare("git.reset", "Runs `git reset`.", func(c *minion.Context, a *pullArgs) (value.Value, error) {
			return asText(a.git(c, "reset").login(&a.loginArgs, "").run())
		}),
		call.Declare("git.merge", "Runs `git merge`.", func(c *minion.Context, a *mergeArgs) (value.Value, error) {
			return asText(a.git(c, "merge").on(a.Rev).login(&a.loginArgs, "").run())
		}),
		call.Declare("git.rebase", "Runs `git rebase`.", func(c *minion.Context, a *rebaseArgs) (value.Value, error) {
			return asText(a.git(c, "rebase").on(a.Rev).run())
		}),
		call.Declare("git.stash", "Runs `git stash`.", func(c *minion.Context, a *stashArgs) (value.Value, error) {
			return asText(a.git(c, "stash", a.Action).run())
		}),
		call.Declare("git.symbolic_ref", "Reads or sets a symbolic reference.", func(c *minion.Context, a *symbolicArgs) (value.Value, error) {
			return asText(a.git(c, "symbolic-ref").on(a.Ref, a.Value).run())
		}),
		call.Declare("git.archive", "Writes a revision to a tar or zip file.", func(c *minion.Context, a *archiveArgs) (value.Value, error) {
			return asTrue(a.git(c, "archive", "--output="+a.Output, "--prefix="+a.Prefix).with(a.Format != "", "--format="+a.Format).on(a.Rev).run())
		}),
	}
}

type (
	initArgs struct {
		dirArgs
		git.Layout
		Bare bool       `arg:"bare=False" doc:"Make it with no working tree."`
		_    call.Order `arg:"cwd bare template separate_git_dir shared opts git_opts user password ignore_retcode"`
	}
	fileArgs struct {
		dirArgs
		Path string     `arg:"filename" doc:"The file."`
		_    call.Order `arg:"cwd filename opts git_opts user password ignore_retcode"`
	}
	commitArgs struct {
		dirArgs
		Message string     `arg:"message" doc:"The message."`
		Path    string     `arg:"filename=None" doc:"Commit only this file."`
		_       call.Order `arg:"cwd message opts git_opts user password filename ignore_retcode"`
	}
	branchArgs struct {
		dirArgs
		Name string     `arg:"name=None" doc:"The branch."`
		_    call.Order `arg:"cwd name opts git_opts user password ignore_retcode"`
	}
	tagArgs struct {
		dirArgs
		Name    string     `arg:"name" doc:"The tag."`
		Ref     string     `arg:"ref='HEAD'" doc:"The revision."`
		Message string     `arg:"message=None" doc:"The message of an annotated tag."`
		_       call.Order `arg:"cwd name ref message opts git_opts user password ignore_retcode"`
	}
	checkoutArgs struct {
		dirArgs
		Rev   string     `arg:"rev=None" doc:"The revision."`
		Force bool       `arg:"force=False" doc:"Discard changes that are in the way."`
		_     call.Order `arg:"cwd rev force opts git_opts user password ignore_retcode"`
	}
	discardArgs struct {
		dirArgs
		Path string     `arg:"path='.'" doc:"Only under this path."`
		_    call.Order `arg:"cwd path user password ignore_retcode"`
	}
	mergeArgs struct {
		dirArgs
		loginArgs
		Rev string     `arg:"rev=None" doc:"The revision. By default the upstream branch."`
		_   call.Order `arg:"cwd rev opts git_opts user password identity ignore_retcode"`
	}
	rebaseArgs struct {
		dirArgs
		Rev string     `arg:"rev='master'" doc:"The new base."`
		_   call.Order `arg:"cwd rev opts git_opts user password ignore_retcode"`
	}
	stashArgs struct {
		dirArgs
		Action string     `arg:"action='save'" doc:"Such as save, pop or list."`
		_      call.Order `arg:"cwd action opts git_opts user password ignore_retcode"`
	}
	symbolicArgs struct {
		dirArgs
		Ref   string     `arg:"ref" doc:"The reference, such as HEAD."`
		Value string     `arg:"value=None" doc:"Where it is to lead."`
		_     call.Order `arg:"cwd ref value opts git_opts user password ignore_retcode"`
	}
	archiveArgs struct {
		dirArgs
		Output string     `arg:"output" doc:"The file to write."`
		Rev    string     `arg:"rev='HEAD'" doc:"The revision."`
		Prefix string     `arg:"prefix=None" doc:"What to put before each name."`
		Format string     `arg:"format=None" doc:"By default, the file's name decides."`
		_      call.Order `arg:"cwd output rev prefix git_opts user password ignore_retcode"`
	}
)
