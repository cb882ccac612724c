package services

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinch/internal/glob"
	"pinch/internal/system"
	"pinch/internal/system/process"
)

// systemd is a running systemd.
type systemd struct{}

// readAhead holds what was learned of services before their turn. An answer serves
// once for each time that its unit was named, so that asking more often observes again.
type readAhead struct {
	mu         sync.Mutex
	generation uint64
	statuses   map[string]Status
	turns      map[string]int
}

// mostAhead bounds the work that the next change throws away.
const mostAhead = 64

func (systemd) status(h *system.Host, s *Service) (Status, error) {
	ahead := system.Shared(h, func() *readAhead { return &readAhead{} })
	ahead.mu.Lock()
	defer ahead.mu.Unlock()
	unit := unitName(s.Name)
	if _, ok := ahead.statuses[unit]; !ok || ahead.turns[unit] == 0 || ahead.generation != h.Generation() {
		var err error
		var units []string
		ahead.generation = h.Generation()
		units, ahead.turns = batch(s)
		if ahead.statuses, err = askSystemd(h, units); err != nil && len(units) > 1 {
			ahead.statuses, err = askSystemd(h, units[:1]) // One bad name spoils the batch.
		}
		if err != nil {
			return Status{}, err
		}
	}
	ahead.turns[unit]--
	return ahead.statuses[unit], nil
}

// batch returns the units to ask about, and how often each was named.
func batch(s *Service) (units []string, turns map[string]int) {
	own := unitName(s.Name)
	units, turns = []string{own}, map[string]int{own: 1}
	if s.Upcoming == nil {
		return units, turns
	}
	for _, name := range s.Upcoming() {
		unit := unitName(name)
		if turns[unit]++; turns[unit] == 1 && len(units) < mostAhead && !glob.IsPattern(unit) {
			units = append(units, unit)
		}
	}
	return units, turns
}

func askSystemd(h *system.Host, units []string) (map[string]Status, error) {
	if strings.Contains(units[0], "@.") { // systemd shows only the instances of a template.
		status, err := unitFiles{}.status(h, &Service{Name: units[0]})
		return map[string]Status{units[0]: status}, err
	}
	output, err := process.Output(systemctl(h, slices.Concat(
		[]string{"show", "--property=Id,LoadState,ActiveState,NeedDaemonReload,FragmentPath,SourcePath", "--"}, units)...))
	if err != nil {
		return nil, err
	}
	blocks := strings.Split(strings.TrimSpace(output), "\n\n")
	if len(blocks) != len(units) {
		return nil, fmt.Errorf("%s is not the name of one unit", units[0])
	}
	statuses := map[string]Status{}
	var native, ids []string
	for i, unit := range units {
		p := properties(blocks[i])
		status := Status{Running: slices.Contains([]string{"active", "reloading", "refreshing"}, p["ActiveState"])}
		known := p["LoadState"] != "not-found" && p["LoadState"] != ""
		status.Exists = known || status.Running
		status.Stale = p["NeedDaemonReload"] == "yes" || !known && (unitFile(unit) != "" || hasScript(unit))
		if strings.Contains(p["SourcePath"], "/init.d/") {
			status.Enabled = startsAtBoot(strings.TrimSuffix(p["Id"], ".service"))
		} else if known && p["FragmentPath"] != "" {
			native, ids = append(native, unit), append(ids, p["Id"])
		}
		statuses[unit] = status
	}
	return statuses, addEnabled(h, statuses, native, ids)
}

// addEnabled does not trust the property UnitFileState, which misses a link removed by hand.
func addEnabled(h *system.Host, statuses map[string]Status, units, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	result, err := systemctl(h, slices.Concat([]string{"is-enabled", "--"}, ids)...)
	states := strings.Fields(result.Stdout)
	if err != nil || len(states) != len(ids) && len(ids) > 1 {
		return errors.Join(err, errors.New("systemctl cannot tell which units are enabled"))
	}
	for i, state := range states {
		status := statuses[units[i]]
		status.Enabled = isEnabled(h, ids[i], state)
		statuses[units[i]] = status
	}
	return nil
}

// isEnabled reads what "is-enabled" says of a unit under its real name.
func isEnabled(h *system.Host, unit, state string) bool {
	if state == "alias" { // It says so of a unit that is linked to a file of another name, enabled or not.
		enabled, err := hasBootLinks(h, unit)
		return enabled && err == nil
	}
	return countsAsEnabled(state)
}

func countsAsEnabled(state string) bool {
	return slices.Contains([]string{"enabled", "enabled-runtime", "static", "indirect", "generated", "transient"}, state)
}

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
