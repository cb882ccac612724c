package pkg

import (
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

func changeFunctions() []*minion.Function {
	return []*minion.Function{
		declare("pkg.refresh_db", "Refreshes the repositories' indexes.", refreshDB),
		declare("pkg.install", "Installs packages, and gives the old and new version of each that changed.", install),
		declare("pkg.remove", "Removes packages. A name may have a *.", removal(false)),
		declare("pkg.purge", "Removes packages with their configuration. A name may have a *.", removal(true)),
		declare("pkg.autoremove", "Removes the packages that apt installed as dependencies, and that nothing needs now.", autoremove),
		declare("pkg.upgrade", "Upgrades every package.", upgrade),
		declare("pkg.hold", "Holds packages at their version.", holding(true)),
		declare("pkg.unhold", "Releases held packages.", holding(false)),
	}
}

type refreshArgs struct {
	packages.Options
	FailHard bool        `arg:"failhard=False" doc:"Fail if apt cannot reach a repository, where it would only warn."`
	_        call.Order  `arg:"cache_valid_time failhard"`
	_        call.Strays `arg:"**kwargs"`
}

func refreshDB(s session, a *refreshArgs) (value.Value, error) {
	a.Strict = a.FailHard
	fetched, err := system.Write(s.Host, func(w system.Writer) (*value.Dict, error) { return s.Refresh(w, &a.Options) })
	if fetched == nil {
		return value.True, err
	}
	return fetched, err
}

type targetArgs struct {
	Name string        `arg:"name=None" doc:"A package, or several with commas between them."`
	Pkgs packages.List `arg:"pkgs=None" doc:"Several packages, each a name or NAME: VERSION."`
	_    call.Strays   `arg:"**kwargs"`
}

func (s session) targets(a *targetArgs, version string) ([]packages.Target, error) {
	listed := a.Pkgs
	if len(listed) == 0 {
		for name := range strings.SplitSeq(a.Name, ",") {
			listed = append(listed, packages.Target{Name: name, Version: version})
		}
	}
	return s.Targets(s.Host, "", "", listed)
}

type installArgs struct {
	targetArgs
	Refresh call.Flag     `arg:"refresh=False" doc:"Refresh the indexes first."`
	Version string        `arg:"version=None" doc:"A version, a pattern or a range."`
	Sources packages.List `arg:"sources=None" doc:"Package files, each NAME: URL."`
	packages.Options
	Debconf string       `arg:"debconf=None" doc:"A file of debconf answers to set first."`
	_       call.Ignored `arg:"normalize=True"`
	_       call.Order   `arg:"name refresh fromrepo skip_verify debconf pkgs sources reinstall downloadonly ignore_epoch normalize"`
}

func install(s session, a *installArgs) (value.Value, error) {
	downloads := source.Batch{Context: s.Context}
	defer downloads.Discard()
	targets, err := s.FileTargets(s.Host, a.Sources, downloads.Path)
	if len(a.Sources)+len(a.Advisories) == 0 {
		targets, err = s.targets(&a.targetArgs, a.Version)
	}
	if err == nil {
		err = s.refreshIf(bool(a.Refresh), &a.Options)
	}
	if err != nil {
		return nil, err
	}
	return system.Write(s.Host, func(w system.Writer) (value.Value, error) {
		if a.Debconf != "" {
			answers, err := source.Read(s.Context, source.Spec{URL: a.Debconf})
			if err == nil {
				err = packages.SetAnswers(w, s.Config.Opts, answers)
			}
			if err != nil {
				return nil, err
			}
		}
		return s.Install(w, targets, &a.Options)
	})
}

type removeArgs struct {
	targetArgs
	packages.Options
}

func removal(purge bool) func(session, *removeArgs) (value.Value, error) {
	return func(s session, a *removeArgs) (value.Value, error) {
		targets, err := s.targets(&a.targetArgs, "")
		if err != nil {
			return nil, err
		}
		return system.Write(s.Host, func(w system.Writer) (value.Value, error) {
			have, err := s.Inventory(w.Host())
			if err != nil {
				return nil, err
			}
			known := slices.Concat(slices.Sorted(maps.Keys(have.Installed)), slices.Sorted(maps.Keys(have.Remnants)), slices.Sorted(maps.Keys(have.Broken)))
			doomed := slices.DeleteFunc(known, func(name string) bool {
				return !have.Removable(w.Host(), name, purge) || !slices.ContainsFunc(targets, func(t packages.Target) bool { return glob.Match(t.Name, name) })
			})
			return s.Remove(w, doomed, purge, &a.Options)
		})
	}
}

type autoremoveArgs struct {
	ListOnly bool `arg:"list_only=False" doc:"Only list them."`
	Purge    bool `arg:"purge=False" doc:"Remove their configuration too."`
}

func autoremove(s session, a *autoremoveArgs) (value.Value, error) {
	names, err := s.Unneeded(s.Host)
	if err != nil || a.ListOnly {
		return value.StringList(names...), err
	}
	changes, err := system.Write(s.Host, func(w system.Writer) (*value.Dict, error) { return s.Remove(w, names, a.Purge, &packages.Options{}) })
	if a.Purge && changes.Len() > 0 {
		changes = changes.Dict("installed")
	}
	return changes, err
}

func upgrade(s session, a *upgradeArgs) (value.Value, error) {
	if err := s.refreshIf(bool(a.Refresh), &a.Options); err != nil {
		return nil, err
	}
	return system.Write(s.Host, func(w system.Writer) (value.Value, error) { return s.Upgrade(w, packages.Names(a.Pkgs), &a.Options) })
}

type holdArgs struct {
	targetArgs
	Sources packages.List `arg:"sources=None" doc:"Packages as pkg.install takes them, each NAME: URL."`
	minion.Rooted
}

func holding(hold bool) func(session, *holdArgs) (value.Value, error) {
	return func(s session, a *holdArgs) (value.Value, error) {
		a.Pkgs = append(a.Pkgs, a.Sources...)
		targets, err := s.targets(&a.targetArgs, "")
		if err != nil {
			return nil, err
		}
		return system.Write(s.Host, func(w system.Writer) (value.Value, error) {
			holds, err := s.Holds(w.Host())
			if err != nil {
				return nil, err
			}
			reports := value.NewDict()
			var changing []string
			for _, t := range targets {
				report, err := s.PlanHold(w.Host(), t.Name, slices.Contains(holds, t.Name), hold)
				if err != nil {
					return nil, err
				}
				if reports.Set(t.Name, report.Value()); report.Changes.Len() > 0 {
					changing = append(changing, t.Name)
				}
			}
			return reports, s.SetHolds(w, changing, hold)
		})
	}
}
