package pkg

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
)

type downloadedArgs struct {
	common
	Version string `arg:"version=None" doc:"A version, a pattern such as 1.2*, or a range such as >=1.2,<2."`
}

func downloaded(c *state.Context, a *downloadedArgs) (state.Result, error) {
	if emptyList(a.Pkgs) {
		return state.Done("No packages to download provided"), nil
	}
	j, err := newJob(c, &a.common, nil)
	if err != nil {
		return state.Result{}, err
	}
	targets, err := j.Targets(c.Host, a.Name, a.Version, a.Pkgs)
	if err == nil {
		targets, err = j.notDownloaded(c.Host, targets)
	}
	if err != nil || len(targets) == 0 {
		return state.Done("All specified packages are already downloaded"), err
	}
	names := list(packages.Names(targets))
	return c.Change(state.Change{Comment: "The following packages would be downloaded: " + names, Apply: func(w system.Writer) (state.Result, error) {
		if err := j.refreshIndexes(); err != nil {
			return state.Result{}, err
		}
		a.DownloadOnly, a.Reinstall = true, true // A manager fetches nothing for what is installed.
		if _, err := j.Install(w, targets, j.options); err != nil {
			return problem("downloading", err, nil)
		}
		if failed, err := j.notDownloaded(w.Host(), targets); err != nil || len(failed) > 0 {
			return state.Fail("The following packages failed to download: %s", list(failed)), err
		}
		return state.Done("Packages downloaded: %s", names), nil
	}})
}

func (j *job) notDownloaded(h *system.Host, targets []packages.Target) ([]packages.Target, error) {
	downloads, err := j.Downloads(h)
	return slices.DeleteFunc(slices.Clone(targets), func(t packages.Target) bool {
		return slices.ContainsFunc(downloads, func(d packages.Download) bool {
			_, matches := j.Match([]string{d.Version}, t.Version, j.options.IgnoreEpoch)
			return matches && d.Target.Name == t.Name
		})
	}), err
}
