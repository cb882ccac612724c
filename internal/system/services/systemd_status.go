package services

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinch/internal/glob"
	"pinch/internal/system"
	"pinch/internal/system/process"
)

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
	// Starting systemctl is most of a run that changes nothing, so both questions are put at once.
	var states map[string]string
	var guess sync.WaitGroup
	guess.Go(func() { states, _ = fileStates(h, likelyIDs(units)) }) // What it misses is asked again.
	output, err := process.Output(systemctl(h, slices.Concat(
		[]string{"show", "--property=Id,LoadState,ActiveState,Job,NeedDaemonReload,FragmentPath,SourcePath", "--"}, units)...))
	if guess.Wait(); err != nil {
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
		status.InTransit, status.Queued = p["ActiveState"] == "activating" || p["ActiveState"] == "deactivating", p["Job"] != ""
		known := p["LoadState"] != "not-found" && p["LoadState"] != ""
		status.Exists = known || status.Running || status.InTransit
		status.Stale = p["NeedDaemonReload"] == "yes" || !known && (unitFile(unit) != "" || hasScript(unit))
		if strings.Contains(p["SourcePath"], "/init.d/") {
			status.Enabled = startsAtBoot(strings.TrimSuffix(p["Id"], ".service"))
		} else if known && p["FragmentPath"] != "" {
			native, ids = append(native, unit), append(ids, p["Id"])
		}
		statuses[unit] = status
	}
	return statuses, addEnabled(h, statuses, native, ids, states)
}

// likelyIDs returns the names that systemd will have for the units, going by their files.
func likelyIDs(units []string) (ids []string) {
	for _, unit := range units {
		if unitFile(unit) != "" {
			ids = append(ids, realUnit(unit))
		}
	}
	return ids
}

func addEnabled(h *system.Host, statuses map[string]Status, units, ids []string, known map[string]string) error {
	states, err := fileStates(h, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return known[id] != "" }))
	if err != nil {
		return err
	}
	for i, id := range ids {
		status := statuses[units[i]]
		status.Enabled = isEnabled(h, id, cmp.Or(known[id], states[id]))
		statuses[units[i]] = status
	}
	return nil
}

// fileStates does not trust the property UnitFileState, which misses a link removed by hand.
func fileStates(h *system.Host, ids []string) (map[string]string, error) {
	states := map[string]string{}
	if len(ids) == 0 {
		return states, nil
	}
	result, err := systemctl(h, slices.Concat([]string{"is-enabled", "--"}, ids)...)
	words := strings.Fields(result.Stdout)
	if err != nil || len(words) != len(ids) && len(ids) > 1 {
		return nil, errors.Join(err, errors.New("systemctl cannot tell which units are enabled"))
	}
	for i, state := range words[:min(len(words), len(ids))] {
		states[ids[i]] = state
	}
	return states, nil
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
