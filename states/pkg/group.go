package pkg

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/packages"
)

type groupArgs struct {
	common
	Skip    []string `arg:"skip=None" doc:"Default packages of the group to leave out."`
	Include []string `arg:"include=None" doc:"More packages to install, such as the group's optional ones."`
}

func groupInstalled(c *state.Context, a *groupArgs) (state.Result, error) {
	j, err := newJob(c, &a.common, nil)
	if err != nil {
		return state.Result{}, err
	}
	group, err := j.Group(c.Host, a.Name, j.options)
	if err != nil {
		return state.Result{}, system.Unforeseen(err) // An earlier state may add the repository.
	}
	skipped := func(name string) bool { return slices.Contains(a.Skip, name) }
	if needed := slices.DeleteFunc(slices.Clone(group.Mandatory), func(name string) bool { return !skipped(name) }); len(needed) > 0 {
		return state.Fail("The following mandatory packages cannot be skipped: %s", list(needed)), nil
	}
	have, err := j.Inventory(c.Host)
	if err != nil {
		return state.Result{}, err
	}
	isInstalled := func(name string) bool { return have.Versions(c.Host, name) != nil }
	var targets []packages.Target
	for _, name := range slices.Concat(group.Mandatory, slices.DeleteFunc(slices.Clone(group.Default), skipped), a.Include) {
		if !isInstalled(name) {
			targets = append(targets, packages.Target{Name: name})
		}
	}
	if len(targets) == 0 {
		return state.Done("Group '%s' is already installed", a.Name), nil
	}
	pending, done := "will be installed", "installed"
	if slices.ContainsFunc(slices.Concat(group.Mandatory, group.Default, group.Optional), isInstalled) {
		pending, done = "is partially installed and will be updated", "updated"
	}
	return c.Change(state.Change{
		Comment: "Group '" + a.Name + "' " + pending,
		Expect: func(f *system.Forecast) {
			for _, t := range targets {
				packages.ExpectInstalled(f, c.Host.Root, t.Name, packages.Newest)
			}
		},
		Apply: func(w system.Writer) (state.Result, error) {
			changes, err := j.Install(w, targets, j.options)
			if err != nil {
				return problem("installing", err, changes)
			}
			return state.Done("Group '%s' was %s", a.Name, done).With(changes), nil
		},
	})
}
