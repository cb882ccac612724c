// Package havsorm holds the states that deploy from a Nix binary cache.
package havsorm

import (
	"fmt"

	"pinch/internal/nixhost"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/nixstore"
	"pinch/internal/value"
)

// Functions returns the havsorm states.
func Functions() []*state.Function {
	return []*state.Function{
		declare("havsorm.realised", "Substitutes a store path with its closure, and roots it.", realised),
		declare("havsorm.profile", "Points a Nix profile at a store path.", profile),
		declare("havsorm.generations_deleted", "Deletes the old generations of a Nix profile.", generationsDeleted),
		declare("havsorm.unit", "Links a systemd unit from the Nix store.", unit),
		declare("havsorm.system", "Switches a NixOS host to a system.", activated),
		declare("havsorm.rolled_back", "Goes back one generation of the NixOS system, and activates it.", rolledBack),
		declare("havsorm.garbage_collected", "Deletes the store paths that no root reaches.", garbageCollected),
		state.Declare("havsorm.store_present", "Installs Nix from its binary cache.", storePresent),
	}
}

// job is one state's use of the store. Each step adds to its result.
type job struct {
	c      *state.Context
	store  *nixstore.Store
	result state.Result
}

func declare[A any](name, doc string, run func(*job, *A) error) *state.Function {
	return state.Declare(name, doc, func(c *state.Context, a *A) (state.Result, error) {
		return withStore(c, nil, func(j *job) error { return run(j, a) })
	})
}

func withStore(c *state.Context, settings *value.Dict, run func(*job) error) (state.Result, error) {
	return nixhost.With(c.Context, settings, func(s *nixstore.Store) (state.Result, error) {
		j := &job{c: c, store: s}
		err := run(j)
		if err != nil && j.result.Status == state.Succeeded && j.result.Changed() { // An error alone would hide what has changed.
			j.result.Add(state.Result{}, err)
			err = nil
		}
		return j.result, err
	})
}

func (j *job) change(step state.Change) error {
	result, err := j.c.Change(step)
	if err == nil {
		j.result.Add(result, nil)
	}
	return err
}

// otherwise gives the comment of a state that found nothing to do.
func (j *job) otherwise(format string, args ...any) {
	if j.result.Comment == "" {
		j.result = state.Done(format, args...)
	}
}

// substitute fetches what the store lacks of a closure.
func (j *job) substitute(path string) error {
	plan, err := j.store.Plan(j.c.Host, path)
	if err != nil || len(plan.Paths()) == 0 {
		return err
	}
	changes := func(paths []string) *value.Dict {
		return value.NewDict().Set("substituted", value.StringList(paths...))
	}
	return j.change(state.Change{
		Comment: "Would substitute " + count(len(plan.Paths()), "store path"),
		Changes: changes(plan.Paths()),
		Expect:  plan.Expect,
		Apply: func(w system.Writer) (state.Result, error) {
			paths, err := plan.Apply(w)
			if len(paths) == 0 { // Another process was quicker.
				return state.Result{}, err
			}
			return state.Done("Substituted %s", count(len(paths), "store path")).With(changes(paths)), err
		},
	})
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// oldNew records that a link changes. Before it exists, its target is None.
func oldNew(before, after string) *value.Dict {
	if before == "" {
		return state.OldNew(value.None, value.String(after))
	}
	return state.OldNew(value.String(before), value.String(after))
}
