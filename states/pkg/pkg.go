// Package pkg holds the package states.
package pkg

import (
	"fmt"
	"strings"
	"sync"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

// Functions returns the package states.
func Functions() []*state.Function {
	removed, purged := removal(false), removal(true)
	functions := []*state.Function{
		aggregating(state.PassiveWith(state.DeclareWatched("pkg.installed", "Installs packages, from the repositories or from files.", installed, installed), "pkgs")),
		aggregating(state.DeclareWatched("pkg.latest", "Keeps packages at the newest version on offer.", latest, latest)),
		aggregating(state.DeclareWatched("pkg.removed", "Removes packages, and leaves their configuration.", removed, removed)),
		aggregating(state.DeclareWatched("pkg.purged", "Removes packages with their configuration.", purged, purged)),
		state.Declare("pkg.downloaded", "Fetches packages into the manager's cache. As in Salt, it reports no changes.", downloaded),
		state.Declare("pkg.patch_installed", "Installs the advisory of that name, or those in advisory_ids (dnf, yum, zypper).", patchInstalled),
		state.Declare("pkg.patch_downloaded", "Fetches the packages of advisories. As in Salt, it reports no changes.", patchDownloaded),
		state.Declare("pkg.held", "Holds packages at their version.", held),
		state.Declare("pkg.unheld", "Releases held packages.", unheld),
		state.Declare("pkg.uptodate", "Upgrades every package.", uptodate),
		state.Declare("pkg.group_installed", "Installs a dnf or yum package group.", groupInstalled),
	}
	for _, function := range functions {
		function.ReadAhead = packages.ReadAhead
	}
	return functions
}

// common are the arguments of all package states.
type common struct {
	Name string        `arg:"name" doc:"The package, unless pkgs lists some."`
	Pkgs packages.List `arg:"pkgs=None" doc:"Several packages, each a name or NAME: VERSION."`
	packages.Options
	_ call.Ignored     `arg:"normalize=True"`
	_ call.Ignored     `arg:"skip_suggestions=False"`
	_ call.Unsupported `arg:"beacon=False"`
	_ call.Strays      `arg:"**kwargs"`
}

// job is one state's work with the package manager.
type job struct {
	*packages.System
	c       *state.Context
	options *packages.Options
	// refresh is the argument of that name: nil is once in a run.
	refresh *call.Flag
}

func newJob(c *state.Context, a *common, refresh *call.Flag) (*job, error) {
	if err := c.Enter(a.Root); err != nil {
		return nil, err
	}
	manager, err := packages.Open(c.Host, c.Config.Opts)
	return &job{manager, c, &a.Options, refresh}, err
}

// refreshedRuns knows each run that has refreshed the indexes by its first state, and the root.
type refreshedRuns struct{ sync.Map }

// refreshIndexes refreshes if that is due. It is no change of its own, and a
// dry run goes by the indexes as they are.
func (j *job) refreshIndexes() error {
	runs, run := system.Shared(j.c.Host, func() *refreshedRuns { return &refreshedRuns{} }), j.c.Chunk
	if len(j.c.Chunks) > 0 {
		run = j.c.Chunks[0]
	}
	key := [2]any{run, j.c.Host.Root}
	if _, done := runs.Load(key); !j.refresh.Or(!done) {
		return nil
	}
	j.refresh = new(call.Flag(false))
	_, err := j.c.Change(state.Change{Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		_, err := j.Refresh(w, j.options)
		if err == nil {
			runs.Store(key, true)
		}
		return state.Result{}, err
	}})
	return err
}

// emptyList reports whether pkgs was given as [], which asks for nothing.
func emptyList(pkgs packages.List) bool { return pkgs != nil && len(pkgs) == 0 }

// problem reports a manager's failure together with what it changed before it failed.
func problem(doing string, err error, changes *value.Dict) (state.Result, error) {
	return state.Fail("Problem encountered %s package(s): %v", doing, err).With(changes), nil
}

func list[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}

func change(before, after string) *value.Dict {
	return state.OldNew(value.String(before), value.String(after))
}
