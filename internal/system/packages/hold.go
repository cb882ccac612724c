package packages

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/value"
)

// holder is a manager that can keep packages at their version.
type holder interface {
	holds(h *system.Host) ([]string, error)
	setHolds(w system.Writer, names []string, held bool) error
}

func (s *System) holder() (holder, error) {
	if able, ok := s.Manager.(holder); ok {
		return able, nil
	}
	return nil, errors.New("this package manager cannot hold packages")
}

type expectedHold bool

// ExpectHolds records that a dry run would hold or release packages.
func ExpectHolds(f *system.Forecast, root string, names []string, held bool) {
	for _, name := range names {
		system.Expect(f, forecastKey(root, name), expectedHold(held))
	}
}

// Holds returns the held packages. A dry run foresees the holds of the names in about.
func (s *System) Holds(h *system.Host, about ...string) ([]string, error) {
	able, err := s.holder()
	if err != nil {
		return nil, err
	}
	actual, err := able.holds(h)
	var held []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(actual, about)))) {
		if fact, ok := system.Expected[expectedHold](h.Forecast, forecastKey(h.Root, name)); bool(fact) || !ok && slices.Contains(actual, name) {
			held = append(held, name)
		}
	}
	return held, err
}

// SetHolds holds or releases packages.
func (s *System) SetHolds(w system.Writer, names []string, held bool) error {
	able, err := s.holder()
	if err != nil || len(names) == 0 {
		return err
	}
	return able.setHolds(w, names, held)
}

// despiteHolds lifts the holds on these packages for the time of a change.
func (s *System) despiteHolds(w system.Writer, names []string, o *Options, change func(*Options) error) error {
	if _, isApt := s.Manager.(*apt); !isApt && !o.UpdateHolds {
		return change(o)
	}
	held, err := s.Holds(w.Host())
	if err != nil {
		return err
	}
	held = slices.DeleteFunc(held, func(name string) bool { return !slices.Contains(names, name) })
	if len(held) == 0 {
		return change(o)
	}
	if err = s.SetHolds(w, held, false); err == nil {
		lifted := *o
		lifted.holdsLifted = true
		err = change(&lifted)
	} else if w.Host().Context.Err() == nil { // Only an interrupt leaves it open whether they were lifted.
		return err
	}
	return errors.Join(err, s.restoreHolds(w, held))
}

// restoreTime is how long an interrupted run goes on to put holds back.
const restoreTime = 10 * time.Second

// restoreHolds outlasts an interrupt, since no later run would know of the holds.
func (s *System) restoreHolds(w system.Writer, names []string) error {
	lasting := *w.Host()
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(lasting.Context))
	defer cancel(nil)
	defer context.AfterFunc(lasting.Context, func() {
		time.AfterFunc(restoreTime, func() { cancel(fmt.Errorf("gave up %s after the interrupt", restoreTime)) })
	})()
	lasting.Context = ctx
	_, err := system.Write(&lasting, func(w system.Writer) (struct{}, error) { return struct{}{}, s.SetHolds(w, names, true) })
	if err != nil {
		return fmt.Errorf("cannot hold %s again: %w", strings.Join(names, ", "), err)
	}
	return nil
}

// HoldReport is what Salt says of holding or releasing one package.
type HoldReport struct {
	Name, Comment string
	// Changes is empty if the package was as wanted.
	Changes *value.Dict
}

// PlanHold describes the step from was to held.
func (s *System) PlanHold(h *system.Host, name string, was, held bool) (HoldReport, error) {
	report := s.reportHold(name, was, held)
	a, isApt := s.Manager.(*apt)
	if !isApt || was || !held {
		return report, nil
	}
	virtual, err := a.isVirtual(h, name)
	if virtual {
		report.Comment, report.Changes = "Package "+name+" is virtual, so it has no version to hold.", value.NewDict()
	}
	return report, err
}

// isVirtual reports whether the name is only one that an installed package provides.
func (a *apt) isVirtual(h *system.Host, name string) (bool, error) {
	have, err := a.Inventory(h)
	if err != nil || have.Installed[name] != nil {
		return false, err
	}
	if provided, err := a.Provided(h, name); !provided {
		return false, err
	}
	offers, err := a.Offers(h, []string{name}, &Options{})
	return err == nil && len(offers[name].Versions) == 0, err
}

func (s *System) reportHold(name string, was, held bool) HoldReport {
	r := HoldReport{Name: name, Changes: value.NewDict()}
	free := "install"
	if _, isApt := s.Manager.(*apt); !isApt {
		free = ""
	}
	switch {
	case held && was:
		r.Comment = "is already set to be held."
	case held:
		r.Comment, r.Changes = "is now being held.", Change([]string{free}, []string{"hold"})
	case was:
		r.Comment, r.Changes = "is no longer being held.", Change([]string{"hold"}, []string{free})
	default:
		r.Comment = "is already set not to be held."
	}
	r.Comment = "Package " + name + " " + r.Comment
	return r
}

// Value returns the report as pkg.hold gives it.
func (r HoldReport) Value() *value.Dict {
	return value.NewDict().Set("name", value.String(r.Name)).Set("changes", r.Changes).
		Set("result", value.True).Set("comment", value.String(r.Comment))
}
