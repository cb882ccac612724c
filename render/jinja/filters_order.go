package jinja

import (
	"errors"
	"strings"

	"pinch/internal/value"
)

// folded makes a key ignore case, unless case matters.
func folded(key keyFunc, caseSensitive bool) keyFunc {
	if caseSensitive {
		return key
	}
	return func(item value.Value) (value.Value, error) {
		v, err := key(item)
		if text, ok := asString(v); ok {
			if lower := strings.ToLower(text); lower != text {
				return value.String(lower), err
			}
		}
		return v, err
	}
}

type keyArgs struct {
	CaseSensitive bool        `arg:"case_sensitive=False" doc:"Tell upper case from lower."`
	Attribute     value.Value `arg:"attribute=None" doc:"Go by this attribute of each item; dots lead further in."`
}

type sortArgs struct {
	Reverse bool `arg:"reverse=False" doc:"From the largest to the smallest."`
	keyArgs
}

func sortFilter(s *State, items []value.Value, a *sortArgs) (value.Value, error) {
	paths := []value.Value{a.Attribute}
	if text, ok := asString(a.Attribute); ok {
		paths = value.StringList(strings.Split(text, ",")...).Items
	}
	keys := make([]keyFunc, len(paths))
	for i, path := range paths {
		keys[i] = folded(s.getter(path, nil), a.CaseSensitive)
	}
	sorted, err := sortedBy(items, a.Reverse, func(item value.Value) (_ value.Value, err error) {
		parts := make(value.Tuple, len(keys))
		for i := 0; i < len(keys) && err == nil; i++ {
			parts[i], err = keys[i](item)
			parts[i] = orderable(parts[i])
		}
		if err == nil && len(items) > 1 {
			err = Defined(parts[0])
		}
		return parts, err
	})
	return value.NewList(sorted...), err
}

type dictsortArgs struct {
	CaseSensitive bool   `arg:"case_sensitive=False" doc:"Tell upper case from lower."`
	By            string `arg:"by='key'" doc:"key or value."`
	Reverse       bool   `arg:"reverse=False" doc:"From the largest to the smallest."`
}

func dictsortFilter(_ *State, v value.Value, a *dictsortArgs) (value.Value, error) {
	dict, ok := v.(*value.Dict)
	if !ok {
		return nil, wrongType("a dictionary", v)
	}
	side := 0
	if a.By == "value" {
		side = 1
	} else if a.By != "key" {
		return nil, errors.New("dictsort sorts by 'key' or by 'value'")
	}
	part := func(pair value.Value) (value.Value, error) { return pair.(value.Tuple)[side], nil }
	sorted, err := sortedBy(pairs(dict), a.Reverse, folded(part, a.CaseSensitive))
	return value.NewList(sorted...), err
}

func uniqueFilter(s *State, items []value.Value, a *keyArgs) (value.Value, error) {
	keys, err := MapItems(items, folded(s.getter(a.Attribute, nil), a.CaseSensitive))
	if err == nil {
		keys, err = MapItems(keys, AsKey)
	}
	var unique []value.Value
	seen := value.NewSet()
	for i := 0; i < len(items) && err == nil; i++ {
		if !seen.Contains(keys[i]) {
			seen.Add(keys[i])
			unique = append(unique, items[i])
		}
	}
	return NewGenerator(unique), err
}

func extreme(operator string) func(*State, []value.Value, *keyArgs) (value.Value, error) {
	return func(s *State, items []value.Value, a *keyArgs) (value.Value, error) {
		if len(items) == 0 {
			return s.absent("an empty sequence has no smallest or largest item"), nil
		}
		keys, err := MapItems(items, folded(s.getter(a.Attribute, nil), a.CaseSensitive))
		best := 0
		for i := 1; i < len(items) && err == nil; i++ {
			var better bool
			if better, err = compare(operator, keys[i], keys[best]); better {
				best = i
			}
		}
		return items[best], err
	}
}

type groupbyArgs struct {
	Attribute     value.Value `arg:"attribute" doc:"The attribute to group by; dots lead further in."`
	Fallback      value.Value `arg:"default=None" doc:"The group of an item that lacks it."`
	CaseSensitive bool        `arg:"case_sensitive=False" doc:"Tell upper case from lower."`
}

func groupbyFilter(s *State, items []value.Value, a *groupbyArgs) (value.Value, error) {
	exact := s.getter(a.Attribute, a.Fallback)
	key := folded(exact, a.CaseSensitive)
	items, err := sortedBy(items, false, key)
	if err != nil {
		return nil, err
	}
	groups := value.NewList()
	var members *value.List
	var previous value.Value
	for _, item := range items {
		current, _ := key(item) // Sorting has read every key already.
		if err := Defined(current); err != nil {
			return nil, err
		}
		if members == nil || !value.Equal(current, previous) {
			grouper, _ := exact(item)
			members, previous = value.NewList(), current
			groups.Append(&group{value.Tuple{grouper, members}})
		}
		members.Append(item)
	}
	return groups, nil
}
