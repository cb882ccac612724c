// Package pkg holds the execution functions for packages and their repositories.
package pkg

import (
	"maps"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/packages"
	"pinch/internal/value"
)

// Functions returns the pkg module.
func Functions() []*minion.Function {
	latest := declare("pkg.latest_version", "Gives the version on offer of each package, or '' if it is no newer than the installed one.", latestVersion)
	return slices.Concat(changeFunctions(), updateFunctions(), keyFunctions(), repoFunctions(), describeFunctions(), []*minion.Function{
		declare("pkg.version", "Gives the installed version of each package, or ''. A name may have a *.", version),
		declare("pkg.list_pkgs", "Gives the version of every installed package.", listPkgs),
		latest, latest.Alias("pkg.available_version"),
		declare("pkg.upgrade_available", "Tells whether a newer version of a package is on offer.", upgradeAvailable),
		declare("pkg.list_upgrades", "Gives the versions that an upgrade would install.", listUpgrades),
		declare("pkg.list_repo_pkgs", "Gives the versions on offer of these packages, newest first. A name may have a *.", listRepoPkgs),
		declare("pkg.version_cmp", "Compares two versions, and gives -1, 0 or 1.", versionCmp),
		declare("pkg.normalize_name", "Drops the native architecture from a package's name.", normalizeName),
		declare("pkg.owner", "Names the package that installed each path.", owner),
		declare("pkg.which", "Names the package that installed a path.", which),
		declare("pkg.file_list", "Lists the files of these packages.", fileList),
		declare("pkg.file_dict", "Lists the files of each of these packages.", fileDict),
		declare("pkg.list_holds", "Lists the held packages.", listHolds),
	})
}

// session is a call with the host's package manager.
type session struct {
	*minion.Context
	*packages.System
}

func declare[A any](name, doc string, fn func(session, A) (value.Value, error)) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, a A) (value.Value, error) {
		manager, err := packages.Open(c.Host, c.Config.Opts)
		if err != nil {
			return nil, err
		}
		return fn(session{c, manager}, a)
	})
}

// refreshIf leaves the indexes alone in a dry run.
func (s session) refreshIf(wanted bool, o *packages.Options) error {
	if !wanted || s.Host.Forecast != nil {
		return nil
	}
	_, err := system.Write(s.Host, func(w system.Writer) (*value.Dict, error) { return s.Refresh(w, o) })
	return err
}

// oneOrMany gives the value alone where one name was asked about.
func oneOrMany(answers *value.Dict) value.Value {
	if _, only, ok := answers.Only(); ok {
		return only
	}
	return answers
}

func showVersions(versions []string, asList bool) value.Value {
	if asList {
		return value.StringList(versions...)
	}
	return value.String(strings.Join(versions, ","))
}

type namesArgs struct {
	Names []string    `arg:"*names" doc:"The packages."`
	_     call.Strays `arg:"**kwargs"`
}

type installedArgs struct {
	namesArgs
	minion.Rooted
}

type versionArgs struct {
	installedArgs
	AsList bool `arg:"versions_as_list=False" doc:"Give a list of versions for each package."`
}

func version(s session, a *versionArgs) (value.Value, error) {
	have, err := s.Inventory(s.Host)
	if err != nil {
		return nil, err
	}
	versions, patterned := value.NewDict(), false
	for _, name := range a.Names {
		matches := []string{name}
		if strings.Contains(name, "*") {
			matches, patterned = glob.Filter(name, slices.Sorted(maps.Keys(have.Installed))), true
		}
		for _, match := range matches {
			versions.Set(match, showVersions(have.Installed[match], a.AsList))
		}
	}
	if patterned {
		return versions, nil
	}
	return oneOrMany(versions), nil
}

type listArgs struct {
	AsList     bool     `arg:"versions_as_list=False" doc:"Give a list of versions for each package."`
	Removed    bool     `arg:"removed=False" doc:"List the removed packages that left their configuration."`
	Doomed     bool     `arg:"purge_desired=False" doc:"List the installed packages that dpkg is to purge."`
	Attributes []string `arg:"attr=None" doc:"Describe RPM packages by epoch, release, install_date, install_date_time_t, or all."`
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func listPkgs(s session, a *listArgs) (value.Value, error) {
	if described, err := s.Attributes(s.Host, a.Attributes); err != nil || described != nil && !a.Removed && !a.Doomed {
		return described, err
	}
	have, err := s.Inventory(s.Host)
	if err != nil {
		return nil, err
	}
	listed := have.Installed
	if a.Removed {
		listed = have.Remnants
	} else if a.Doomed {
		listed = have.Doomed
	}
	return sortedDict(listed, func(versions []string) value.Value { return showVersions(versions, a.AsList) }), nil
}

func sortedDict[T any](entries map[string]T, show func(T) value.Value) *value.Dict {
	dict := value.NewDictSized(len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		dict.Set(name, show(entries[name]))
	}
	return dict
}

type latestArgs struct {
	namesArgs
	Refresh       call.Flag `arg:"refresh=True" doc:"Refresh the indexes first."`
	ShowInstalled bool      `arg:"show_installed=False" doc:"Give the version on offer even if it is installed."`
	packages.Options
}

func latestVersion(s session, a *latestArgs) (value.Value, error) {
	if len(a.Names) == 0 {
		return value.String(""), nil
	}
	if err := s.refreshIf(bool(a.Refresh), &a.Options); err != nil {
		return nil, err
	}
	newer, err := s.Newer(s.Host, a.Names, &a.Options)
	if err == nil && a.ShowInstalled {
		var offers map[string]packages.Offer
		offers, err = s.Offers(s.Host, a.Names, &a.Options)
		for name, offer := range offers {
			newer[name] = offer.Candidate
		}
	}
	versions := value.NewDict()
	for _, name := range a.Names {
		versions.Set(name, value.String(newer[name]))
	}
	return oneOrMany(versions), err
}

type nameArgs struct {
	Name string      `arg:"name" doc:"The package."`
	_    call.Strays `arg:"**kwargs"`
}

type upgradableArgs struct {
	nameArgs
	minion.Rooted
}

func upgradeAvailable(s session, a *upgradableArgs) (value.Value, error) {
	newer, err := latestVersion(s, &latestArgs{namesArgs: namesArgs{Names: []string{a.Name}}, Refresh: true})
	return value.Bool(value.Truth(newer)), err
}

type upgradeArgs struct {
	Refresh call.Flag `arg:"refresh=True" doc:"Refresh the indexes first."`
	packages.Options
	Pkgs packages.List `arg:"pkgs=None" doc:"Upgrade only these packages."`
	_    call.Order    `arg:"refresh dist_upgrade"`
	_    call.Strays   `arg:"**kwargs"`
}

func listUpgrades(s session, a *upgradeArgs) (value.Value, error) {
	if err := s.refreshIf(bool(a.Refresh), &a.Options); err != nil {
		return nil, err
	}
	if a.DistUpgrade == nil {
		a.DistUpgrade = new(true)
	}
	upgrades, err := s.Upgrades(s.Host, &a.Options)
	return sortedDict(upgrades, func(version string) value.Value { return value.String(version) }), err
}

type offersArgs struct {
	namesArgs
	packages.Options
	ByRepo bool `arg:"byrepo=False" doc:"Group them by repository (dnf, yum, zypper, pacman)."`
}

func listRepoPkgs(s session, a *offersArgs) (value.Value, error) {
	if len(a.Names) == 0 {
		a.Names = []string{"*"}
	}
	offers, err := s.Offers(s.Host, a.Names, &a.Options)
	repos := map[string]map[string][]string{}
	for name, offer := range offers {
		for repo, versions := range offer.ByRepo {
			if repos[repo] == nil {
				repos[repo] = map[string][]string{}
			}
			repos[repo][name] = versions
		}
	}
	if a.ByRepo && len(repos) > 0 {
		return sortedDict(repos, func(held map[string][]string) value.Value {
			return sortedDict(held, func(versions []string) value.Value { return showVersions(versions, true) })
		}), err
	}
	return sortedDict(offers, func(offer packages.Offer) value.Value { return value.StringList(offer.Versions...) }), err
}

type compareArgs struct {
	First       string      `arg:"pkg1" doc:"A version."`
	Second      string      `arg:"pkg2" doc:"Another version."`
	IgnoreEpoch bool        `arg:"ignore_epoch=False" doc:"Compare without the epochs."`
	_           call.Strays `arg:"**kwargs"`
}

func versionCmp(s session, a *compareArgs) (value.Value, error) {
	if a.IgnoreEpoch {
		a.First, a.Second = packages.WithoutEpoch(a.First), packages.WithoutEpoch(a.Second)
	}
	return value.Int(s.Compare(a.First, a.Second)), nil
}

func normalizeName(s session, a *nameArgs) (value.Value, error) {
	return value.String(s.Normalize(s.Host, a.Name)), nil
}

type ownerArgs struct {
	Paths []string `arg:"*paths" doc:"The paths."`
	minion.Rooted
	_ call.Strays `arg:"**kwargs"`
}

func owner(s session, a *ownerArgs) (value.Value, error) {
	if len(a.Paths) == 0 {
		return value.String(""), nil
	}
	owners := value.NewDict()
	for _, path := range a.Paths {
		name, err := s.Owner(s.Host, path)
		if err != nil {
			return nil, err
		}
		owners.Set(path, value.String(name))
	}
	return oneOrMany(owners), nil
}

func which(s session, a *struct {
	Path string   `arg:"path" doc:"The path."`
	More []string `arg:"*paths" doc:"More paths."`
},
) (value.Value, error) {
	return owner(s, &ownerArgs{Paths: append([]string{a.Path}, a.More...)})
}

func fileList(s session, a *installedArgs) (value.Value, error) {
	var paths, failures []string
	for _, name := range a.Names {
		own, err := s.System.Files(s.Host, name)
		if paths = append(paths, own...); err != nil {
			failures = append(failures, err.Error())
		}
	}
	slices.Sort(paths)
	return value.NewDict().Set("errors", value.StringList(failures...)).Set("files", value.StringList(slices.Compact(paths)...)), nil
}

func fileDict(s session, a *installedArgs) (value.Value, error) {
	owned, failures := value.NewDict(), value.NewList()
	for _, name := range a.Names {
		if paths, err := s.System.Files(s.Host, name); err != nil {
			failures.Append(value.String(err.Error()))
		} else {
			owned.Set(name, value.StringList(paths...))
		}
	}
	return value.NewDict().Set("errors", failures).Set("packages", owned), nil
}

func listHolds(s session, _ *minion.Rooted) (value.Value, error) {
	held, err := s.Holds(s.Host)
	return value.StringList(held...), err
}
