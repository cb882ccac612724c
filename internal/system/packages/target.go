package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Target is a package that is asked for.
type Target struct {
	Name string
	// Version is exact, a pattern, a range, or "" for any.
	Version string
	// File, if set, is the package file to install.
	File string
}

// String spells a target as comments do.
func (t Target) String() string {
	if t.Version == "" || t.File != "" {
		return t.Name
	}
	if strings.ContainsAny(t.Version[:1], "<>=") {
		return t.Name + t.Version
	}
	return t.Name + "=" + t.Version
}

// Names returns the name of each target.
func Names(targets []Target) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = t.Name
	}
	return names
}

// List is the argument "pkgs" or "sources": names, each alone or with a value.
// It is nil only if the argument is unset or None.
type List []Target

// Unpack reads a list of names and one-entry dictionaries.
func (l *List) Unpack(v value.Value) error {
	if value.IsNone(v) {
		return nil
	}
	*l = List{}
	for _, item := range value.Items(v) {
		entries, ok := item.(*value.Dict)
		if !ok {
			if err := l.add(item, value.None); err != nil {
				return err
			}
		}
		for name, version := range entries.All() {
			if err := l.add(name, version); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *List) add(name, version value.Value) error {
	var t Target
	err := errors.Join(call.Unpack(&t.Name, name), call.Unpack(&t.Version, version))
	*l = append(*l, t)
	return err
}

// Targets returns the packages that a call names: those of pkgs, or else name.
func (s *System) Targets(h *system.Host, name, version string, pkgs List) ([]Target, error) {
	if len(pkgs) == 0 {
		pkgs = List{{Name: name, Version: version}}
	}
	targets := make([]Target, 0, len(pkgs))
	for _, t := range pkgs {
		if bare, pinned, ok := strings.Cut(t.Name, "="); ok && t.Version == "" {
			t.Name, t.Version = bare, pinned
		}
		if err := CheckName(t.Name); err != nil {
			return nil, err
		}
		t.Name, t.Version = s.Normalize(h, t.Name), strings.TrimSpace(t.Version)
		switch i := slices.IndexFunc(targets, func(other Target) bool { return other.Name == t.Name }); {
		case i < 0:
			targets = append(targets, t)
		case targets[i] != t:
			return nil, fmt.Errorf("the package %s is listed twice, with different versions", t.Name)
		}
	}
	return targets, nil
}

// CheckName refuses what a manager would read as an option, a search, or an
// order to do the opposite: "apt-get install vim-" removes vim.
func CheckName(name string) error {
	if name == "" || strings.ContainsAny(name[:1], "-+?~!^") || strings.HasSuffix(name, "-") || strings.ContainsAny(name, "\n\r\x00") {
		return notAName(name)
	}
	return nil
}

func notAName(name string) error {
	return fmt.Errorf("%s is not the name of a package", value.Repr(value.String(name)))
}

func checkNames(names []string) (err error) {
	for _, name := range names {
		err = cmp.Or(err, CheckName(name))
	}
	return err
}

// SplitArchitecture divides NAME:ARCHITECTURE as dpkg writes it, or NAME.ARCHITECTURE as rpm does.
func SplitArchitecture(full string) (name, architecture string) {
	if extension := filepath.Ext(full); slices.Contains(strings.Fields(".noarch .x86_64 .aarch64 .i686 .i586 .i386 .armv7hl .ppc64le .s390x"), extension) {
		return strings.TrimSuffix(full, extension), extension[1:]
	}
	name, architecture, _ = strings.Cut(full, ":")
	return name, architecture
}

// FileTargets returns the packages of "sources". fetch gives the local path of a source.
func (s *System) FileTargets(h *system.Host, sources List, fetch func(source string) (string, error)) ([]Target, error) {
	var targets []Target
	for _, source := range sources {
		if source.Version == "" {
			return nil, call.BadArgument("sources", "the package %s has no source; write '%[1]s: URL'", source.Name)
		}
		file, err := fetch(source.Version)
		if err != nil {
			return nil, err
		}
		t, err := s.Inspect(h, file)
		if err != nil {
			return nil, fmt.Errorf("%s is not a package file: %w", source.Version, err)
		}
		targets = append(targets, Target{Name: s.Normalize(h, source.Name), Version: t.Version, File: file})
	}
	return targets, nil
}
