package beacon

import (
	"pinch/internal/mine"
	"pinch/internal/minion"
	"pinch/internal/value"
)

type mineArgs struct {
	Facts   []string    `arg:"functions"`
	Target  value.Value `arg:"tgt='*'"`
	Kind    string      `arg:"tgt_type=glob"`
	AtStart bool        `arg:"emitatstartup=False"`
}

// mineChanges polls, since an entry that expires changes nothing in the store.
// A look that fails leaves what was last seen, so it never tells of an empty mine.
func mineChanges(_ *minion.Context, a *mineArgs) (look, error) {
	last := map[string]*value.Dict{}
	return func(c *minion.Context) (events []*value.Dict, _ error) {
		m, err := mine.Open(c)
		if err != nil {
			return nil, err
		}
		for _, fact := range a.Facts {
			now, err := m.Get(c, a.Kind, a.Target, fact)
			if err != nil {
				return events, err
			}
			before, seen := last[fact]
			if last[fact] = now; !seen && a.AtStart || seen && !value.Equal(before, now) {
				events = append(events, difference(before, now).Set("function", value.String(fact)).Set("tag", value.String(fact)))
			}
		}
		return events, nil
	}, nil
}

func difference(before, now *value.Dict) *value.Dict {
	added, changed, removed := value.NewList(), value.NewList(), value.NewList()
	for id, fact := range now.All() {
		if old := before.Lookup(id); old == nil {
			added.Append(id)
		} else if !value.Equal(old, fact) {
			changed.Append(id)
		}
	}
	for id := range before.Iterate() {
		if !now.Contains(id) {
			removed.Append(id)
		}
	}
	return value.NewDict().Set("added", added).Set("changed", changed).Set("removed", removed)
}
