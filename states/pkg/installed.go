package pkg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

type installedArgs struct {
	common
	Version             string           `arg:"version=None" doc:"A version, a pattern such as 1.2*, a range such as >=1.2,<2, or latest."`
	Sources             packages.List    `arg:"sources=None" doc:"Package files, each NAME: URL."`
	Refresh             *call.Flag       `arg:"refresh=None" doc:"Whether to refresh the indexes before installing. By default once in a run."`
	AllowUpdates        bool             `arg:"allow_updates=False" doc:"Accept a version newer than the exact one."`
	Hold                *bool            `arg:"hold=None" doc:"Hold or release the packages."`
	ResolveCapabilities bool             `arg:"resolve_capabilities=False" doc:"Accept any package that provides the name, even if one has that name."`
	Debconf             string           `arg:"debconf=None" doc:"A file of debconf answers to set before installing."`
	VerifySSL           bool             `arg:"verify_ssl=True" doc:"Check the certificate of an https source."`
	_                   call.Unsupported `arg:"pkg_verify=False"`
}

// installation sorts the wanted packages by what they need.
type installation struct {
	*job
	*installedArgs
	wanted, missing, again, present []packages.Target
	// pinned says that an installed version was compared with a wanted one.
	pinned bool
}

func installed(c *state.Context, a *installedArgs) (state.Result, error) {
	if emptyList(a.Pkgs) {
		return state.Done("No packages to install provided"), nil
	}
	if len(a.Pkgs) > 0 && len(a.Sources) > 0 {
		return state.Fail(`Only one of "pkgs" and "sources" is permitted.`), nil
	}
	j, err := newJob(c, &a.common, a.Refresh)
	if err != nil {
		return state.Result{}, err
	}
	in := &installation{job: j, installedArgs: a}
	if len(a.Sources) > 0 {
		downloads := source.Batch{Context: c.Context, Insecure: !a.VerifySSL}
		defer downloads.Discard()
		in.wanted, err = j.FileTargets(c.Host, a.Sources, downloads.Path)
	} else {
		in.wanted, err = j.Targets(c.Host, a.Name, a.Version, a.Pkgs)
	}
	if err == nil {
		err = in.sort()
	}
	if err != nil {
		return state.Result{}, err
	}
	if len(in.missing)+len(in.again) > 0 {
		return c.Change(state.Change{Preview: in.preview, Expect: in.expect, Apply: in.apply})
	}
	result := state.Done("All specified packages are already installed")
	if in.pinned {
		result.Comment += " and are at the desired version"
	}
	return in.holdOnly(result)
}

func (in *installation) sort() error {
	h := in.c.Host
	have, err := in.Inventory(h)
	if err != nil {
		return err
	}
	if err := in.resolveLatest(have); err != nil {
		return err
	}
	for _, t := range in.wanted {
		versions := have.Versions(h, t.Name)
		met := in.accepts(versions, t.Version)
		if versions == nil && t.Version == "" {
			if met, err = in.isVirtual(t.Name); err != nil {
				return err
			}
		}
		switch {
		case versions != nil && in.Reinstall:
			in.again = append(in.again, t)
		case met:
			in.present = append(in.present, t)
			in.pinned = in.pinned || t.Version != "" && t.File == ""
		default:
			in.missing = append(in.missing, t)
		}
	}
	return nil
}

func (in *installation) accepts(versions []string, spec string) bool {
	_, met := in.Match(versions, spec, in.IgnoreEpoch)
	if !met && in.AllowUpdates && len(in.Sources) == 0 && packages.IsExact(spec) {
		_, met = in.Match(versions, ">="+strings.TrimLeft(spec, "= "), in.IgnoreEpoch)
	}
	return met
}

func (in *installation) resolveLatest(have *packages.Inventory) error {
	if !slices.ContainsFunc(in.wanted, func(t packages.Target) bool { return t.Version == packages.Latest }) {
		return nil
	}
	if err := in.refreshIndexes(); err != nil {
		return err
	}
	newer, err := in.Newer(in.c.Host, packages.Names(in.wanted), in.options)
	for i, t := range in.wanted {
		if t.Version == packages.Latest {
			versions := append([]string{""}, have.Versions(in.c.Host, t.Name)...)
			in.wanted[i].Version = cmp.Or(newer[t.Name], versions[len(versions)-1])
		}
	}
	return err
}

// isVirtual reports whether an installed package provides a name that no real package has.
func (in *installation) isVirtual(name string) (bool, error) {
	provided, err := in.Provided(in.c.Host, name)
	if err != nil || !provided || in.ResolveCapabilities {
		return provided, err
	}
	if err := in.refreshIndexes(); err != nil {
		return false, err
	}
	offers, err := in.Offers(in.c.Host, []string{name}, in.options)
	return offers[name].Candidate == "", err
}

func (in *installation) expect(f *system.Forecast) {
	for _, t := range in.missing {
		version := packages.Newest
		if packages.IsExact(t.Version) {
			version = strings.TrimLeft(t.Version, "= ")
		}
		packages.ExpectInstalled(f, t.Name, version)
	}
	if in.Hold != nil {
		packages.ExpectHolds(f, packages.Names(in.wanted), *in.Hold)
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
		if err := packages.SetAnswers(w, answers); err != nil {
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
		say("Package %s was reinstalled.", t)
	}
	return result
}

func targeted(n int) string {
	if n == 1 {
		return "1 targeted package was"
	}
	return fmt.Sprintf("%d targeted packages were", n)
}
