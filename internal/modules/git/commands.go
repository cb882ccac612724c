package git

import (
	"errors"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/value"
	"pinch/internal/words"
)

// commands pass their options on to a git command of the same name.
func commands() []*minion.Function {
	all := []*minion.Function{
		call.Declare("git.clone", "Clones a repository.", clone),
		call.Declare("git.rev_parse", "Runs `git rev-parse`.", func(c *minion.Context, a *parseArgs) (value.Value, error) {
			return a.run(c, a.At(a.Dir), "rev-parse", a.Rev)
		}),
		call.Declare("git.list_branches", "Lists the local branches, or the remote ones.", func(c *minion.Context, a *branchesArgs) (value.Value, error) {
			if a.Remote {
				return refs(c, a.At(a.Dir), "refs/remotes")
			}
			return refs(c, a.At(a.Dir), "refs/heads")
		}),
		call.Declare("git.list_tags", "Lists the tags.", func(c *minion.Context, a *branchArgs) (value.Value, error) {
			return refs(c, a.At(a.Dir), "refs/tags")
		}),
	}
	for _, name := range []string{"pull", "reset"} {
		all = append(all, call.Declare("git."+name, "Runs `git "+name+"`.", func(c *minion.Context, a *plainArgs) (value.Value, error) {
			repo, err := a.At(a.Dir).With(a.Login, "")
			if err != nil {
				return nil, err
			}
			return a.run(c, repo, name)
		}))
	}
	return all
}

type (
	optionArgs struct {
		Options []string         `arg:"opts=''" doc:"More options, split as a shell would."`
		_       call.Unsupported `arg:"git_opts=''"`
		runArgs
	}
	plainArgs struct {
		dirArgs
		optionArgs
		git.Login
	}
	parseArgs struct {
		dirArgs
		Rev string `arg:"rev=None" doc:"The revision."`
		optionArgs
	}
	branchesArgs struct {
		dirArgs
		Remote bool `arg:"remote=False" doc:"The remote ones."`
		runArgs
	}
	cloneArgs struct {
		dirArgs
		URL  string `arg:"url" doc:"The repository."`
		Name string `arg:"name=None" doc:"The folder to make in cwd. Unless set, cwd itself is the checkout."`
		optionArgs
		git.Login
	}
)

// run leaves out the names that are empty.
func (a *optionArgs) run(c *minion.Context, repo git.Repo, command string, names ...string) (value.Value, error) {
	line, err := words.Split(command + " " + strings.Join(a.Options, " "))
	if err = errors.Join(err, git.CheckNames(names...)); err != nil {
		return nil, err
	}
	for _, name := range names {
		if name != "" {
			line = append(line, name)
		}
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		said, err := repo.Run(w, line...)
		return value.String(said), err
	})
}

func clone(c *minion.Context, a *cloneArgs) (value.Value, error) {
	repo, err := a.At(a.Dir).With(a.Login, a.URL)
	if err != nil {
		return nil, err
	}
	if a.Name == "" {
		repo, a.Name = repo.Outside(), a.Dir
	}
	_, err = a.run(c, repo, "clone", a.URL, a.Name)
	return value.True, err
}

func refs(c *minion.Context, repo git.Repo, folder string) (value.Value, error) {
	listed, err := repo.Ask(c.Host, "for-each-ref", "--format=%(refname:short)", folder)
	return value.StringList(strings.Fields(listed)...), err
}
