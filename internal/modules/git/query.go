package git

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system/git"
	"pinch/internal/value"
)

func queryFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("git.version", "Gives the version of the git program.", version),
		call.Declare("git.current_branch", "Gives the branch that is checked out, or 'HEAD'.", func(c *minion.Context, a *plainArgs) (value.Value, error) {
			branch, err := a.At(a.Dir).Branch(c.Host)
			return asText(cmp.Or(branch, "HEAD"), err)
		}),
		call.Declare("git.revision", "Gives the ID of a revision.", func(c *minion.Context, a *revisionArgs) (value.Value, error) {
			return asText(a.git(c, "rev-parse").with(a.Short, "--short").on(a.Rev).ask())
		}),
		call.Declare("git.rev_parse", "Runs `git rev-parse`.", func(c *minion.Context, a *parseArgs) (value.Value, error) {
			return asText(a.git(c, "rev-parse").on(a.Rev).ask())
		}),
		call.Declare("git.describe", "Names a revision by the nearest tag.", func(c *minion.Context, a *describeArgs) (value.Value, error) {
			return asText(a.git(c, "describe", "--always").on(a.Rev).ask())
		}),
		call.Declare("git.list_branches", "Lists the local branches, or the remote ones.", func(c *minion.Context, a *branchesArgs) (value.Value, error) {
			return asList(a.git(c, "for-each-ref", "--format=%(refname:short)").with(a.Remote, "refs/remotes").with(!a.Remote, "refs/heads").ask())
		}),
		call.Declare("git.list_tags", "Lists the tags.", func(c *minion.Context, a *plainArgs) (value.Value, error) {
			return asList(a.git(c, "for-each-ref", "--format=%(refname:short)", "refs/tags").ask())
		}),
		call.Declare("git.status", "Lists the files that are new, modified, deleted and untracked.", status),
		call.Declare("git.diff", "Runs `git diff`.", diff),
		call.Declare("git.merge_base", "Gives the common ancestor of revisions, or tells whether one precedes the other.", mergeBase),
		call.Declare("git.merge_tree", "Shows what a merge of two revisions would give.", mergeTree),
	}
}

type (
	plainArgs struct {
		dirArgs
		_ call.Order `arg:"cwd user password ignore_retcode"`
	}
	versionArgs struct {
		Parts bool `arg:"versioninfo=False" doc:"Give a list of its parts."`
	}
	describeArgs struct {
		dirArgs
		Rev string     `arg:"rev='HEAD'" doc:"The revision."`
		_   call.Order `arg:"cwd rev user password ignore_retcode"`
	}
	revisionArgs struct {
		dirArgs
		Rev   string     `arg:"rev='HEAD'" doc:"The revision."`
		Short bool       `arg:"short=False" doc:"Abbreviate it."`
		_     call.Order `arg:"cwd rev short user password ignore_retcode"`
	}
	parseArgs struct {
		dirArgs
		Rev string     `arg:"rev=None" doc:"The revision."`
		_   call.Order `arg:"cwd rev opts git_opts user password ignore_retcode"`
	}
	branchesArgs struct {
		dirArgs
		Remote bool       `arg:"remote=False" doc:"The remote ones."`
		_      call.Order `arg:"cwd remote user password ignore_retcode"`
	}
	diffArgs struct {
		dirArgs
		First   string          `arg:"item1=None" doc:"A revision, or with no_index a path."`
		Second  string          `arg:"item2=None" doc:"Another one."`
		NoIndex bool            `arg:"no_index=False" doc:"Compare two paths."`
		Cached  bool            `arg:"cached=False" doc:"Compare what is staged."`
		Paths   shell.CommaList `arg:"paths=None" doc:"Only these paths."`
		_       call.Order      `arg:"cwd item1 item2 opts git_opts user password no_index cached paths"`
	}
	mergeBaseArgs struct {
		dirArgs
		Refs        shell.CommaList `arg:"refs=None" doc:"The revisions."`
		Octopus     bool            `arg:"octopus=False" doc:"For a merge of them all."`
		IsAncestor  bool            `arg:"is_ancestor=False" doc:"Tell whether the first precedes the second."`
		Independent bool            `arg:"independent=False" doc:"The first that no other one holds."`
		ForkPoint   string          `arg:"fork_point=None" doc:"Find where they left this reference."`
		All         bool            `arg:"all=False" doc:"List every best ancestor."`
		_           call.Order      `arg:"cwd refs octopus is_ancestor independent fork_point opts git_opts user password ignore_retcode"`
	}
	mergeTreeArgs struct {
		dirArgs
		First  string     `arg:"ref1" doc:"A revision."`
		Second string     `arg:"ref2" doc:"Another one."`
		Base   string     `arg:"base=None" doc:"Their ancestor. By default the best one."`
		_      call.Order `arg:"cwd ref1 ref2 base user password ignore_retcode"`
	}
)

func version(c *minion.Context, a *versionArgs) (value.Value, error) {
	said, err := git.Repo{}.Ask(c.Host, "--version")
	if said = strings.TrimPrefix(said, "git version "); !a.Parts {
		return asText(said, err)
	}
	parts := value.NewList()
	for part := range strings.SplitSeq(said, ".") {
		if n, isNumber := value.ParseInt(part, 10); isNumber {
			parts.Append(n)
		} else {
			parts.Append(value.String(part))
		}
	}
	return parts, err
}

func status(c *minion.Context, a *plainArgs) (value.Value, error) {
	said, err := a.git(c, "status", "-z", "--porcelain").ask()
	kinds, all := map[string]string{"M": "modified", "D": "deleted", "A": "new", "??": "untracked"}, value.NewDict()
	for entries := strings.Split(said, "\x00"); len(entries) > 0; entries = entries[1:] {
		if entry := entries[0]; len(entry) > len("XY ") {
			code := strings.TrimSpace(entry[:2])
			if strings.ContainsAny(code, "RC") && len(entries) > 1 { // The old name follows.
				entries = entries[1:]
			}
			kind := cmp.Or(kinds[code], code)
			all.Set(kind, value.NewList(append(value.Items(all.Get(kind)), value.String(entry[3:]))...))
		}
	}
	return all, err
}

func diff(c *minion.Context, a *diffArgs) (value.Value, error) {
	command := a.git(c, "diff").with(a.NoIndex, "--no-index").with(a.Cached, "--cached").on(a.First, a.Second)
	return asText(command.with(len(a.Paths) > 0, append([]string{"--"}, a.Paths...)...).ask())
}

func mergeBase(c *minion.Context, a *mergeBaseArgs) (value.Value, error) {
	if a.IsAncestor {
		if len(a.Refs) != 2 {
			return nil, call.BadArgument("refs", "is_ancestor needs two revisions")
		}
		base, err := a.git(c, "merge-base").on(a.Refs...).ask()
		return value.Bool(base != "" && base == a.At(a.Dir).Commit(c.Host, a.Refs[0])), err
	}
	command := a.git(c, "merge-base").with(a.All, "--all").with(a.Octopus, "--octopus").with(a.Independent, "--independent")
	said, err := command.with(a.ForkPoint != "", "--fork-point").on(a.ForkPoint).on(a.Refs...).ask()
	if a.All {
		return asList(said, err)
	}
	first, _, _ := strings.Cut(said, "\n")
	return asText(first, err)
}

func mergeTree(c *minion.Context, a *mergeTreeArgs) (_ value.Value, err error) {
	if a.Base == "" {
		if a.Base, err = a.git(c, "merge-base").on(a.First, a.Second).ask(); err != nil {
			return nil, err
		}
	}
	return asText(a.git(c, "merge-tree").on(a.Base, a.First, a.Second).ask())
}
