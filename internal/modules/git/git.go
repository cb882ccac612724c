// Package git holds the execution functions for Git checkouts.
package git

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/git"
	"pinch/internal/value"
)

// Functions returns the git module.
func Functions() []*minion.Function {
	return append(commands(),
		call.Declare("git.version", "Gives the version of the git program.", version),
		call.Declare("git.current_branch", "Gives the branch that is checked out, or 'HEAD'.", currentBranch),
		call.Declare("git.revision", "Gives the ID of a revision.", revision),
		call.Declare("git.describe", "Names a revision by the nearest tag.", describe),
		call.Declare("git.checkout", "Checks out a revision.", checkout),
	)
}

type (
	dirArgs struct {
		Dir string `arg:"cwd" doc:"The checkout."`
	}
	runArgs struct {
		git.As
		_ call.Ignored `arg:"ignore_retcode=False"`
	}
	branchArgs struct {
		dirArgs
		runArgs
	}
	revArgs struct {
		dirArgs
		Rev string `arg:"rev='HEAD'" doc:"The revision."`
	}
	describeArgs struct {
		revArgs
		runArgs
	}
	revisionArgs struct {
		revArgs
		Short bool `arg:"short=False" doc:"Abbreviate it."`
		runArgs
	}
	checkoutArgs struct {
		dirArgs
		Rev   string `arg:"rev=None" doc:"The revision."`
		Force bool   `arg:"force=False" doc:"Discard changes that are in the way."`
		optionArgs
	}
)

func ask(c *minion.Context, repo git.Repo, rev string, args ...string) (value.Value, error) {
	if err := git.CheckNames(rev); err != nil {
		return nil, err
	}
	answer, err := repo.Ask(c.Host, append(args, rev)...)
	return value.String(answer), err
}

func version(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	answer, err := git.Repo{}.Ask(c.Host, "--version")
	return value.String(strings.TrimPrefix(answer, "git version ")), err
}

func currentBranch(c *minion.Context, a *branchArgs) (value.Value, error) {
	branch, err := a.At(a.Dir).Branch(c.Host)
	return value.String(cmp.Or(branch, "HEAD")), err
}

func revision(c *minion.Context, a *revisionArgs) (value.Value, error) {
	if a.Short {
		return ask(c, a.At(a.Dir), a.Rev, "rev-parse", "--short")
	}
	return ask(c, a.At(a.Dir), a.Rev, "rev-parse")
}

func describe(c *minion.Context, a *describeArgs) (value.Value, error) {
	return ask(c, a.At(a.Dir), a.Rev, "describe", "--always")
}

func checkout(c *minion.Context, a *checkoutArgs) (value.Value, error) {
	if a.Force {
		a.Options = append(a.Options, "--force")
	}
	return a.run(c, a.At(a.Dir), "checkout", a.Rev)
}
