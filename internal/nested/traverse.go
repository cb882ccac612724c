// Package nested looks into and merges nested data as Salt does for grains,
// pillar and the maps of formulas.
package nested

import (
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/value"
	"pinch/render/yaml"
)

// Delimiter separates the steps of a path such as "pkg:apache".
const Delimiter = ":"

// Get follows a delimited path through dicts and lists, and returns nil where
// it leads nowhere.
func Get(data value.Value, path, delimiter string) value.Value {
	if delimiter == "" {
		delimiter = Delimiter
	}
	for step := range strings.SplitSeq(path, delimiter) {
		if data = child(data, step); data == nil {
			return nil
		}
	}
	return data
}

// Find is Get for a key as a template gives it: a path, a list of steps or a number.
func Find(data, key value.Value, delimiter string) value.Value {
	if path, ok := key.(value.String); ok {
		return Get(data, string(path), delimiter)
	}
	if value.IsNone(key) {
		return nil
	}
	for _, step := range value.Items(key) {
		data = child(data, value.Str(step))
	}
	return data
}

// Traverse is Find, but returns fallback, or None, where the key leads nowhere.
func Traverse(data, key, fallback value.Value, delimiter string) value.Value {
	if found := Find(data, key, delimiter); found != nil {
		return found
	}
	return value.OrNone(fallback)
}

// Pick returns a dict of each key and what Traverse finds for it.
func Pick(data value.Value, keys []value.Value, fallback value.Value, delimiter string) *value.Dict {
	picked := value.NewDict()
	for _, key := range keys {
		picked.Put(key, Traverse(data, key, fallback, delimiter))
	}
	return picked
}

// MapLeaves returns a copy of data in which change has replaced each value
// that is no dict or list.
func MapLeaves(data value.Value, change func(value.Value) value.Value) value.Value {
	return mapLeaves(data, change, 0)
}

func mapLeaves(data value.Value, change func(value.Value) value.Value, depth int) value.Value {
	if depth > value.MaxDepth {
		return value.None
	}
	if dict, ok := data.(*value.Dict); ok {
		changed := value.NewDictSized(dict.Len())
		for key, v := range dict.All() {
			changed.Put(key, mapLeaves(v, change, depth+1))
		}
		return changed
	}
	items, ok := value.AsSlice(data)
	if !ok {
		return change(data)
	}
	changed := make([]value.Value, len(items))
	for i, item := range items {
		changed[i] = mapLeaves(item, change, depth+1)
	}
	return value.NewList(changed...)
}

func child(data value.Value, step string) value.Value {
	switch data := data.(type) {
	case *value.Dict:
		if v := data.Get(step); v != nil {
			return v
		}
		if step == "None" {
			return data.Lookup(value.None)
		}
		if step != "" {
			return data.Lookup(yaml.Resolve(step))
		}
	case *value.List:
		return listChild(data.Items, step)
	}
	return nil
}

// listChild looks for the step as a key of the list's dicts, then as an index.
func listChild(items []value.Value, step string) value.Value {
	var key value.Value = value.String(step)
	index, err := strconv.Atoi(step)
	if err == nil {
		key = value.Int(index)
	}
	for _, item := range items {
		if dict, ok := item.(*value.Dict); ok && dict.Contains(key) {
			return dict.Lookup(key)
		}
	}
	if index < 0 {
		index += len(items)
	}
	if err != nil || index < 0 || index >= len(items) {
		return nil
	}
	return items[index]
}

// Wrap returns v at the end of a path of new dicts.
func Wrap(path []string, v value.Value) value.Value {
	for i := len(path) - 1; i >= 0; i-- {
		v = value.NewDict().Set(path[i], v)
	}
	return v
}

// FromDictList turns Salt's list of names and one-entry dicts, such as
// [curl, {nginx: 1.22}], into one dict. A bare name maps to None.
func FromDictList(list value.Value) (*value.Dict, error) {
	if dict, ok := list.(*value.Dict); ok {
		return dict, nil
	}
	all := value.NewDict()
	for i, item := range value.Items(list) {
		dict, isDict := item.(*value.Dict)
		switch {
		case isDict && dict.Len() == 1:
			all.Update(dict)
		case !isDict && value.Hashable(item) == nil:
			all.Put(item, value.None)
		default:
			return nil, fmt.Errorf("item %d is neither a name nor one 'name: value' pair", i+1)
		}
	}
	return all, nil
}
