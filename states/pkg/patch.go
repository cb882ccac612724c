package pkg

import (
	"errors"
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
)

func patchDownloaded(c *state.Context, a *common) (state.Result, error) {
	a.DownloadOnly = true
	return patchInstalled(c, a)
}

func patchInstalled(c *state.Context, a *common) (state.Result, error) {
	j, err := newJob(c, a, nil)
	if err != nil {
		return state.Result{}, err
	}
	known, err := j.Advisories(c.Host, j.options)
	met := "All specified advisory patches are already installed"
	switch {
	case errors.Is(err, packages.ErrNoAdvisories):
		return state.Fail("The %s state is not available on this platform", c.Chunk.FullFunction()), nil
	case err != nil:
		return state.Result{}, system.Unforeseen(err)
	case a.Advisories == nil:
		a.Advisories, met = []string{a.Name}, "Advisory patch "+a.Name+" is already installed"
	case len(a.Advisories) == 0:
		met = "No advisory ids provided"
	}
	if a.Advisories = slices.DeleteFunc(a.Advisories, func(id string) bool { return known[id].Installed }); len(a.Advisories) == 0 {
		return state.Done("%s", met), nil
	}
	return c.Change(state.Change{
		Comment: "The following advisory patches would be downloaded: " + list(a.Advisories),
		Apply: func(w system.Writer) (state.Result, error) {
			changes, err := j.Install(w, nil, j.options)
			switch {
			case err != nil:
				return problem("installing", err, changes)
			case changes.Len() > 0:
				return state.Result{Changes: changes}, nil
			case a.DownloadOnly:
				return state.Done("Advisory patch is not needed or related packages are already downloaded"), nil
			}
			return state.Done("Advisory patch is not needed or related packages are already installed"), nil
		},
	})
}
