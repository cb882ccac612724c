package pkg

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/repos"
	"pinch/internal/value"
)

func repoFunctions() []*minion.Function {
	return []*minion.Function{
		minion.DeclareRooted("pkg.list_repos", "Describes the repositories.", listRepos),
		withStore("pkg.get_repo", "Describes one repository, or gives {}.", getRepo),
		withStore("pkg.mod_repo", "Adds or changes a repository.", modRepo),
		withStore("pkg.del_repo", "Removes a repository.", delRepo),
	}
}

type listReposArgs struct {
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func listRepos(c *minion.Context, _ *listReposArgs) (value.Value, error) {
	store, err := repos.Open(c.Host)
	if err != nil {
		return nil, err
	}
	return store.List(c.Host)
}

type repoArgs struct {
	Repo    string `arg:"repo" doc:"For apt a line of sources.list, for apk a URL, and else the repository's ID."`
	Shown   string `arg:"name=None" doc:"Another name for humanname."`
	Saltenv string `arg:"saltenv=None" doc:"The environment of a salt:// key."`
	repos.Spec
	_ call.Order `arg:"repo saltenv aptkey"`
}

func withStore(name, doc string, fn func(*minion.Context, repos.Store, *repos.Spec) (value.Value, error)) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a *repoArgs) (value.Value, error) {
		store, err := repos.Open(c.Host)
		if err != nil {
			return nil, err
		}
		if a.Name = a.Repo; a.Shown != "" {
			a.HumanName = a.Shown
		}
		a.Fetch = fetcher(c, a.Saltenv)
		return fn(c, store, &a.Spec)
	})
}

func getRepo(c *minion.Context, store repos.Store, spec *repos.Spec) (value.Value, error) {
	described, err := store.Get(c.Host, spec)
	return described.Clone(), err
}

func carryOut(c *minion.Context, plan *repos.Plan) error {
	_, err := c.Answer(system.InTurn(plan.Apply, func(w system.Writer) error { return plan.Refresh(w, c.Config.Opts) }), nil)
	return err
}

func modRepo(c *minion.Context, store repos.Store, spec *repos.Spec) (value.Value, error) {
	spec.Partial = true
	plan, err := store.Configure(c.Host, spec)
	if plan != nil {
		err = carryOut(c, plan)
	}
	if err != nil {
		return nil, err
	}
	described, err := getRepo(c, store, spec)
	return value.NewDict().Set(spec.Name, described), err
}

func delRepo(c *minion.Context, store repos.Store, spec *repos.Spec) (value.Value, error) {
	plan, err := store.Remove(c.Host, spec)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		return nil, system.Missing("there is no repository %s", spec.Name)
	}
	return plan.Farewell, carryOut(c, plan)
}
