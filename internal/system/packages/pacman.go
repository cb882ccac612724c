package packages

import (
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type pacman struct{ tool }

func newPacman(patience time.Duration) *pacman {
	return &pacman{tool{
		busy: []string{"unable to lock database"}, scriptFailed: []string{"command failed to execute correctly"},
		locks: []string{"/var/lib/pacman/db.lck"}, patience: patience,
	}}
}

func (*pacman) hasOptionalRelease() {}

func (*pacman) cache() (folder, ending string) { return "/var/cache/pacman/pkg", ".pkg.tar" }

func (*pacman) Normalize(_ *system.Host, name string) string { return name }

// Compare follows vercmp(8), where letters right after a number mark a prerelease: 1.0rc1 is before 1.0.
func (*pacman) Compare(a, b string) int {
	mark := func(version string) string {
		var marked []byte
		for i := range len(version) {
			if i > 0 && isLetter(version[i]) && isDigit(version[i-1]) {
				marked = append(marked, '~')
			}
			marked = append(marked, version[i])
		}
		return string(marked)
	}
	return compareWith(compareRPM, mark(a), mark(b))
}

// cutVersion divides NAME-VERSION-RELEASE.
func cutVersion(full string) (name, version string, ok bool) {
	parts := strings.Split(full, "-")
	if len(parts) < 3 {
		return "", "", false
	}
	return strings.Join(parts[:len(parts)-2], "-"), strings.Join(parts[len(parts)-2:], "-"), true
}

// Inventory needs only the names of the database's folders.
func (p *pacman) Inventory(*system.Host) (*Inventory, error) {
	entries, err := os.ReadDir(p.root + "/var/lib/pacman/local")
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	installed := map[string][]string{}
	for _, entry := range entries {
		if name, version, ok := cutVersion(entry.Name()); ok {
			installed[name] = []string{version}
		}
	}
	return &Inventory{Installed: installed}, nil
}

// Provided also holds for a group whose packages are all installed.
func (p *pacman) Provided(h *system.Host, name string) (bool, error) {
	if result, err := p.ask(h, "pacman", "--deptest", "--", name); err != nil || result.Code == 0 {
		return err == nil, err
	}
	group, err := p.ask(h, "pacman", "--sync", "--groups", "--quiet", "--", name)
	members := program.Lines(group.Stdout)
	if err != nil || len(members) == 0 {
		return false, err
	}
	result, err := p.ask(h, append([]string{"pacman", "--deptest", "--"}, members...)...)
	return result.Code == 0, err
}

func (p *pacman) Offers(h *system.Host, names []string, o *Options) (map[string]Offer, error) {
	output, err := process.Output(p.ask(h, append([]string{"pacman", "--sync", "--list", "--"}, program.When(o.source() != "", o.source())...)...))
	offers := map[string]Offer{}
	for _, words := range rows(output, 3) {
		if !isAmong(names, words[1]) {
			continue
		}
		if _, taken := offers[words[1]]; !taken { // The first repository wins.
			offers[words[1]] = Offer{words[2], words[2:3], map[string][]string{}}
		}
		offers[words[1]].ByRepo[words[0]] = words[2:3]
	}
	return offers, err
}

func (p *pacman) Upgrades(h *system.Host, _ *Options) (map[string]string, error) {
	output, err := process.Output(p.ask(h, "pacman", "--sync", "--sysupgrade", "--print", "--print-format=%n %v"))
	upgrades := map[string]string{}
	for _, words := range rows(output, 2) {
		if len(words) == 2 {
			upgrades[words[0]] = words[1]
		}
	}
	return upgrades, err
}

func (p *pacman) Inspect(h *system.Host, file string) (Target, error) {
	return inspected(process.Output(p.ask(h, "pacman", "--query", "--file", "--", file)))
}

func (p *pacman) Owner(h *system.Host, path string) (string, error) {
	result, err := p.ask(h, "pacman", "--query", "--owns", "--quiet", "--", path)
	name, _, _ := strings.Cut(result.Stdout, "\n")
	return name, err
}

func (p *pacman) Files(h *system.Host, name string) ([]string, error) {
	output, err := process.Output(p.ask(h, "pacman", "--query", "--list", "--quiet", "--", name))
	return program.Lines(output), err
}

func (p *pacman) change(w system.Writer, o *Options, words ...[]string) error {
	return p.run(w, o, append([]string{"pacman", "--noconfirm", "--noprogressbar"}, slices.Concat(words...)...)...)
}

func (p *pacman) refresh(w system.Writer, o *Options) (*value.Dict, error) {
	return nil, p.change(w, o, []string{"--sync", "--refresh"})
}

func (p *pacman) install(w system.Writer, targets []Target, o *Options) error {
	words, fromFiles := spell(targets, "="), targets[0].File != ""
	for i := range words {
		if o.source() != "" && !fromFiles {
			words[i] = o.source() + "/" + words[i]
		}
	}
	return p.change(w, o, program.When(fromFiles, "--upgrade"), program.When(!fromFiles, "--sync"), program.When(!o.Reinstall, "--needed"),
		program.When(o.SysUpgrade && !fromFiles, "--sysupgrade"), program.When(o.DownloadOnly, "--downloadonly"), []string{"--"}, words)
}

func (p *pacman) remove(w system.Writer, names []string, purge bool, o *Options) error {
	return p.change(w, o, []string{"--remove"}, program.When(purge, "--recursive"), []string{"--"}, names)
}

func (p *pacman) upgrade(w system.Writer, names []string, o *Options) error {
	return p.change(w, o, []string{"--sync", "--needed"}, program.When(len(names) == 0, "--sysupgrade"), []string{"--"}, names)
}
