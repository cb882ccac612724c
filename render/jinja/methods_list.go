package jinja

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

func tupleMethods() methodTable {
	return methodTable{"count": define("value", sequenceCount), "index": define("value|start stop", sequenceIndex)}
}

func listMethods() methodTable {
	edit := func(parameters string, change func(items []value.Value, m *methodCall) []value.Value) *method {
		return define(parameters, func(l *value.List, m *methodCall) (value.Value, error) {
			l.WillChange()
			l.Items = change(l.Items, m)
			return value.None, CheckItems(len(l.Items), 1)
		})
	}
	return methodTable{
		"count": tupleMethods()["count"], "index": tupleMethods()["index"],
		"append": edit("object", func(items []value.Value, m *methodCall) []value.Value { return append(items, m.arg(0)) }),
		"extend": edit("iterable", func(items []value.Value, m *methodCall) []value.Value { return append(items, m.items(0)...) }),
		"clear":  edit("", func([]value.Value, *methodCall) []value.Value { return nil }),
		"insert": edit("index object", func(items []value.Value, m *methodCall) []value.Value {
			position, _ := index(int64(m.int(0, 0)), len(items))
			return slices.Insert(items, max(0, min(position, len(items))), m.arg(1))
		}),
		"reverse": edit("", func(items []value.Value, _ *methodCall) []value.Value {
			slices.Reverse(items)
			return items
		}),
		"copy": define("", func(l *value.List, _ *methodCall) (value.Value, error) {
			return value.NewList(slices.Clone(l.Items)...), nil
		}),
		"pop":    define("|index", listPop),
		"remove": define("value", listRemove),
		"sort":   define("|key reverse", listSort),
	}
}

func sequenceCount(self value.Value, m *methodCall) (value.Value, error) {
	items, _ := sequenceItems(self)
	count := 0
	for _, item := range items {
		if value.Equal(item, m.arg(0)) {
			count++
		}
	}
	return value.Int(count), nil
}

func sequenceIndex(self value.Value, m *methodCall) (value.Value, error) {
	items, _ := sequenceItems(self)
	start, stop, _, err := sliceRange(len(items), [3]value.Value{value.Int(m.int(1, 0)), value.Int(m.int(2, math.MaxInt))})
	if i := value.IndexOf(items[start:max(start, stop)], m.arg(0)); i >= 0 {
		return value.Int(start + i), err
	}
	return nil, notInList(m.arg(0))
}

func notInList(item value.Value) error {
	if err := errors.Join(Defined(item), CheckPrintable(item)); err != nil {
		return err
	}
	return fmt.Errorf("%s is not in the list", value.Repr(item))
}

// without leaves the old items as they are, since a caller may still be reading them.
func without(items []value.Value, i int) []value.Value {
	switch i {
	case 0:
		return items[1:]
	case len(items) - 1:
		return items[:i]
	}
	return slices.Concat(items[:i], items[i+1:])
}

func listPop(l *value.List, m *methodCall) (value.Value, error) {
	i, ok := index(int64(m.int(0, -1)), len(l.Items))
	if !ok {
		return nil, fmt.Errorf("the index is out of range for a list of %d", len(l.Items))
	}
	item := l.Items[i]
	l.WillChange()
	l.Items = without(l.Items, i)
	return item, nil
}

func listRemove(l *value.List, m *methodCall) (value.Value, error) {
	i := value.IndexOf(l.Items, m.arg(0))
	if i < 0 {
		return nil, notInList(m.arg(0))
	}
	l.WillChange()
	l.Items = without(l.Items, i)
	return value.None, nil
}

func listSort(l *value.List, m *methodCall) (value.Value, error) {
	sorted, err := sortedBy(l.Items, value.Truth(m.arg(1)), func(item value.Value) (value.Value, error) {
		if value.IsNone(m.arg(0)) {
			return item, nil
		}
		return m.frame.call(m.arg(0), call.Args{Positional: []value.Value{item}})
	})
	if err == nil {
		l.WillChange()
		l.Items = sorted
	}
	return value.None, err
}

// sortedBy is Python's sorted.
func sortedBy(items []value.Value, reverse bool, keyOf func(value.Value) (value.Value, error)) ([]value.Value, error) {
	keys, order := make([]value.Value, len(items)), make([]int32, len(items))
	for i, item := range items {
		key, err := keyOf(item)
		if err != nil {
			return nil, err
		}
		keys[i], order[i] = orderable(key), int32(i)
	}
	var failure error
	slices.SortFunc(order, func(a, b int32) int {
		result, err := compareKeys(keys[a], keys[b])
		if failure == nil {
			failure = err
		}
		switch {
		case result == value.Same || result == value.Unordered:
			return int(a - b)
		case reverse:
			return -int(result)
		}
		return int(result)
	})
	if failure != nil {
		for _, key := range keys {
			failure = blameUndefined(failure, call.Args{Positional: value.Items(key)})
		}
		return nil, failure
	}
	for i, from := range order {
		keys[i] = items[from]
	}
	return keys, nil
}

func compareKeys(a, b value.Value) (value.Order, error) {
	if x, ok := a.(value.String); ok {
		if y, ok := b.(value.String); ok {
			return value.Order(strings.Compare(string(x), string(y))), nil
		}
	}
	return value.Compare(a, b)
}
