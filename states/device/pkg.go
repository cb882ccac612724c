package device

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Pkg returns the pkg states.
func Pkg() []*state.Function {
	return []*state.Function{
		state.Declare("pkg.installed", "Keeps packages installed on the device.", installed),
		state.Declare("pkg.latest", "Keeps packages of the device at what `pkg.latest_version` offers.", latest),
		state.Declare("pkg.removed", "Keeps packages off the device.", absent("pkg.remove", "removed")),
		state.Declare("pkg.purged", "Keeps packages off the device, through `pkg.purge`.", absent("pkg.purge", "purged")),
	}
}

type pkgArgs struct {
	Name    string      `arg:"name" doc:"The package."`
	Version value.Value `arg:"version=None" doc:"Its version, or a glob."`
	Pkgs    value.Value `arg:"pkgs=None" doc:"Several packages, each alone or with a version."`
	Options *value.Dict `arg:"**kwargs" doc:"Passed on to the function that makes the change."`
}

// wanted returns each package with its version, or None.
func (a *pkgArgs) wanted() (*value.Dict, error) {
	if value.IsNone(a.Pkgs) {
		return value.NewDict().Set(a.Name, a.Version), nil
	}
	entries := value.NewList()
	for _, entry := range value.Items(a.Pkgs) {
		if _, versioned := entry.(*value.Dict); !versioned {
			entry = value.NewDict().Set(value.Str(entry), nil)
		}
		entries.Append(entry)
	}
	return nested.FromDictList(entries)
}

// goal is what a state wants of some packages, and how it gets there.
type goal struct {
	*pkgArgs
	function string
	present  bool
	// packages have their versions, or None.
	packages *value.Dict
}

// unmet returns the packages that are not as wanted, and all that are installed.
func (g goal) unmet(c *state.Context) (names []string, listed *value.Dict, err error) {
	answer, err := c.Call("pkg.list_pkgs", call.Args{})
	if err == nil {
		err = call.Unpack(&listed, answer)
	}
	for key := range g.packages.Iterate() {
		name := value.Str(key)
		fits := slices.ContainsFunc(value.Strings(listed.Get(name)), func(version string) bool {
			return g.packages.Text(name) == "" || glob.Match(g.packages.Text(name), version)
		})
		if fits != g.present {
			names = append(names, name)
		}
	}
	return names, listed, err
}

// change makes one call for each package, spelled both ways: modules read either name or pkgs.
func (g goal) change(c *state.Context, name string) (value.Value, error) {
	offered := g.Options.Clone().Set("pkgs", value.StringList(name))
	if version := g.packages.Get(name); g.present {
		offered.Set("version", version).Set("pkgs", value.NewList(value.NewDict().Set(name, version)))
	}
	return ask(c, g.function, name, offered)
}

// outcome returns what a dry run gives as a package's new version.
func (g goal) outcome(c *state.Context, name string) value.Value {
	if !g.present {
		return value.String("removed")
	}
	version := g.packages.Get(name)
	if value.IsNone(version) && c.Resolve("pkg.latest_version") == nil {
		version, _ = ask(c, "pkg.latest_version", name, nil) // The word below does as well.
	}
	if !value.Truth(version) {
		return value.String("installed")
	}
	return version
}

// reach takes the comments for no change, a pending one, a done one and a failed one.
func (g goal) reach(c *state.Context, already string, pending, done, failed func(names string) string) (state.Result, error) {
	names, before, err := g.unmet(c)
	if err != nil || len(names) == 0 {
		return state.Done("%s", already), err
	}
	predicted := value.NewDict()
	for _, name := range names {
		predicted.Set(name, state.OldNew(value.String(""), g.outcome(c, name)))
	}
	list := strings.Join(names, ", ")
	return c.Change(state.Change{Comment: pending(list), Changes: predicted, Expect: state.NothingNew, Apply: func(system.Writer) (state.Result, error) {
		changes := value.NewDict()
		for _, name := range names {
			answer, err := g.change(c, name)
			if err != nil {
				return state.Fail("%v", err).With(changes), nil
			}
			reported, _ := answer.(*value.Dict)
			changes.Update(reported)
		}
		left, after, err := g.unmet(c)
		for _, name := range names {
			if err == nil && !changes.Has(name) && before.Text(name) != after.Text(name) {
				changes.Set(name, state.OldNew(value.String(before.Text(name)), value.String(after.Text(name))))
			}
		}
		switch {
		case err != nil:
			return state.Fail("%v", err).With(changes), nil
		case len(left) > 0:
			return state.Fail("%s", failed(strings.Join(left, ", "))).With(changes), nil
		}
		return state.Done("%s", done(list)).With(changes), nil
	}})
}

func following(words, end string) func(string) string {
	return func(names string) string { return "The following packages " + words + ": " + names + end }
}

func installed(c *state.Context, a *pkgArgs) (state.Result, error) {
	wanted, err := a.wanted()
	if err != nil {
		return state.Result{}, call.BadArgument("pkgs", "%v", err)
	}
	return goal{a, "pkg.install", true, wanted}.reach(c, "All specified packages are already installed",
		following("would be installed/updated", ""), following("were installed/updated", ""), following("failed to install/update", ""))
}

func latest(c *state.Context, a *pkgArgs) (state.Result, error) {
	wanted, err := a.wanted()
	if err != nil {
		return state.Result{}, call.BadArgument("pkgs", "%v", err)
	}
	for _, name := range wanted.Keys() {
		// It is empty for a package that is up to date.
		newest, err := ask(c, "pkg.latest_version", value.Str(name), nil)
		if err != nil {
			return state.Result{}, err
		}
		if wanted.Put(name, nil); value.Truth(newest) {
			wanted.Put(name, newest)
		}
	}
	return goal{a, "pkg.install", true, wanted}.reach(c, "All packages are up-to-date",
		following("would be installed/upgraded", ""), following("were successfully installed/upgraded", ""), following("failed to update", ""))
}

func absent(function, verb string) func(*state.Context, *pkgArgs) (state.Result, error) {
	return func(c *state.Context, a *pkgArgs) (state.Result, error) {
		wanted, err := a.wanted()
		if err != nil {
			return state.Result{}, call.BadArgument("pkgs", "%v", err)
		}
		done := func(string) string { return "All targeted packages were " + verb + "." }
		return goal{a, function, false, wanted}.reach(c, "All specified packages are already absent",
			following("will be "+verb, "."), done, following("failed to "+strings.TrimSuffix(verb, "d"), "."))
	}
}
