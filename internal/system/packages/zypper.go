package packages

import (
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type zypper struct{ rpm }

func newZypper(patience time.Duration) *zypper {
	return &zypper{rpm{tool{
		busy: []string{"System management is locked"}, scriptFailed: []string{"scriptlet failed"}, locks: []string{"/run/zypp.pid"}, patience: patience,
	}}}
}

func (z *zypper) cache() (folder, ending string) { return z.root + "/var/cache/zypp/packages", ".rpm" }

// zypperFailure passes over the exit codes that only inform: updates are due,
// a reboot is needed, a search found nothing, a repository was skipped.
func zypperFailure(result process.Result, err error, alsoFine ...int) error {
	if err != nil || slices.Contains(append(alsoFine, 100, 101, 102, 103, 106), result.Code) {
		return err
	}
	result.Stderr += result.Stdout
	return result.Failure()
}

func (z *zypper) change(w system.Writer, o *Options, words ...string) error {
	const updatedItself = 103 // It then leaves the rest of the work for another call.
	argv := slices.Concat([]string{"zypper", "--non-interactive", "--no-refresh"}, program.When(o.SkipVerify, "--no-gpg-checks"), words)
	result, err := z.try(w, o, argv...)
	if err == nil && result.Code == updatedItself {
		result, err = z.try(w, o, argv...)
	}
	return zypperFailure(result, err)
}

type zypperItem struct {
	Name         string `xml:"name,attr"`
	Version      string `xml:"edition,attr"`
	Architecture string `xml:"arch,attr"`
	Repository   string `xml:"repository,attr"`
	Status       string `xml:"status,attr"`
	Summary      string `xml:"summary,attr"`
}

func (z *zypper) query(h *system.Host, o *Options, verb, kind string, words ...string) ([]zypperItem, error) {
	const nothingFound, noRepositories = 104, 6
	result, err := z.ask(h, slices.Concat(
		[]string{"zypper", "--non-interactive", "--no-refresh", "--xmlout", verb, "--type", kind},
		program.When(o.source() != "", "--repo", o.source()), words)...)
	if err := zypperFailure(result, err, nothingFound, noRepositories); err != nil {
		return nil, err
	}
	var answer struct {
		Found   []zypperItem `xml:"search-result>solvable-list>solvable"`
		Updates []zypperItem `xml:"update-status>update-list>update"`
	}
	if err := xml.Unmarshal([]byte(result.Stdout), &answer); err != nil {
		return nil, fmt.Errorf("cannot read zypper's answer: %w", err)
	}
	return append(answer.Found, answer.Updates...), nil
}

func (z *zypper) Offers(h *system.Host, names []string, o *Options) (map[string]Offer, error) {
	items, err := z.query(h, o, "search", "package", append([]string{"--details", "--match-exact", "--"}, names...)...)
	versions := stock{}
	for _, item := range items {
		versions.add(qualified(item.Name, item.Architecture), item.Repository, item.Version)
	}
	offers := offersOf(versions, z.Compare)
	if err == nil && reposCompete(offers) {
		err = z.heedPriorities(h, offers)
	}
	return offers, err
}

// heedPriorities takes each candidate from the repositories with the lowest number that have the package.
func (z *zypper) heedPriorities(h *system.Host, offers map[string]Offer) error {
	output, err := process.Output(z.ask(h, "zypper", "--non-interactive", "--no-refresh", "--xmlout", "repos"))
	if err != nil {
		return err
	}
	var answer struct {
		Repos []struct {
			Alias    string `xml:"alias,attr"`
			Name     string `xml:"name,attr"`
			Priority int    `xml:"priority,attr"`
		} `xml:"repo-list>repo"`
	}
	if err := xml.Unmarshal([]byte(output), &answer); err != nil {
		return fmt.Errorf("cannot read zypper's list of repositories: %w", err)
	}
	for name, offer := range offers {
		best := math.MaxInt
		for _, repo := range answer.Repos {
			// A setting decides by which of the two a search names the repository.
			versions := slices.Concat(offer.ByRepo[repo.Name], offer.ByRepo[repo.Alias])
			if len(versions) > 0 && (repo.Priority < best || repo.Priority == best && z.Compare(versions[0], offer.Candidate) > 0) {
				best, offer.Candidate = repo.Priority, versions[0]
			}
		}
		offers[name] = offer
	}
	return nil
}

func (z *zypper) Upgrades(h *system.Host, o *Options) (map[string]string, error) {
	items, err := z.query(h, o, "list-updates", "package")
	upgrades := map[string]string{}
	for _, item := range items {
		upgrades[qualified(item.Name, item.Architecture)] = item.Version
	}
	return upgrades, err
}

func (z *zypper) refresh(w system.Writer, o *Options) (*value.Dict, error) {
	const noRepositories = 6
	result, err := z.try(w, o, slices.Concat([]string{"zypper", "--non-interactive"}, program.When(o.SkipVerify, "--no-gpg-checks"),
		program.When(o.trusted != "", "--gpg-auto-import-keys"), []string{"refresh"}, program.When(o.trusted != "", "--", o.trusted))...)
	return nil, zypperFailure(result, err, noRepositories)
}

func zypperFlags(o *Options) []string {
	return slices.Concat([]string{"--auto-agree-with-licenses"}, program.When(o.NoRecommends, "--no-recommends"), program.When(o.DownloadOnly, "--download-only"),
		program.When(o.NoVendorChange != nil && !*o.NoVendorChange, "--allow-vendor-change"))
}

func (z *zypper) install(w system.Writer, targets []Target, o *Options) error {
	return z.change(w, o, slices.Concat(
		[]string{"install", "--oldpackage"}, zypperFlags(o), program.When(o.Reinstall, "--force"), program.When(o.source() != "", "--from", o.source()),
		[]string{"--"}, spell(targets, "="))...)
}

func (z *zypper) remove(w system.Writer, names []string, _ bool, o *Options) error {
	return z.change(w, o, append([]string{"remove", "--"}, names...)...)
}

func (z *zypper) upgrade(w system.Writer, names []string, o *Options) error {
	whole := len(names) == 0 && o.DistUpgrade != nil && *o.DistUpgrade
	return z.change(w, o, slices.Concat(
		program.When(whole, "dist-upgrade"), program.When(!whole, "update"), zypperFlags(o), program.When(o.source() != "", "--repo", o.source()), names)...)
}

func (z *zypper) holds(*system.Host) ([]string, error) {
	locks, err := os.ReadFile(z.root + "/etc/zypp/locks")
	if os.IsNotExist(err) {
		return nil, nil
	}
	var names []string
	for _, line := range program.Lines(string(locks)) {
		if name, ok := strings.CutPrefix(line, "solvable_name: "); ok {
			names = append(names, name)
		}
	}
	return names, err
}

func (z *zypper) setHolds(w system.Writer, names []string, held bool) error {
	return z.change(w, &Options{}, slices.Concat(program.When(held, "addlock"), program.When(!held, "removelock"), names)...)
}

// ResolveCapabilities renames each target that is no package to the only package that provides it.
// As in Salt, only zypper does.
func (s *System) ResolveCapabilities(h *system.Host, targets []Target, o *Options) error {
	z, ok := s.Manager.(*zypper)
	if !ok {
		return nil
	}
	for i, t := range targets {
		providers, err := z.query(h, o, "search", "package", "--provides", "--match-exact", "--", t.Name)
		if err != nil {
			return err
		}
		if len(providers) == 1 {
			targets[i].Name = providers[0].Name
		}
	}
	return nil
}
