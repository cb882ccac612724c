package pkg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

func (in *installation) expect(f *system.Forecast) {
	for _, t := range in.missing {
		version := packages.Newest
		if packages.IsExact(t.Version) {
			version = strings.TrimLeft(t.Version, "= ")
		}
		packages.ExpectInstalled(f, in.c.Host.Root, t.Name, version)
	}
	if in.Hold != nil {
		packages.ExpectHolds(f, in.c.Host.Root, packages.Names(in.wanted), *in.Hold)
	}
}

func (in *installation) preview() (state.Result, error) {
	result := state.Result{Status: state.Pending, Changes: value.NewDict()}
	var lines []string
	offers := map[string]packages.Offer{}
	if len(in.missing) > 0 {
		lines = append(lines, "The following packages would be installed/updated: "+list(packages.Names(in.missing)))
		if len(in.Sources) == 0 {
			// An earlier state may have yet to add the repository, so a failure here predicts nothing.
			offers, _ = in.Offers(in.c.Host, packages.Names(in.missing), in.options)
		}
	}
	for _, t := range in.missing {
		version := offers[t.Name].Candidate
		if strings.ContainsAny(t.Version, "<>") {
			version = ""
		} else if t.Version != "" {
			version, _ = in.Match(offers[t.Name].Versions, t.Version, in.IgnoreEpoch)
		}
		result.Changes.Set(t.Name, change("", cmp.Or(version, "installed")))
	}
	if len(in.again) > 0 {
		lines = append(lines, "The following packages would be reinstalled: "+list(in.again))
	}
	for _, t := range in.again {
		result.Changes.Set(t.String(), change("", "installed"))
	}
	result.Comment = strings.Join(lines, "\n")
	return result, nil
}

func (in *installation) apply(w system.Writer) (state.Result, error) {
	targets := slices.Concat(in.missing, in.again)
	if err := in.prepare(w, targets); err != nil {
		return state.Result{}, err
	}
	in.Reinstall = in.Reinstall || len(in.again) > 0
	changes, err := in.Install(w, targets, in.options)
	if err != nil {
		return problem("installing", err, changes)
	}
	have, err := in.Inventory(w.Host())
	if err != nil {
		return state.Result{}, err
	}
	var done, failed []packages.Target
	for _, t := range in.missing {
		if provided, _ := in.Provided(w.Host(), t.Name); in.accepts(have.Installed[t.Name], t.Version) || provided && t.Version == "" {
			done = append(done, t)
		} else {
			failed = append(failed, t)
		}
	}
	return in.report(w, done, failed, changes), nil
}

// prepare sets the debconf answers, and refreshes unless the indexes offer exactly what is wanted.
func (in *installation) prepare(w system.Writer, targets []packages.Target) error {
	if in.Debconf != "" {
		answers, err := source.Read(in.c.Context, source.Spec{URL: in.Debconf})
		if err != nil {
			return err
		}
		if err := packages.SetAnswers(w, in.c.Config.Opts, answers); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(targets, func(t packages.Target) bool { return t.File != "" || !packages.IsExact(t.Version) }) {
		offers, err := in.Offers(w.Host(), packages.Names(targets), in.options)
		if err == nil && !slices.ContainsFunc(targets, func(t packages.Target) bool { return offers[t.Name].Candidate != t.Version }) {
			return nil
		}
	}
	return in.refreshIndexes()
}

func (in *installation) report(w system.Writer, done, failed []packages.Target, changes *value.Dict) state.Result {
	result := state.Result{Changes: changes}
	say := func(format string, args ...any) { result.Add(state.Done(format, args...), nil) }
	if len(failed) > 0 {
		result.Add(state.Fail("The following packages failed to install/update: %s", list(failed)), nil)
	}
	if summary := list(done); len(summary) >= 20 {
		say("%s installed/updated.", targeted(len(done)))
	} else if summary != "" {
		say("The following packages were installed/updated: %s", summary)
	}
	changedHolds, keptHolds, err := in.holdAfterInstall(w, changes)
	result.Add(state.Done("%s", changedHolds), err)
	if len(in.present) > 20 {
		say("%s already installed", targeted(len(in.present)))
	} else if len(in.present) > 0 {
		say("The following packages were already installed: %s", list(in.present))
	}
	if keptHolds != "" {
		say("%s", keptHolds)
	}
	for _, t := range in.again {
		if paths := in.altered[t.Name]; paths == nil {
			say("Package %s was reinstalled.", t)
		} else {
			say("Package %s was reinstalled. The following files were remediated:\n%s", t, strings.Join(paths, "\n"))
		}
	}
	return result
}

func targeted(n int) string {
	if n == 1 {
		return "1 targeted package was"
	}
	return fmt.Sprintf("%d targeted packages were", n)
}
