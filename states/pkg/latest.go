package pkg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

type latestArgs struct {
	common
	Refresh             *call.Flag   `arg:"refresh=None" doc:"Whether to refresh the indexes first. By default once in a run."`
	_                   call.Ignored `arg:"watch_flags=True"`
	Sources             value.Value  `arg:"sources=None" doc:"Fails the state, as in Salt: a file has no newer version."`
	ResolveCapabilities bool         `arg:"resolve_capabilities=False" doc:"With zypper, a name that no package has stands for the one package that provides it."`
}

// mostNamed is how many up-to-date packages a comment names, before it counts them.
const mostNamed = 10

// update sorts the packages of pkg.latest.
type update struct {
	*job
	have           *packages.Inventory
	newer          map[string]string
	stale, current []string
}

func latest(c *state.Context, a *latestArgs) (state.Result, error) {
	if value.Truth(a.Sources) {
		return state.Fail(`The "sources" parameter is not supported.`), nil
	}
	if emptyList(a.Pkgs) {
		return state.Done("No packages to install provided"), nil
	}
	j, err := newJob(c, &a.common, a.Refresh)
	if err != nil {
		return state.Result{}, err
	}
	targets, err := j.Targets(c.Host, a.Name, "", a.Pkgs)
	if err != nil {
		return state.Result{}, err
	}
	if a.ResolveCapabilities {
		if err := cmp.Or(j.refreshIndexes(), j.ResolveCapabilities(c.Host, targets, j.options)); err != nil {
			return state.Result{}, err
		}
	}
	u := &update{job: j}
	switch err := u.sort(slices.Sorted(slices.Values(packages.Names(targets)))); {
	case err != nil:
		return state.Result{}, err
	case len(u.stale) > 0:
		return c.Change(u.step())
	case len(u.current) > mostNamed:
		return state.Done("All %d packages are up-to-date.", len(u.current)), nil
	case len(u.current) > 1:
		return state.Done("All packages are up-to-date (%s).", list(u.current)), nil
	}
	return state.Done("Package %s is already up-to-date", u.current[0]), nil
}

func (u *update) sort(names []string) (err error) {
	h := u.c.Host
	if err := u.refreshIndexes(); err != nil {
		return err
	}
	if u.newer, err = u.Newer(h, names, u.options); err != nil {
		return err
	}
	if u.have, err = u.Inventory(h); err != nil {
		return err
	}
	for _, name := range names {
		if absent := u.have.Versions(h, name) == nil; absent && u.options.OnlyUpgrade || !absent && u.newer[name] == "" {
			u.current = append(u.current, name)
		} else {
			u.stale = append(u.stale, name)
		}
	}
	return nil
}

func (u *update) version(name string) string {
	return strings.Join(u.have.Versions(u.c.Host, name), ",")
}

func (u *update) step() state.Change {
	step := state.Change{Comment: "The following packages would be installed/upgraded: " + list(u.stale), Changes: value.NewDict(), Apply: u.apply}
	for _, name := range u.stale {
		step.Changes.Set(name, change(u.version(name), cmp.Or(u.newer[name], "installed")))
	}
	var current []string
	for _, name := range u.current {
		current = append(current, name+" ("+u.version(name)+")")
	}
	step.Comment += upToDate("\n", "are", current)
	step.Expect = func(f *system.Forecast) {
		for _, name := range u.stale {
			packages.ExpectInstalled(f, u.c.Host.Root, name, cmp.Or(u.newer[name], packages.Newest))
		}
	}
	return step
}

func upToDate(separator, verb string, names []string) string {
	switch {
	case len(names) == 0:
		return ""
	case len(names) > mostNamed:
		return fmt.Sprintf("%s%d packages %s already up-to-date", separator, len(names), verb)
	}
	return fmt.Sprintf("%sThe following packages %s already up-to-date: %s", separator, verb, list(names))
}

func (u *update) apply(w system.Writer) (state.Result, error) {
	var targets []packages.Target
	var unknown []string
	for _, name := range u.stale {
		if targets = append(targets, packages.Target{Name: name}); u.newer[name] == "" {
			unknown = append(unknown, "No information found for '"+name+"'.")
		}
	}
	if len(unknown) > 0 {
		return state.Fail("%s", strings.Join(unknown, " ")), nil
	}
	changes, err := u.Install(w, targets, u.options)
	if err != nil {
		return problem("installing", err, changes)
	}
	if failed := slices.DeleteFunc(slices.Clone(u.stale), changes.Has); len(failed) > 0 {
		return state.Fail("The following packages failed to update: %s", list(failed)).With(changes), nil
	}
	return state.Done("The following packages were successfully installed/upgraded: %s%s", list(u.stale), upToDate(" ", "were", u.current)).With(changes), nil
}

type uptodateArgs struct {
	common
	Refresh call.Flag `arg:"refresh=False" doc:"Refresh the indexes first."`
}

func uptodate(c *state.Context, a *uptodateArgs) (state.Result, error) {
	j, err := newJob(c, &a.common, &a.Refresh)
	if err == nil {
		err = j.refreshIndexes()
	}
	if err != nil {
		return state.Result{}, err
	}
	upgrades, err := j.Upgrades(c.Host, j.options)
	if err != nil {
		return state.Result{}, err
	}
	have, err := j.Inventory(c.Host)
	if err != nil {
		return state.Result{}, err
	}
	only, predicted := packages.Names(a.Pkgs), value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(upgrades)) {
		if versions := have.Versions(c.Host, name); (a.Pkgs == nil || slices.Contains(only, name)) && !slices.Contains(versions, upgrades[name]) {
			predicted.Set(name, packages.Change(versions, []string{upgrades[name]}))
		}
	}
	if predicted.Len() == 0 {
		return state.Done("System is already up-to-date"), nil
	}
	names := value.Strings(value.Tuple(predicted.Keys()))
	return c.Change(state.Change{
		Comment: "System update will be performed",
		Changes: predicted,
		Expect: func(f *system.Forecast) {
			for _, name := range names {
				packages.ExpectInstalled(f, c.Host.Root, name, upgrades[name])
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if a.Pkgs == nil {
				names = nil
			}
			changes, err := j.Upgrade(w, names, j.options)
			if err != nil {
				return problem("upgrading", err, changes)
			}
			if failed := slices.DeleteFunc(names, changes.Has); len(failed) > 0 {
				return state.Fail("The following package(s) failed to update: %s", list(failed)).With(changes), nil
			}
			return state.Done("Upgrade ran successfully").With(changes), nil
		},
	})
}
