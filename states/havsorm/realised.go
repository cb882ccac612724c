package havsorm

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/nix/store"
)

type realisedArgs struct {
	Name string `arg:"name" doc:"The store path."`
	Root string `arg:"root=None" doc:"A link to make, which keeps the path from the collector."`
}

func realised(j *job, a *realisedArgs) error {
	defer j.otherwise("%s is in the store", a.Name)
	if a.Root == "" {
		return j.substitute(a.Name)
	}
	link, err := j.store.Place(a.Root)
	if err != nil {
		return call.BadArgument("root", "%v", err)
	}
	old, found, err := j.store.RootAt(j.c.Host, link)
	if err == nil {
		err = j.substitute(a.Name)
	}
	if err != nil || found && old == a.Name {
		return err
	}
	changes := value.NewDict().Set("root", oldNew(old, a.Name))
	return j.change(state.Change{
		Comment: "Would root it at " + link,
		Changes: changes,
		Expect:  func(f *system.Forecast) { j.store.ExpectRoot(f, link, a.Name) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Rooted it at %s", link).With(changes), j.store.SetRoot(w, link, a.Name)
		},
	})
}

type unitArgs struct {
	Name string `arg:"name" doc:"The unit, such as 'nginx.service'."`
	Path string `arg:"path" doc:"Its file, in a store path."`
}

func unit(j *job, a *unitArgs) error {
	defer j.otherwise("%s is linked to %s", a.Name, a.Path)
	return j.linkUnit(a.Name, a.Path)
}

func (j *job) linkUnit(name, path string) error {
	u, err := j.store.Unit(j.c.Host, name, path)
	if err == nil {
		err = j.substitute(store.Holder(path))
	}
	if err == nil {
		err = u.Check(j.c.Host)
	}
	if err != nil || u.Done(j.c.Host) {
		return err
	}
	changes := value.NewDict().Set(name, oldNew(u.Old, u.New))
	return j.change(state.Change{
		Comment: "Would link " + u.Link,
		Changes: changes,
		Expect:  u.Expect,
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("Linked %s", u.Link).With(changes), u.Apply(w)
		},
	})
}
