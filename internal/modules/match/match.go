// Package match lets a template test this host against a target.
package match

import (
	"cmp"
	"errors"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/target"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	functions := []*minion.Function{
		call.Declare("match.filter_by", "Returns the first entry of a table whose key, a target, matches.", filterBy),
		call.Declare("match.search_by", "Returns the keys of a table whose lists hold a target that matches, or None.", searchBy),
		call.Declare("match.ifelse", "Takes pairs of a target and a value, then a default, and returns the first value whose target matches.", ifelse),
		call.Declare("match.data", "Returns False, as in Salt, where it asks a function that no longer exists.",
			func(*minion.Context, *dataArgs) (value.Value, error) { return value.False, nil }),
	}
	for _, kind := range []string{"compound", "glob", "list", "pcre", "ipcidr"} {
		functions = append(functions, call.Declare("match."+kind, "Reports whether the host matches a target of the kind "+kind+".",
			func(c *minion.Context, a *idArgs) (value.Value, error) {
				return choice{kind, a.ID}.matches(c, a.Target, "")
			}))
	}
	for _, kind := range []string{"grain", "grain_pcre", "pillar", "pillar_pcre"} {
		functions = append(functions, call.Declare("match."+kind, "Reports whether the host matches a target of the kind "+kind+".",
			func(c *minion.Context, a *dataArgs) (value.Value, error) {
				return choice{Kind: kind}.matches(c, a.Target, a.Delimiter)
			}))
	}
	return functions
}

type idArgs struct {
	Target value.Value `arg:"tgt" doc:"The target."`
	ID     string      `arg:"minion_id=None" doc:"An ID to match in place of this host's."`
}

type dataArgs struct {
	Target    value.Value `arg:"tgt" doc:"A path and a pattern, such as os:Deb*."`
	Delimiter string      `arg:"delimiter=':'" doc:"What separates the steps of the path."`
}

type choice struct {
	Kind string `arg:"tgt_type=compound" doc:"The kind of the targets."`
	ID   string `arg:"minion_id=None" doc:"An ID to match in place of this host's."`
}

func (m choice) matches(c *minion.Context, wanted value.Value, delimiter string) (value.Bool, error) {
	host, err := c.Target()
	if err != nil {
		return false, err
	}
	host.ID = cmp.Or(m.ID, host.ID)
	separator := " "
	if m.Kind == "list" {
		separator = ","
	}
	matched, err := host.Match(m.Kind, strings.Join(value.Strings(wanted), separator), delimiter)
	if _, malformed := errors.AsType[*target.SyntaxError](err); malformed {
		c.Log.Errorf("%v", err)
		return false, nil
	}
	return value.Bool(matched), err
}

type merging struct {
	Merge      *value.Dict `arg:"merge=None" doc:"A dictionary to merge over the chosen value."`
	MergeLists bool        `arg:"merge_lists=False" doc:"Whether that merge joins lists."`
}

func (m merging) over(chosen value.Value) (value.Value, error) {
	if m.Merge.Len() == 0 {
		return chosen, nil
	}
	var under *value.Dict
	if err := call.Unpack(&under, chosen); err != nil {
		return nil, call.BadArgument("merge", "cannot merge over the chosen value: %v", err)
	}
	return nested.Merger{MergeLists: m.MergeLists}.Merge(under, m.Merge.DeepCopy()), nil
}

type filterArgs struct {
	Table *value.Dict `arg:"lookup" doc:"The entries, by target."`
	choice
	merging
	Default value.Value `arg:"default=default" doc:"The key of the entry for when no other matches."`
}

func filterBy(c *minion.Context, a *filterArgs) (value.Value, error) {
	for key, entry := range a.Table.All() {
		if matched, err := a.matches(c, key, ""); err != nil {
			return nil, err
		} else if matched {
			return a.over(entry)
		}
	}
	return a.Table.Lookup(a.Default), nil
}

type searchArgs struct {
	Table *value.Dict `arg:"lookup" doc:"Lists of targets, by name."`
	choice
}

func searchBy(c *minion.Context, a *searchArgs) (value.Value, error) {
	names := value.NewList()
	for name, targets := range a.Table.All() {
		for _, wanted := range value.Items(targets) {
			if matched, err := a.matches(c, wanted, ""); err != nil {
				return nil, err
			} else if matched {
				names.Append(name)
			}
		}
	}
	if names.Len() == 0 {
		return value.None, nil
	}
	return names, nil
}

type ifelseArgs struct {
	Cases []value.Value `arg:"*args" doc:"Targets and values in turn, and last the default."`
	choice
	merging
}

func ifelse(c *minion.Context, a *ifelseArgs) (value.Value, error) {
	if len(a.Cases)%2 == 0 {
		return nil, call.BadArgument("", "match.ifelse takes pairs of a target and a value, and then a default")
	}
	for rest := a.Cases; len(rest) > 1; rest = rest[2:] {
		if matched, err := a.matches(c, rest[0], ""); err != nil {
			return nil, err
		} else if matched {
			return a.over(rest[1])
		}
	}
	return a.Cases[len(a.Cases)-1], nil
}
