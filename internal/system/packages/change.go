package packages

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// Refresh fetches the repositories' indexes.
func (s *System) Refresh(w system.Writer, o *Options) (*value.Dict, error) {
	fetched, err := s.refresh(w, o)
	if err != nil {
		return nil, fmt.Errorf("cannot refresh the package indexes: %w", err)
	}
	return fetched, nil
}

// Install installs packages. Like Remove and Upgrade, it returns the old and
// new version of each that changed, also when it fails.
func (s *System) Install(w system.Writer, targets []Target, o *Options) (*value.Dict, error) {
	if len(o.Advisories) > 0 {
		return s.installAdvisories(w, o)
	}
	if err := checkNames(Names(targets)); err != nil {
		return nil, err
	}
	targets, err := s.pin(w.Host(), targets, o)
	if err != nil {
		return nil, err
	}
	changes, _, err := s.track(w, o, func() error {
		return s.despiteHolds(w, Names(targets), o, func(o *Options) error { return s.install(w, targets, o) })
	})
	if err != nil || !o.Reinstall || o.DownloadOnly {
		return changes, err
	}
	now, err := s.Inventory(w.Host())
	for _, name := range Names(targets) {
		if err == nil && !changes.Has(name) && now.Installed[name] != nil {
			changes.Set(name, Change(now.Installed[name], now.Installed[name]))
		}
	}
	return changes, err
}

// pin turns each range or pattern into the newest version on offer that meets it.
func (s *System) pin(h *system.Host, targets []Target, o *Options) ([]Target, error) {
	open := func(t Target) bool { return t.Version != "" && t.File == "" }
	if !slices.ContainsFunc(targets, open) {
		return targets, nil
	}
	offers, err := s.Offers(h, Names(targets), o)
	if err != nil {
		return nil, err
	}
	targets = slices.Clone(targets)
	for i, t := range targets {
		if !open(t) {
			continue
		}
		versions := offers[t.Name].Versions
		if t.Version == Latest {
			targets[i].Version = ""
		} else if version, ok := s.Match(versions, t.Version, o.IgnoreEpoch); ok {
			targets[i].Version = version
		} else {
			return nil, fmt.Errorf("no repository has %s; the versions on offer are %s", t, value.Repr(value.StringList(versions...)))
		}
	}
	return targets, nil
}

// Latest is the version that stands for the newest on offer.
const Latest = "latest"

// Newer returns for each name the version on offer, or "" if that is no newer than what is installed.
func (s *System) Newer(h *system.Host, names []string, o *Options) (map[string]string, error) {
	have, err := s.Inventory(h)
	if err != nil {
		return nil, err
	}
	offers, err := s.Offers(h, names, o)
	newer := map[string]string{}
	for name, offer := range offers {
		if !slices.ContainsFunc(have.Versions(h, name), func(version string) bool { return version == Newest || s.Compare(version, offer.Candidate) >= 0 }) {
			newer[name] = offer.Candidate
		}
	}
	return newer, err
}

// Remove removes packages, and with purge their configuration.
func (s *System) Remove(w system.Writer, names []string, purge bool, o *Options) (*value.Dict, error) {
	changes, remnants, err := s.track(w, o, func() error {
		if len(names) == 0 {
			return nil
		}
		return s.remove(w, names, purge, o)
	})
	if _, isApt := s.Manager.(*apt); purge && isApt && changes.Len()+remnants.Len() > 0 {
		changes = value.NewDict().Set("removed", remnants).Set("installed", changes)
	}
	return changes, err
}

// Upgrade upgrades these packages, or with no names the whole system.
func (s *System) Upgrade(w system.Writer, names []string, o *Options) (*value.Dict, error) {
	if err := checkNames(names); err != nil {
		return nil, err
	}
	changes, _, err := s.track(w, o, func() error { return s.upgrade(w, names, o) })
	return changes, err
}

func (s *System) track(w system.Writer, o *Options, change func() error) (installed, remnants *value.Dict, err error) {
	before, err := s.Inventory(w.Host())
	if err != nil {
		return nil, nil, err
	}
	old, err := s.Attributes(w.Host(), o.DiffAttr)
	if err != nil {
		return nil, nil, err
	}
	failure := change()
	after, err := s.Inventory(w.Host())
	if err != nil {
		return nil, nil, errors.Join(failure, err)
	}
	installed = differences(before.Installed, after.Installed)
	for _, name := range slices.Sorted(maps.Keys(before.Broken)) {
		if after.Broken[name] == nil && after.Installed[name] == nil {
			installed.Set(name, Change(before.Broken[name], nil))
		}
	}
	if old != nil {
		now, err := s.Attributes(w.Host(), o.DiffAttr)
		failure = errors.Join(failure, err)
		for _, name := range installed.Keys() {
			installed.Put(name, value.NewDict().Set("old", cmp.Or[value.Value](old.Lookup(name), value.String(""))).
				Set("new", cmp.Or[value.Value](now.Lookup(name), value.String(""))))
		}
	}
	return installed, differences(before.Remnants, after.Remnants), failure
}

func differences(before, after map[string][]string) *value.Dict {
	both := map[string][]string{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	changes := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if !slices.Equal(before[name], after[name]) {
			changes.Set(name, Change(before[name], after[name]))
		}
	}
	return changes
}

// Change is the record of one package's change of versions.
func Change(before, after []string) *value.Dict {
	record := value.NewDict()
	if after == nil { // Salt's order of keys.
		record.Set("new", value.None)
	}
	return record.Set("old", value.String(strings.Join(before, ","))).Set("new", value.String(strings.Join(after, ",")))
}

// RefreshAfterEdit refreshes the indexes after a change of repositories. opts is the
// configuration. With trusted, zypper refreshes only that one, and accepts its keys.
func RefreshAfterEdit(w system.Writer, opts *value.Dict, trusted string) error {
	s, err := Open(w.Host(), opts)
	if err == nil {
		_, err = s.Refresh(w, &Options{trusted: trusted})
	}
	return err
}
