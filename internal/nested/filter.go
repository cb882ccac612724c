package nested

import (
	"errors"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// Filter is the arguments that grains.filter_by and pillar.filter_by share.
type Filter struct {
	Merge   value.Value `arg:"merge=None" doc:"A dictionary to merge over the chosen entry."`
	Default value.Value `arg:"default=default" doc:"The key of the entry for when no other matches."`
	Base    value.Value `arg:"base=None" doc:"The key of an entry to merge under the chosen one."`
}

// Choose returns the entry of table whose key, a glob, first matches fact or
// one of its items. As in Salt, it merges into that entry in place.
func (f Filter) Choose(table *value.Dict, fact value.Value) (value.Value, error) {
	chosen := firstMatch(table, fact)
	if value.IsNone(chosen) {
		chosen = table.Lookup(f.Default)
	}
	if base := table.Lookup(f.Base); base != nil && value.Truth(f.Base) {
		under, isDict := base.(*value.Dict)
		over, bothDicts := chosen.(*value.Dict)
		switch {
		case value.IsNone(chosen):
			chosen = base
		case isDict && !bothDicts:
			return nil, errors.New("the base entry is a dictionary, so the chosen one must be too")
		case isDict:
			chosen = Update(under.DeepCopy(), over, false)
		}
	}
	if !value.Truth(f.Merge) {
		return chosen, nil
	}
	over, isDict := f.Merge.(*value.Dict)
	under, bothDicts := chosen.(*value.Dict)
	switch {
	case isDict && value.IsNone(chosen):
		return over, nil
	case !isDict || !bothDicts:
		return nil, errors.New("merge and the chosen entry must both be dictionaries")
	}
	return Update(under, over.DeepCopy(), false), nil
}

func firstMatch(table *value.Dict, fact value.Value) value.Value {
	candidates := []value.Value{fact}
	if list, ok := fact.(*value.List); ok {
		candidates = list.Items
	} else if fact == nil {
		return nil
	}
	for _, candidate := range candidates {
		for key, entry := range table.All() {
			if glob.Match(value.Str(key), value.Str(candidate)) {
				if !value.IsNone(entry) {
					return entry
				}
				break
			}
		}
	}
	return nil
}
