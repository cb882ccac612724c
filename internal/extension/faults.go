package extension

import (
	"errors"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/python"
)

// isOurGap reports whether Salt would have run what failed here.
func isOurGap(err error) bool {
	_, noPython := errors.AsType[*python.NoInterpreterError](err)
	raised, _ := errors.AsType[*python.Exception](err)
	return noPython || raised != nil && strings.Contains(raised.Message, "pinch's salt package")
}

// MissingGrains implements minion.Extensions.
func (t *Tree) MissingGrains() (ours, theirs []error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, fault := range t.grainFaults {
		if isOurGap(fault) {
			ours = append(ours, fault)
		} else {
			theirs = append(theirs, fault)
		}
	}
	return ours, theirs
}

// Unloadable implements minion.Extensions.
func (t *Tree) Unloadable(c *minion.Context) (faults []error) {
	for _, kind := range []Kind{Modules, States, Renderers, Pillar, Returners, Beacons} {
		for _, i := range t.all(c, kind) {
			if i.err != nil && !i.declined {
				faults = append(faults, diag.At(i.source.At(0), i.err))
			}
		}
	}
	return faults
}
