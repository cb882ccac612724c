package packages

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// dnf is dnf 4 or 5, or yum.
type dnf struct {
	rpm
	program string
}

func newDnf(path string, patience time.Duration) *dnf {
	return &dnf{program: filepath.Base(path), rpm: rpm{tool{
		env:          []string{"COLUMNS=500"},
		busy:         []string{"already locked by", "Another app is currently holding", "transaction lock", "Failed to obtain rpm transaction lock"},
		scriptFailed: []string{"scriptlet"},
		locks: []string{
			"/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid", "/var/cache/dnf/download_lock.pid", "/var/run/yum.pid",
			"/var/lib/rpm/.rpm.lock", "/usr/lib/sysimage/rpm/.rpm.lock",
		},
		patience: patience,
	}}}
}

func (d *dnf) cache() (folder, ending string) {
	return "/var/cache/" + strings.Replace(d.program, "dnf5", "libdnf5", 1), ".rpm"
}

// command has dnf give up on a lock, for which it would wait without end.
func (d *dnf) command(o *Options, words ...string) []string {
	argv := []string{d.program, "-y", "--setopt=exit_on_lock=True"}
	add := func(flag string, settings ...string) {
		for _, setting := range settings {
			if setting != "" {
				argv = append(argv, flag+"="+setting)
			}
		}
	}
	if o.source() != "" {
		add("--disablerepo", "*")
		add("--enablerepo", o.source())
	} else {
		add("--disablerepo", o.DisableRepo...)
		add("--enablerepo", o.EnableRepo...)
	}
	add("--setopt", o.SetOpt...)
	if d.program == "dnf5" {
		add("--setopt=disable_excludes", strings.Replace(o.DisableExcludes, "all", "*", 1))
	} else {
		add("--disableexcludes", o.DisableExcludes)
	}
	return slices.Concat(argv, program.When(o.SkipVerify, "--nogpgcheck"), words)
}

// listed reads a table of NAME.ARCH, version and repository, whose long rows yum breaks in two.
func (*dnf) listed(output string) stock {
	output, _, _ = strings.Cut(output, "Obsoleting ")
	versions := stock{}
	for _, words := range rows(strings.ReplaceAll(output, "\n ", " "), 3) {
		if extension := filepath.Ext(words[0]); extension != "" && extension != ".src" && isDigit(words[1][0]) {
			name := qualified(strings.TrimSuffix(words[0], extension), extension[1:])
			versions.add(name, strings.TrimPrefix(words[2], "@"), strings.TrimPrefix(words[1], "0:"))
		}
	}
	return versions
}

func (d *dnf) Offers(h *system.Host, names []string, o *Options) (map[string]Offer, error) {
	if err := program.Operands(names...); err != nil { // dnf has no "--".
		return nil, err
	}
	offers, err := d.list(h, o, append([]string{"--showduplicates"}, names...))
	if err != nil || !reposCompete(offers) {
		return offers, err
	}
	// Only the short list heeds the repositories' priorities.
	preferred, err := d.list(h, o, names)
	for name, offer := range offers {
		offer.Candidate = cmp.Or(preferred[name].Candidate, offer.Candidate)
		offers[name] = offer
	}
	return offers, err
}

func (d *dnf) list(h *system.Host, o *Options, words []string) (map[string]Offer, error) {
	result, err := d.ask(h, append(d.command(o, "--quiet", "list"), words...)...)
	if err == nil && !strings.Contains(strings.ToLower(result.Stderr), "no match") {
		err = result.Failure()
	}
	return offersOf(d.listed(result.Stdout), d.Compare), err
}

func (d *dnf) Upgrades(h *system.Host, o *Options) (map[string]string, error) {
	const someAreDue = 100
	result, err := d.ask(h, d.command(o, "--quiet", "check-update")...)
	if err == nil && result.Code != someAreDue {
		err = result.Failure()
	}
	upgrades := map[string]string{}
	for name, offer := range offersOf(d.listed(result.Stdout), d.Compare) {
		upgrades[name] = offer.Candidate
	}
	return upgrades, err
}

func (d *dnf) refresh(w system.Writer, o *Options) (*value.Dict, error) {
	if err := d.run(w, o, d.command(o, "--quiet", "clean", "expire-cache")...); err != nil {
		return nil, err
	}
	return nil, d.run(w, o, d.command(o, "--quiet", "makecache")...)
}

// install picks a verb for each package, since "install" neither upgrades nor goes back everywhere.
func (d *dnf) install(w system.Writer, targets []Target, o *Options) error {
	have, err := d.Inventory(w.Host())
	if err != nil {
		return err
	}
	byVerb := map[string][]string{}
	for _, t := range targets {
		verb, versions := "install", have.Installed[t.Name]
		switch {
		case versions == nil:
		case o.Reinstall && (t.Version == "" || slices.Contains(versions, t.Version)):
			verb = "reinstall"
		case t.Version == "":
			verb = "upgrade"
		case d.Compare(t.Version, versions[0]) < 0 && !strings.HasPrefix(t.Name, "kernel"):
			verb = "downgrade"
		}
		byVerb[verb] = append(byVerb[verb], d.spell(t))
	}
	for _, verb := range []string{"install", "upgrade", "downgrade", "reinstall"} {
		if byVerb[verb] != nil {
			err = errors.Join(err, d.run(w, o, slices.Concat(d.command(o, verb), program.When(o.DownloadOnly, "--downloadonly"), byVerb[verb])...))
		}
	}
	return err
}

// spell puts the version before a foreign package's architecture.
func (*dnf) spell(t Target) string {
	if extension := filepath.Ext(t.Name); t.File == "" && t.Version != "" && (extension == ".i686" || extension == ".i386") {
		return strings.TrimSuffix(t.Name, extension) + "-" + t.Version + extension
	}
	return spell([]Target{t}, "-")[0]
}

func (d *dnf) remove(w system.Writer, names []string, _ bool, o *Options) error {
	return d.run(w, o, append(d.command(o, "remove"), names...)...)
}

func (d *dnf) upgrade(w system.Writer, names []string, o *Options) error {
	return d.run(w, o, slices.Concat(d.command(o, "upgrade"), program.When(o.DownloadOnly, "--downloadonly"), names)...)
}

// holds reads NAME-EPOCH:VERSION-RELEASE.* (dnf 4), EPOCH:NAME-VERSION-RELEASE.* (yum) and "Package name: NAME" (dnf 5).
func (d *dnf) holds(h *system.Host) ([]string, error) {
	result, err := d.ask(h, d.command(&Options{}, "--quiet", "versionlock", "list")...)
	if err != nil || result.Code != 0 { // Without the plugin nothing is held.
		return nil, err
	}
	var names []string
	for _, line := range program.Lines(result.Stdout) {
		if name, ok := strings.CutPrefix(line, "Package name: "); ok {
			names = append(names, name)
		} else if parts := strings.Split(line, "-"); len(parts) >= 3 && strings.HasSuffix(line, ".*") {
			names = append(names, WithoutEpoch(strings.Join(parts[:len(parts)-2], "-")))
		}
	}
	return names, nil
}

func (d *dnf) setHolds(w system.Writer, names []string, held bool) error {
	return d.run(w, &Options{}, slices.Concat(d.command(&Options{}, "versionlock"), program.When(held, "add"), program.When(!held, "delete"), names)...)
}
