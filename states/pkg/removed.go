package pkg

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

type removedArgs struct {
	common
	Version string `arg:"version=None" doc:"Remove the package only if it has this version, pattern or range."`
}

func removal(purge bool) func(*state.Context, *removedArgs) (state.Result, error) {
	return func(c *state.Context, a *removedArgs) (state.Result, error) {
		j, err := newJob(c, &a.common, nil)
		if err != nil {
			return state.Result{}, err
		}
		targets, err := j.Targets(c.Host, a.Name, a.Version, a.Pkgs)
		if err != nil {
			return state.Result{}, err
		}
		return j.remove(targets, purge)
	}
}

func (j *job) remove(targets []packages.Target, purge bool) (state.Result, error) {
	h := j.c.Host
	have, err := j.Inventory(h)
	if err != nil {
		return state.Result{}, err
	}
	var doomed, spared []string
	var qualifier string
	for _, t := range targets {
		versions := have.Versions(h, t.Name)
		if _, matches := j.Match(versions, t.Version, j.options.IgnoreEpoch); versions != nil && !matches {
			spared, qualifier = append(spared, t.Name), " (matching specified versions)"
		} else if have.Removable(h, t.Name, purge) {
			doomed = append(doomed, t.Name)
		} else {
			spared = append(spared, t.Name)
		}
	}
	slices.Sort(doomed)
	slices.Sort(spared)
	switch {
	case len(doomed) > 0:
		return j.c.Change(j.removeStep(doomed, spared, purge))
	case purge:
		return state.Done("None of the targeted packages are installed or partially installed"), nil
	}
	return state.Done("All specified packages%s are already absent", qualifier), nil
}

func (j *job) removeStep(doomed, spared []string, purge bool) state.Change {
	verb := "remove"
	if purge {
		verb = "purge"
	}
	predicted := value.NewDict()
	for _, name := range doomed {
		predicted.Set(name, change("", verb+"d"))
	}
	return state.Change{
		Comment: "The following packages will be " + verb + "d: " + list(doomed) + ".",
		Changes: predicted,
		Expect: func(f *system.Forecast) {
			for _, name := range doomed {
				packages.ExpectRemoved(f, j.c.Host.Root, name, purge)
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			changes, err := j.Remove(w, doomed, purge, j.options)
			if err != nil {
				return problem("removing", err, changes)
			}
			have, err := j.Inventory(w.Host())
			if err != nil {
				return state.Result{}, err
			}
			left := slices.DeleteFunc(slices.Clone(doomed), func(name string) bool { return !have.Removable(w.Host(), name, purge) })
			result := state.Done("All targeted packages were %sd.", verb)
			if len(left) > 0 {
				result = state.Fail("The following packages failed to %s: %s.", verb, list(left))
			} else if len(spared) > 0 {
				result = state.Done("The following packages were not installed: %s The following packages were %sd: %s.", list(spared), verb, list(doomed))
			}
			return result.With(changes), nil
		},
	}
}
