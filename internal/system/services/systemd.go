package services

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
)

// systemd is a running systemd.
type systemd struct{}

func systemctl(h *system.Host, args ...string) (process.Result, error) {
	return process.Query(h, process.Command{Argv: append([]string{"systemctl"}, args...)})
}

func properties(block string) map[string]string {
	found := map[string]string{}
	for line := range strings.SplitSeq(block, "\n") {
		if name, text, ok := strings.Cut(line, "="); ok {
			found[name] = text
		}
	}
	return found
}

func (systemd) control(w system.Writer, s *Service, action Action) error {
	argv := []string{"systemctl", string(action)}
	if s.NoBlock {
		argv = append(argv, "--no-block")
	}
	err := run(w, append(argv, "--", unitName(s.Name))...)
	if err == nil {
		return nil
	}
	// The cause is in the journal, which is gone once a build's machine is.
	journal, _ := process.Query(w.Host(), process.Command{ // The first error is the one to report.
		Argv: []string{"journalctl", "--quiet", "--output=cat", "--lines=10", "--unit=" + unitName(s.Name)},
	})
	if tail := strings.TrimSpace(journal.Stdout); tail != "" {
		return fmt.Errorf("%w\nThe journal ends:\n%s", err, tail)
	}
	return err
}

func (systemd) setEnabled(w system.Writer, name string, enabled bool) error {
	unit := realUnit(unitName(name))
	if err := run(w, "systemctl", choose(enabled, "enable", "disable"), "--", unit); err != nil || enabled {
		return err
	}
	// A plain "disable" leaves the links under /run.
	if left, err := systemctl(w.Host(), "is-enabled", "--", unit); strings.TrimSpace(left.Stdout) != "enabled-runtime" {
		return err
	}
	return run(w, "systemctl", "disable", "--runtime", "--", unit)
}

func (systemd) list() []string { return unitFiles{}.list() }

// SystemdRuns reports whether systemd is this host's running init.
func SystemdRuns() bool {
	init, _ := detect()
	return init == systemd{}
}

// ReloadUnits has a running systemd read its unit files again.
func ReloadUnits(w system.Writer) error {
	if !SystemdRuns() {
		return nil
	}
	return run(w, "systemctl", "daemon-reload")
}

// Properties returns systemd's "NAME=value" lines about the service.
func (s *Service) Properties(h *system.Host) (string, error) {
	if s.root != "" {
		return "", errors.New("only a running systemd has properties of units, and none runs in " + s.root)
	}
	return process.Output(systemctl(h, "show", "--", unitName(s.Name)))
}

// UnitsIn returns the services whose unit file is in a state such as "enabled",
// or that are "running". ok is false where systemd cannot answer.
func UnitsIn(h *system.Host, state string) (names []string, ok bool, err error) {
	verb := choose(state == "running", "list-units", "list-unit-files")
	args, sysVNames := []string{verb, "--full", "--plain", "--no-legend", "--state=" + state}, scripts()
	if isImage(h.Root) && state != "running" {
		args, sysVNames = append(args, "--root="+h.Root), nil
	} else if init, _ := detect(); isImage(h.Root) || init != (systemd{}) && (init != unitFiles{} || state == "running") {
		return nil, false, nil
	}
	result, err := systemctl(h, args...)
	for line := range strings.Lines(result.Stdout) {
		unit, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if unit == unitName(unit) && !strings.HasSuffix(unit, ".scope") {
			names = append(names, strings.TrimSuffix(unit, ".service"))
		}
	}
	for _, script := range sysVNames {
		if (state == "enabled" || state == "disabled") && unitFile(unitName(script)) == "" && startsAtBoot(script) == (state == "enabled") {
			names = append(names, script)
		}
	}
	slices.Sort(names)
	return names, true, err
}
