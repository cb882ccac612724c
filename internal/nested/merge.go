package nested

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
	"pinch/render/yaml"
)

// Update merges from into into, in place, dict by dict, and returns into. The
// two then share what from alone had. With mergeLists, a list gains the items
// that it lacks; without, it is replaced.
func Update(into, from *value.Dict, mergeLists bool) *value.Dict {
	update(into, from, mergeLists, 0)
	return into
}

func update(into, from *value.Dict, mergeLists bool, depth int) {
	for key, v := range from.All() {
		switch old := into.Lookup(key).(type) {
		case *value.Dict:
			if dict, ok := v.(*value.Dict); ok && dict != old && depth < value.MaxDepth {
				update(old, dict, mergeLists, depth+1)
				continue
			}
		case *value.List:
			if list, ok := v.(*value.List); ok && mergeLists {
				v = Union(old, list)
			}
		}
		into.Put(key, v)
	}
}

// Union returns a new list of old, and then the items of more that old lacks.
func Union(old, more *value.List) *value.List {
	merged := value.NewList(slices.Clone(old.Items)...)
	for _, item := range more.Items {
		if value.IndexOf(old.Items, item) < 0 {
			merged.Append(item)
		}
	}
	return merged
}

// Merger merges by one of Salt's named strategies.
type Merger struct {
	// Strategy is smart (or ""), recurse, none, overwrite, list or aggregate.
	Strategy   string
	MergeLists bool
}

// For settles what "smart" means for data from a pipeline of renderers.
func (m Merger) For(pipeline string) Merger {
	if m.Strategy == "smart" && strings.Contains(pipeline, "yamlex") {
		m.Strategy = "aggregate"
	}
	return m
}

// Check returns an error if the strategy is unknown.
func (m Merger) Check() error {
	known := []string{"smart", "recurse", "none", "overwrite", "list", "aggregate"}
	if m.Strategy != "" && !slices.Contains(known, m.Strategy) {
		return fmt.Errorf("unknown merge strategy '%s'; choose from %v", m.Strategy, known)
	}
	return nil
}

// Merge returns b merged over a, and leaves both as they are.
func (m Merger) Merge(a, b *value.Dict) *value.Dict { return m.Into(a.DeepCopy(), b) }

// Into merges b over a, in place, and returns a.
func (m Merger) Into(a, b *value.Dict) *value.Dict {
	switch m.Strategy {
	case "overwrite":
		return a.Update(b)
	case "aggregate":
		for key, v := range b.All() {
			a.Put(key, yaml.Aggregate(a.Lookup(key), v))
		}
		return a
	case "list":
		for key, v := range a.All() {
			if other := b.Lookup(key); other != nil {
				a.Put(key, value.NewList(v, other))
			}
		}
		return a
	}
	return Update(a, b, m.MergeLists && m.Strategy != "none")
}
