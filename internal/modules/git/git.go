// Package git holds the execution functions for Git checkouts.
package git

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/git"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/internal/words"
)

// Functions returns the git module.
func Functions() []*minion.Function {
	return slices.Concat(queryFunctions(), changeFunctions(), remoteFunctions(), configFunctions(), worktreeFunctions())
}

type (
	// runArgs say how to run git.
	runArgs struct {
		Options    []string `arg:"opts=''" doc:"More options for the command, split as a shell would."`
		GitOptions []string `arg:"git_opts=''" doc:"Options for git itself, such as '-c core.fileMode=false'."`
		git.As
		_ call.Ignored `arg:"ignore_retcode=False"`
	}
	dirArgs struct {
		Dir string `arg:"cwd" doc:"The checkout."`
		runArgs
	}
	loginArgs struct {
		git.Login
		Saltenv string `arg:"saltenv=None" doc:"The environment of a salt:// identity."`
	}
)

// invocation is a git command being put together. The first fault ends it.
type invocation struct {
	c     *minion.Context
	repo  git.Repo
	words []string
	err   error
}

// in starts a command in a folder, or with "" outside any repository.
func (a *runArgs) in(c *minion.Context, dir string, command ...string) *invocation {
	before, err := words.Split(strings.Join(a.GitOptions, " "))
	after, bad := words.Split(strings.Join(a.Options, " "))
	return &invocation{c, a.At(dir), slices.Concat(before, command, after), errors.Join(err, bad)}
}

func (a *dirArgs) git(c *minion.Context, command ...string) *invocation {
	return a.in(c, a.Dir, command...)
}

// with adds options if they are wanted.
func (i *invocation) with(wanted bool, options ...string) *invocation {
	i.words = append(i.words, program.When(wanted, options...)...)
	return i
}

// on adds the names that are not empty. None may pass for an option.
func (i *invocation) on(names ...string) *invocation {
	i.err = errors.Join(i.err, program.Operands(names...))
	for _, name := range names {
		i.with(name != "", name)
	}
	return i
}

// login opens a remote. The address is needed only for https_user.
func (i *invocation) login(a *loginArgs, address string) *invocation {
	repo, err := i.repo.With(a.Login, address, func(url string) (string, error) {
		return source.Read(source.InEnv(i.c, a.Saltenv), source.Spec{URL: url})
	})
	i.repo, i.err = repo, errors.Join(i.err, err)
	return i
}

// ask returns the output of a command that only observes.
func (i *invocation) ask() (string, error) {
	if i.err != nil {
		return "", i.err
	}
	return i.repo.Ask(i.c.Host, i.words...)
}

// run returns the output of a command that changes something.
func (i *invocation) run() (string, error) { return i.change(i.repo.Run) }

// tell is run, with what the command reports on standard error.
func (i *invocation) tell() (string, error) { return i.change(i.repo.Tell) }

func (i *invocation) change(run func(system.Writer, ...string) (string, error)) (string, error) {
	if i.err != nil {
		return "", i.err
	}
	return system.Write(i.c.Host, func(w system.Writer) (string, error) { return run(w, i.words...) })
}

func asText(said string, err error) (value.Value, error) { return value.String(said), err }

func asTrue(_ string, err error) (value.Value, error) { return value.True, err }

func asList(said string, err error) (value.Value, error) {
	return value.StringList(program.Lines(said)...), err
}
