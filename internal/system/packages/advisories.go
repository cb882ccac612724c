package packages

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Advisory is a named set of updates, which zypper calls a patch.
type Advisory struct {
	Installed bool
	// Summary is zypper's text, or dnf's list of packages.
	Summary value.Value
}

// ErrNoAdvisories says that the host's manager knows no such thing.
var ErrNoAdvisories = errors.New("only dnf, yum and zypper have advisories")

type advisor interface {
	advisories(h *system.Host, o *Options) (map[string]Advisory, error)
	installAdvisories(w system.Writer, o *Options) error
}

// Advisories returns those that the repositories have, by their ID.
func (s *System) Advisories(h *system.Host, o *Options) (map[string]Advisory, error) {
	a, ok := s.Manager.(advisor)
	if !ok {
		return nil, ErrNoAdvisories
	}
	return a.advisories(h, o)
}

func (s *System) installAdvisories(w system.Writer, o *Options) (*value.Dict, error) {
	known, err := s.Advisories(w.Host(), o)
	if err != nil {
		return nil, err
	}
	for _, id := range o.Advisories {
		if _, ok := known[id]; !ok {
			return nil, system.Missing(`Advisory id "%s" not found`, id)
		}
	}
	changes, _, err := s.track(w, o, func() error { return s.Manager.(advisor).installAdvisories(w, o) })
	return changes, err
}

// advisories reads rows of ID, kind and package, with "i" before those that are installed.
func (d *dnf) advisories(h *system.Host, o *Options) (map[string]Advisory, error) {
	if d.program == "dnf5" {
		return nil, errors.New("pinch cannot read the advisories of dnf5")
	}
	output, err := process.Output(d.ask(h, d.command(o, "--quiet", "updateinfo", "list", "all")...))
	all := map[string]Advisory{}
	for _, words := range rows(output, 3) {
		installed := words[0] == "i"
		if installed {
			words = words[1:]
		}
		before, seen := all[words[0]]
		all[words[0]] = Advisory{installed && (before.Installed || !seen), value.NewList(append(value.Items(before.Summary), value.String(words[len(words)-1]))...)}
	}
	return all, err
}

func (d *dnf) installAdvisories(w system.Writer, o *Options) error {
	return d.upgrade(w, []string{"--advisory=" + strings.Join(o.Advisories, ",")}, o)
}

func (z *zypper) advisories(h *system.Host, o *Options) (map[string]Advisory, error) {
	items, err := z.query(h, o, "search", "patch")
	all := map[string]Advisory{}
	for _, item := range items {
		all[item.Name] = Advisory{item.Status == "installed", value.String(item.Summary)}
	}
	return all, err
}

func (z *zypper) installAdvisories(w system.Writer, o *Options) error {
	return z.change(w, o, slices.Concat([]string{"install", "--type", "patch"}, zypperFlags(o),
		program.When(o.source() != "", "--from", o.source()), []string{"--"}, o.Advisories)...)
}
