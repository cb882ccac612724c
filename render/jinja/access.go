package jinja

import (
	"errors"
	"math"
	"strings"

	"pinch/internal/value"
)

type attrExpr struct {
	offset int
	owner  expr
	name   string
	// isDictMethod says that the name hides a dict's key, as "items" does.
	isDictMethod bool
}

func (e *attrExpr) eval(f *frame) (value.Value, error) {
	owner, err := e.owner.eval(f)
	if err != nil {
		return nil, err
	}
	if dict, ok := owner.(*value.Dict); ok && !e.isDictMethod {
		if v := dict.Get(e.name); v != nil {
			return v, nil
		}
	}
	v, err := f.Attribute(owner, e.name)
	if v == nil && err == nil {
		v, err = element(owner, value.String(e.name))
	}
	if v == nil && err == nil {
		v = f.adopt(f.missing(owner, value.String(e.name)), e.offset)
	}
	return v, f.place(e.offset, err)
}

type itemExpr struct {
	offset     int
	owner, key expr
}

func (e *itemExpr) eval(f *frame) (value.Value, error) {
	owner, err := e.owner.eval(f)
	if err != nil {
		return nil, err
	}
	key, err := e.key.eval(f)
	if err != nil {
		return nil, err
	}
	v, err := f.item(owner, key)
	if u, ok := v.(*Undefined); ok {
		f.adopt(u, e.offset)
	}
	return v, f.place(e.offset, err)
}

// item is owner[key]: an element, else an attribute, else undefined.
func (s *State) item(owner, key value.Value) (value.Value, error) {
	key = unmarked(key)
	v, err := element(owner, key)
	if name, ok := key.(value.String); ok && v == nil && err == nil {
		v, err = s.Attribute(owner, string(name))
	}
	if v == nil && err == nil {
		if u, ok := key.(*Undefined); ok {
			return u, nil
		}
		return s.missing(owner, key), nil
	}
	return v, err
}

// Attribute returns a method or an attribute, never an element. It is nil if
// there is none.
func (s *State) Attribute(owner value.Value, name string) (v value.Value, err error) {
	switch owner := owner.(type) {
	case *Undefined:
		return nil, owner.Err()
	case value.HasAttrs:
		return owner.Attr(name)
	}
	if m := s.Library.methods.of(owner)[name]; m != nil {
		v = &boundMethod{m, name, owner}
	} else if value.IsNumber(owner) {
		v = numberAttribute(owner, name)
	}
	return v, nil
}

// element is Python's owner[key], with nil if there is none.
func element(owner, key value.Value) (v value.Value, err error) {
	switch owner := owner.(type) {
	case *value.Dict:
		return owner.Lookup(key), Defined(key)
	case *Undefined:
		return nil, owner.Err()
	case value.Indexable:
		return owner.Index(key)
	}
	position, ok := value.AsInt(key)
	if !ok {
		return nil, nil //nolint:nilnil // There is no such element.
	}
	if items, ok := sequenceItems(owner); ok {
		if i, ok := index(position, len(items)); ok {
			v = items[i]
		}
	} else if data, ok := owner.(value.Bytes); ok {
		if i, ok := index(position, len(data)); ok {
			v = value.Int(data[i])
		}
	} else if text, ok := asString(owner); ok {
		if i, ok := index(position, runeCount(text)); ok {
			v = like(owner, runeSlice(text, i, i+1))
		}
	}
	return v, nil
}

// index counts a negative position from the end, and says whether it is in range.
func index(position int64, length int) (int, bool) {
	if position < 0 {
		position += int64(length)
	}
	return int(position), position >= 0 && position < int64(length)
}

type sliceExpr struct {
	offset int
	owner  expr
	bounds [3]expr
}

func (e *sliceExpr) eval(f *frame) (value.Value, error) {
	owner, err := e.owner.eval(f)
	if err != nil {
		return nil, err
	}
	var bounds [3]value.Value
	for i, bound := range e.bounds {
		if bound != nil {
			if bounds[i], err = bound.eval(f); err != nil {
				return nil, err
			}
		}
	}
	v, err := Slice(owner, bounds)
	return v, f.place(e.offset, err)
}

// Slice is Python's owner[start:stop:step], with nil for a bound that is left out.
func Slice(owner value.Value, bounds [3]value.Value) (value.Value, error) {
	if data, ok := owner.(value.Bytes); ok {
		picked, err := pick([]byte(data), bounds)
		return value.Bytes(picked), err
	}
	if text, ok := asString(owner); ok {
		if value.IsNone(bounds[2]) {
			start, stop, _, err := sliceRange(runeCount(text), bounds)
			return like(owner, runeSlice(text, start, max(start, stop))), err
		}
		picked, err := pick(strings.Split(text, ""), bounds)
		return like(owner, strings.Join(picked, "")), err
	}
	if r, ok := owner.(rangeValue); ok {
		start, stop, step, err := sliceRange(r.Len(), bounds)
		return rangeValue{r.start + start*r.step, r.start + stop*r.step, r.step * step}, err
	}
	items, ok := sequenceItems(owner)
	if !ok {
		return nil, wrongType("a list or text to slice", owner)
	}
	picked, err := pick(items, bounds)
	if _, isList := owner.(*value.List); isList {
		return value.NewList(picked...), err
	}
	return value.Tuple(picked), err
}

func pick[T any](items []T, bounds [3]value.Value) (picked []T, err error) {
	start, stop, step, err := sliceRange(len(items), bounds)
	for i := start; err == nil && (step > 0 && i < stop || step < 0 && i > stop); i += step {
		picked = append(picked, items[i])
	}
	return picked, err
}

// sliceRange fits the bounds of a slice to a length, as Python does.
func sliceRange(length int, bounds [3]value.Value) (start, stop, step int, err error) {
	numbers := [3]int{0, length, 1}
	for i := 2; i >= 0; i-- {
		backwards := 0
		if numbers[2] < 0 {
			backwards = 1
		}
		if value.IsNone(bounds[i]) {
			if backwards == 1 {
				numbers[i] = [2]int{length - 1, -1}[i]
			}
			continue
		}
		if numbers[i], err = asInt(bounds[i]); err != nil {
			return 0, 0, 0, err
		}
		if numbers[i] = max(min(numbers[i], math.MaxInt32), math.MinInt32); i < 2 {
			if numbers[i] < 0 {
				numbers[i] += length
			}
			numbers[i] = max(min(numbers[i], length-backwards), -backwards)
		}
	}
	if numbers[2] == 0 {
		return 0, 0, 0, errors.New("the step of a slice cannot be zero")
	}
	return numbers[0], numbers[1], numbers[2], nil
}
