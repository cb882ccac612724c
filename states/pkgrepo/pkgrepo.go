// Package pkgrepo holds the states for package repositories.
package pkgrepo

import (
	"strings"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/repos"
	"pinch/internal/value"
)

// Functions returns the repository states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("pkgrepo.managed", "Adds a package repository, or keeps it as it is said.", managed),
		state.Declare("pkgrepo.absent", "Removes a package repository.", absent),
	}
}

type args struct {
	Repo string `arg:"name" doc:"For apt a line of sources.list, for apk a URL, and else the repository's ID."`
	repos.Spec
}

const caveat = " This may cause pkg states to behave differently than stated if this action is repeated without test=True," +
	" due to the differences in the configured repositories."

func open(c *state.Context, a *args) (repos.Store, error) {
	if err := c.Enter(a.Root); err != nil {
		return nil, err
	}
	a.Name = a.Repo
	a.Fetch = func(url string) (string, error) { return source.Read(c.Context, source.Spec{URL: url}) }
	store, err := repos.Open(c.Host)
	if err != nil {
		return nil, err
	}
	for _, stray := range store.Strays(&a.Spec) {
		if err := c.Stray(stray); err != nil {
			return nil, err
		}
	}
	return store, nil
}

func managed(c *state.Context, a *args) (state.Result, error) {
	if a.Enabled != nil && a.Disabled != nil {
		return state.Fail("Only one of enabled/disabled is allowed"), nil
	}
	store, err := open(c, a)
	if err != nil {
		return state.Result{}, err
	}
	plan, err := store.Configure(c.Host, &a.Spec)
	if err != nil || plan == nil {
		return state.Done("Package repo '%s' already configured", a.Name), err
	}
	changes := plan.Changes
	if changes.Len() == 0 {
		changes = value.NewDict().Set("repo", value.String(a.Name))
	}
	return c.Change(state.Change{
		Comment: "Package repo '" + a.Name + "' would be configured." + caveat,
		Changes: changes,
		Expect:  plan.Expect,
		Apply: func(w system.Writer) (state.Result, error) {
			return apply(c, w, plan, state.Done("Configured package repo '%s'", a.Name).With(changes))
		},
	})
}

func absent(c *state.Context, a *args) (state.Result, error) {
	store, err := open(c, a)
	if err != nil {
		return state.Result{}, err
	}
	plan, err := store.Remove(c.Host, &a.Spec)
	if err != nil || plan == nil {
		return state.Done("Package repo %s is absent", a.Name), err
	}
	done := state.Done("Removed repo %s", a.Name).With(value.NewDict().Set("repo", value.String(a.Name)))
	if keys := strings.Join(a.KeyIDs, " "); keys != "" {
		done.Comment += ", and keyid " + keys
		done.Changes.Set("keyid", value.String(keys))
	}
	return c.Change(state.Change{
		Comment: "Package repo '" + a.Name + "' will be removed." + caveat,
		Expect:  plan.Expect,
		Apply:   func(w system.Writer) (state.Result, error) { return apply(c, w, plan, done) },
	})
}

func apply(c *state.Context, w system.Writer, plan *repos.Plan, done state.Result) (state.Result, error) {
	if err := plan.Apply(w); err != nil {
		return done, err
	}
	if err := plan.Refresh(w, c.Config.Opts); err != nil {
		return state.Fail("%s, but %v", done.Comment, err).With(done.Changes), nil
	}
	return done, nil
}
