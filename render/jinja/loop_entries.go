package jinja

import (
	"slices"
	"strings"
	"sync"

	"pinch/internal/value"
)

// entries feeds the commonest loop, "for key, value in" a dict's items() or its
// dictsort, without making a tuple of each entry.
type entries struct {
	cells []value.Value
	order []entryRank
	// pair is handed out again and again, so the loop must do nothing but unpack it.
	pair value.List
}

type entryRank struct {
	foldedKey string
	cell      int
}

var spareEntries = sync.Pool{New: func() any { return new(entries) }}

func (s *forStmt) onlyUnpacksPairs() bool {
	return len(s.target.parts) == 2 && s.test == nil && s.loopSlot < 0
}

// execOnPairs is exec for a loop that onlyUnpacksPairs.
func (s *forStmt) execOnPairs(f *frame) error {
	e := spareEntries.Get().(*entries)
	defer spareEntries.Put(e)
	items, err := e.gather(f, s.items)
	if err != nil {
		return err
	}
	return s.iterate(f, items, 0)
}

// gather returns e if it can stand for the items, and else their usual value.
func (e *entries) gather(f *frame, items expr) (value.Value, error) {
	sorting, ok := items.(*filterExpr)
	if !ok || sorting.filter != f.Library.Filters["dictsort"] || !sorting.arguments.isEmpty() {
		v, err := items.eval(f)
		if view, ok := v.(*dictView); ok && view.kind == "items" {
			e.fill(view.dict)
			return e, nil
		}
		return v, err
	}
	v, err := sorting.subject.eval(f)
	if err != nil {
		return nil, err
	}
	if dict, ok := v.(*value.Dict); ok {
		if e.fill(dict); e.sortByTextKey() {
			return e, nil
		}
	}
	return sorting.applyTo(f, v)
}

func (e *entries) fill(dict *value.Dict) {
	e.cells, e.order = e.cells[:0], e.order[:0]
	for key, v := range dict.All() {
		e.order = append(e.order, entryRank{cell: len(e.cells)})
		e.cells = append(e.cells, key, v)
	}
}

func (e *entries) sortByTextKey() bool {
	for i, rank := range e.order {
		key, ok := e.cells[rank.cell].(value.String)
		if !ok {
			return false
		}
		e.order[i].foldedKey = strings.ToLower(string(key))
	}
	slices.SortFunc(e.order, func(a, b entryRank) int {
		if order := strings.Compare(a.foldedKey, b.foldedKey); order != 0 {
			return order
		}
		return a.cell - b.cell
	})
	return true
}

func (*entries) TypeName() string { return "list" }

// item returns the pair of pass i, or nil.
func (e *entries) item(i int) value.Value {
	if i >= len(e.order) {
		return nil
	}
	e.pair.Items = e.cells[e.order[i].cell:][:2]
	return &e.pair
}
