package havsorm

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/nixstore"
	"pinch/internal/value"
)

type profileArgs struct {
	Name string `arg:"name" doc:"The profile, such as '/nix/var/nix/profiles/salt'."`
	Path string `arg:"path" doc:"The store path."`
}

func profile(j *job, a *profileArgs) error {
	p, err := j.store.Profile(j.c.Host, a.Name)
	if err != nil {
		return err
	}
	defer j.otherwise("%s points at %s", a.Name, a.Path)
	return j.setProfile(p, a.Path)
}

func (j *job) setProfile(p *nixstore.Profile, path string) error {
	if err := j.substitute(path); err != nil || p.Holds(j.c.Host, path) {
		return err
	}
	old, next := p.Current.Path, p.Next(path)
	changes := func(to nixstore.Generation) *value.Dict {
		return oldNew(old, path).Set("generation", value.Int(to.Number))
	}
	return j.change(state.Change{
		Comment: fmt.Sprintf("Would switch %s to generation %d", p.Link, next.Number),
		Changes: changes(next),
		Expect:  func(f *system.Forecast) { p.Expect(f, next) },
		Apply: func(w system.Writer) (state.Result, error) {
			err := p.Set(w, path)
			return state.Done("Switched %s to generation %d", p.Link, p.Current.Number).With(changes(p.Current)), err
		},
	})
}

type generationsArgs struct {
	Name      string  `arg:"name" doc:"The profile."`
	OlderThan *string `arg:"older_than=None" doc:"Keep all that it takes to go back this many days, such as '30d'. By default only the current one stays."`
}

func generationsDeleted(j *job, a *generationsArgs) error {
	var before time.Time
	if a.OlderThan != nil { // An empty one must not pass for "all".
		digits, inDays := strings.CutSuffix(*a.OlderThan, "d")
		days, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || !inDays {
			return call.BadArgument("older_than", "older_than must be a number of days, such as 30d, not %q", *a.OlderThan)
		}
		before = time.Now().Add(-time.Duration(days) * 24 * time.Hour)
	}
	p, err := j.store.Profile(j.c.Host, a.Name)
	if err != nil {
		return err
	}
	old := p.Old(before)
	if len(old) == 0 {
		j.otherwise("%s has no generations to delete", a.Name)
		return nil
	}
	if p.Current.Number == 0 {
		return fmt.Errorf("%s points at none of its generations, so they are all kept", p.Link)
	}
	return j.change(state.Change{
		Comment: "Would delete " + count(len(old), "generation"),
		Changes: deletedGenerations(old),
		Expect:  func(f *system.Forecast) { p.ExpectDeleted(f, old) },
		Apply: func(w system.Writer) (state.Result, error) {
			deleted, err := p.DeleteOld(w, before)
			return state.Done("Deleted %s", count(len(deleted), "generation")).With(deletedGenerations(deleted)), err
		},
	})
}

func deletedGenerations(numbers []int) *value.Dict {
	list := value.NewList()
	for _, number := range numbers {
		list.Append(value.Int(number))
	}
	return value.NewDict().Set("deleted", list)
}
