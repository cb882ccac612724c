package value

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// MaxDepth bounds every walk over nested values. A template can make a list
// that holds itself, and Go cannot recover from a stack overflow.
const MaxDepth = 1000

// ErrTooDeep is the error of a walk that passes MaxDepth.
var ErrTooDeep = errors.New("the data holds itself, or is nested more than 1000 levels deep")

// Order is the result of Compare.
type Order int

// The Orders. NaN, and sets of which neither holds the other, are Unordered.
const (
	Less      Order = -1
	Same      Order = 0
	Greater   Order = 1
	Unordered Order = 2
)

// Equal is Python's a == b.
func Equal(a, b Value) bool { return equal(OrNone(a), OrNone(b), 0) }

func equal(a, b Value, depth int) bool {
	if depth > MaxDepth {
		return false
	}
	if custom, ok := b.(Equaler); ok {
		return custom.Equal(a)
	}
	sameItem := func(x, y Value) bool { return equal(x, y, depth+1) }
	switch a := a.(type) {
	case String:
		b, ok := b.(String)
		return ok && a == b
	case Bool, Int, BigInt, Float:
		return IsNumber(b) && compareNumbers(a, b) == Same
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, sameItem)
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, sameItem))
	case *Set:
		b, ok := b.(*Set)
		return ok && a.Len() == b.Len() && a.subsetOf(b)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && (a == b || equalDicts(a, b, depth))
	case Equaler:
		return a.Equal(b)
	}
	return TypeName(a) == TypeName(b) && hashKey(a) == hashKey(b)
}

func equalDicts(a, b *Dict, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, v := range a.All() {
		if other := b.Lookup(key); other == nil || !equal(v, other, depth+1) {
			return false
		}
	}
	return true
}

// Compare orders two values as Python's < does, and fails where it does.
func Compare(a, b Value) (Order, error) { return compare(a, b, 0) }

func compare(a, b Value, depth int) (Order, error) {
	if IsNumber(a) && IsNumber(b) {
		return compareNumbers(a, b), nil
	}
	switch a := a.(type) {
	case String:
		if b, ok := b.(String); ok {
			return Order(cmp.Compare(a, b)), nil
		}
	case Bytes:
		if b, ok := b.(Bytes); ok {
			return Order(cmp.Compare(a, b)), nil
		}
	case Tuple:
		if b, ok := b.(Tuple); ok {
			return compareItems(a, b, depth)
		}
	case *List:
		if b, ok := b.(*List); ok {
			return compareItems(a.Items, b.Items, depth)
		}
	case *Set:
		if b, ok := b.(*Set); ok {
			if a.subsetOf(b) || b.subsetOf(a) {
				return Order(cmp.Compare(a.Len(), b.Len())), nil
			}
			return Unordered, nil
		}
	}
	return Unordered, fmt.Errorf("cannot order '%s' and '%s'", TypeName(a), TypeName(b))
}

func compareItems(a, b []Value, depth int) (Order, error) {
	if depth > MaxDepth {
		return Unordered, ErrTooDeep
	}
	for i := range min(len(a), len(b)) {
		if !equal(a[i], b[i], depth+1) {
			return compare(a[i], b[i], depth+1)
		}
	}
	return Order(cmp.Compare(len(a), len(b))), nil
}

// SortBy sorts items in place by key, stably, as Python's sorted does.
func SortBy[T any](items []T, key func(T) Value) error {
	var failure error
	slices.SortStableFunc(items, func(a, b T) int {
		order, err := Compare(key(a), key(b))
		if failure == nil {
			failure = err
		}
		if order == Unordered {
			return 0
		}
		return int(order)
	})
	return failure
}

// Sort sorts items in place, as Python's sorted does.
func Sort(items []Value) error { return SortBy(items, func(v Value) Value { return v }) }

// Sorted returns a shallow copy of d with its keys in order.
func (d *Dict) Sorted() (*Dict, error) {
	sorted := &Dict{entries: slices.Collect(d.live())}
	err := SortBy(sorted.entries, func(e entry) Value { return e.key })
	sorted.reindex()
	return sorted, err
}
