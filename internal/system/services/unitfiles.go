package services

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// unitFiles is systemd's units where systemd does not run, and may not even be installed.
type unitFiles struct{}

const adminUnits = "/etc/systemd/system"

func unitFolders() []string {
	return []string{adminUnits, "/run/systemd/system", "/usr/local/lib/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"}
}

func unitName(name string) string {
	switch filepath.Ext(name) {
	case ".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice", ".scope":
		return name
	}
	return name + ".service"
}

// unitFile returns the path of a unit's file or of its template, or "".
func unitFile(unit string) string {
	names := []string{unit}
	if prefix, _, ok := strings.Cut(unit, "@"); ok {
		names = append(names, prefix+"@"+filepath.Ext(unit))
	}
	for _, name := range names {
		for _, folder := range unitFolders() {
			if path := filepath.Join(folder, name); exists(path) {
				return path
			}
		}
	}
	return ""
}

// realUnit returns the unit that an alias, such as sshd for ssh, stands for.
func realUnit(unit string) string {
	target, err := filepath.EvalSymlinks(unitFile(unit))
	if err != nil || strings.Contains(unit, "@") || filepath.Ext(target) != filepath.Ext(unit) {
		return unit
	}
	if named, _ := filepath.EvalSymlinks(unitFile(filepath.Base(target))); named != target {
		return unit // It is linked from elsewhere, where its file may have any name.
	}
	return filepath.Base(target)
}

func offlineSystemctl(args ...string) process.Command {
	return process.Command{Argv: append([]string{"systemctl"}, args...), Env: []string{"SYSTEMD_OFFLINE=1"}}
}

func (unitFiles) status(h *system.Host, s *Service) (Status, error) {
	unit := realUnit(unitName(s.Name))
	switch {
	case unitFile(unit) == "":
		return Status{Exists: hasScript(unit), Enabled: startsAtBoot(strings.TrimSuffix(unit, ".service"))}, nil
	case process.Which("systemctl") == "":
		enabled, err := hasBootLinks(h, unit)
		return Status{Exists: true, Enabled: enabled}, err
	}
	result, err := process.Query(h, offlineSystemctl("is-enabled", "--", unit))
	return Status{Exists: true, Enabled: isEnabled(h, unit, strings.TrimSpace(result.Stdout))}, err
}

func (unitFiles) control(_ system.Writer, s *Service, action Action) error {
	return fmt.Errorf("cannot %s %s, since no init system is running", action, s.Name)
}

func (unitFiles) setEnabled(w system.Writer, name string, enabled bool) error {
	unit := realUnit(unitName(name))
	if process.Which("systemctl") != "" {
		return process.Do(w, offlineSystemctl(choose(enabled, "enable", "disable"), "--", unit))
	}
	links, err := bootLinks(w.Host(), unit)
	for _, link := range links {
		if enabled {
			err = errors.Join(err, files.MakeDirs(w, filepath.Dir(link), files.Attrs{}), files.Symlink(w, unitFile(unit), link, files.Attrs{}))
		} else if files.IsLink(w.Host(), link) {
			err = errors.Join(err, files.Remove(w, link))
		}
	}
	return err
}

func hasBootLinks(h *system.Host, unit string) (bool, error) {
	links, err := bootLinks(h, unit)
	return len(links) == 0 || files.IsLink(h, links[0]), err
}

// bootLinks returns the links that a unit's [Install] section asks for.
func bootLinks(h *system.Host, unit string) ([]string, error) {
	text, _, err := files.ReadText(h, unitFile(unit))
	var links []string
	for line := range strings.Lines(text) {
		key, list, _ := strings.Cut(line, "=")
		for other := range strings.FieldsSeq(list) {
			switch other = filepath.Base(other); strings.TrimSpace(key) {
			case "WantedBy":
				links = append(links, filepath.Join(adminUnits, other+".wants", unit))
			case "RequiredBy":
				links = append(links, filepath.Join(adminUnits, other+".requires", unit))
			case "Alias":
				links = append(links, filepath.Join(adminUnits, other))
			}
		}
	}
	return links, err
}

func (unitFiles) list() []string { return withUnits(scripts(), "") }

// withUnits adds the units of a root file system to names, and sorts them.
func withUnits(names []string, root string) []string {
	for _, folder := range unitFolders() {
		entries, _ := os.ReadDir(root + folder) // Most hosts lack some of them.
		for _, entry := range entries {
			if name := entry.Name(); name == unitName(name) && filepath.Ext(name) != ".slice" {
				names = append(names, strings.TrimSuffix(name, ".service"))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Service) maskPath(runtime bool) string {
	return filepath.Join(s.root, choose(runtime, "/run/systemd/system", adminUnits), unitName(s.Name))
}

// Masked reports whether the unit is barred from starting: for good, or with runtime until the next boot.
func (s *Service) Masked(h *system.Host, runtime bool) bool {
	target, err := files.Readlink(h, s.maskPath(runtime))
	return err == nil && target == os.DevNull
}

// ExpectMasked is the dry run's twin of SetMasked.
func (s *Service) ExpectMasked(f *system.Forecast, masked, runtime bool) {
	if masked {
		files.ExpectSymlink(f, os.DevNull, s.maskPath(runtime), files.Attrs{})
	} else {
		files.ExpectGone(f, s.maskPath(runtime))
	}
}

// SetMasked masks or unmasks the unit.
func (s *Service) SetMasked(w system.Writer, masked, runtime bool) error {
	command := offlineSystemctl(choose(masked, "mask", "unmask"), choose(runtime, "--runtime", "--system"), "--", unitName(s.Name))
	if !s.Offline {
		command.Env = nil
	} else if s.root != "" {
		command.Argv = slices.Insert(command.Argv, 1, "--root="+s.root)
	}
	return process.Do(w, command)
}
