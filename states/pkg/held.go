package pkg

import (
	"slices"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

// holdPlan returns a report for each package whose hold must change, and for each whose must not.
func (j *job) holdPlan(h *system.Host, names []string, hold bool) (changing, kept []packages.HoldReport, err error) {
	holds, err := j.Holds(h, names...)
	for _, name := range names {
		report, err := j.PlanHold(h, name, slices.Contains(holds, name), hold)
		if err != nil {
			return nil, nil, err
		}
		if report.Changes.Len() > 0 {
			changing = append(changing, report)
		} else {
			kept = append(kept, report)
		}
	}
	return changing, kept, err
}

func namesOf(reports []packages.HoldReport) (names []string) {
	for _, report := range reports {
		names = append(names, report.Name)
	}
	return names
}

func commentsOf(reports []packages.HoldReport) (comments []string) {
	for _, report := range reports {
		comments = append(comments, report.Comment)
	}
	return comments
}

// holdOnly sees to the argument "hold" when all packages are installed.
func (in *installation) holdOnly(result state.Result) (state.Result, error) {
	if in.Hold == nil {
		return result, nil
	}
	hold := *in.Hold
	changing, kept, err := in.holdPlan(in.c.Host, packages.Names(in.wanted), hold)
	comment := func(lines []string) string {
		return strings.Join(slices.Concat([]string{result.Comment}, lines, commentsOf(kept)), ".\n")
	}
	if err != nil || len(changing) == 0 {
		return state.Done("%s", comment(nil)), err
	}
	changes, pending := value.NewDict(), []string{}
	for _, report := range changing {
		changes.Set(report.Name, report.Changes)
		if hold {
			pending = append(pending, "Package "+report.Name+" is set to be held.")
		} else {
			pending = append(pending, "Package "+report.Name+" is set not to be held.")
		}
	}
	return in.c.Change(state.Change{
		Comment: comment(pending),
		Expect:  func(f *system.Forecast) { packages.ExpectHolds(f, in.c.Host.Root, namesOf(changing), hold) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s", comment(commentsOf(changing))).With(changes), in.SetHolds(w, namesOf(changing), hold)
		},
	})
}

// holdAfterInstall sees to the argument "hold". As in Salt, a change of hold
// goes on a second line of the package's change of version.
func (in *installation) holdAfterInstall(w system.Writer, changes *value.Dict) (changed, unchanged string, err error) {
	if in.Hold == nil {
		return "", "", nil
	}
	changing, kept, err := in.holdPlan(w.Host(), packages.Names(in.wanted), *in.Hold)
	if err != nil {
		return "", "", err
	}
	if err := in.SetHolds(w, namesOf(changing), *in.Hold); err != nil {
		return "", "", err
	}
	for _, report := range changing {
		versions := changes.Dict(report.Name)
		if versions == nil {
			changes.Set(report.Name, value.NewDict().Set("new", report.Changes.Get("new")))
			continue
		}
		for _, side := range []string{"old", "new"} {
			versions.Set(side, value.String(strings.TrimPrefix(versions.Text(side)+"\n"+report.Changes.Text(side), "\n")))
		}
	}
	return strings.Join(commentsOf(changing), "\n"), strings.Join(commentsOf(kept), "\n"), nil
}

type heldArgs struct {
	common
	Version string `arg:"version=None" doc:"Shown in comments; a package is held at the version that it has."`
	Replace bool   `arg:"replace=False" doc:"Release every other package."`
}

func held(c *state.Context, a *heldArgs) (state.Result, error) {
	if emptyList(a.Pkgs) && !a.Replace {
		return state.Done("No packages to be held provided"), nil
	}
	return changeHolds(c, &a.common, a.Version, func(listed, isHeld bool) bool { return listed || isHeld && !a.Replace })
}

type unheldArgs struct {
	common
	Version string `arg:"version=None" doc:"Has no effect: a package is released at any version."`
	All     bool   `arg:"all=False" doc:"Release every package."`
}

func unheld(c *state.Context, a *unheldArgs) (state.Result, error) {
	if emptyList(a.Pkgs) && !a.All {
		return state.Done("No packages to be unheld provided"), nil
	}
	return changeHolds(c, &a.common, "", func(listed, isHeld bool) bool { return isHeld && !listed && !a.All })
}

// changeHolds asks wanted about each package that is listed or held.
func changeHolds(c *state.Context, a *common, version string, wanted func(listed, isHeld bool) bool) (state.Result, error) {
	j, err := newJob(c, a, nil)
	var targets []packages.Target
	if err == nil && !emptyList(a.Pkgs) {
		targets, err = j.Targets(c.Host, a.Name, version, a.Pkgs)
	}
	if err != nil {
		return state.Result{}, err
	}
	names := packages.Names(targets)
	holds, err := j.Holds(c.Host, names...)
	if err != nil {
		return state.Result{}, err
	}
	var result state.Result
	for _, t := range targets {
		if !slices.Contains(holds, t.Name) && wanted(true, false) {
			result.Add(j.setHold(t, true))
		}
	}
	for _, name := range holds {
		if !wanted(slices.Contains(names, name), true) {
			result.Add(j.setHold(packages.Target{Name: name}, false))
		}
	}
	if result.Comment == "" {
		result.Comment = "No changes made"
	}
	return result, nil
}

func (j *job) setHold(t packages.Target, hold bool) (state.Result, error) {
	report, err := j.PlanHold(j.c.Host, t.Name, !hold, hold)
	if err != nil || report.Changes.Len() == 0 {
		return state.Done("%s", report.Comment), err
	}
	names := []string{t.Name}
	pending, done := "The following package would be unheld: "+t.Name, report.Comment
	if hold {
		pending, done = "The following package would be held: "+t.Name, strings.TrimSuffix(done, ".")
	}
	if t.Version != "" {
		pending += " (version = " + t.Version + ")"
	}
	return j.c.Change(state.Change{
		Comment: pending,
		Expect:  func(f *system.Forecast) { packages.ExpectHolds(f, j.c.Host.Root, names, hold) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s", done).With(value.NewDict().Set(t.Name, report.Value())), j.SetHolds(w, names, hold)
		},
	})
}
