package jinja

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// Binary applies one of Python's + - * / // % and **.
func Binary(operator string, a, b value.Value) (result value.Value, err error) {
	if value.IsNumber(a) && value.IsNumber(b) {
		return arithmetic(operator, a, b)
	}
	switch operator {
	case "+":
		result, err = concatenate(a, b)
	case "*":
		if value.IsNumber(a) {
			result, err = repeat(b, a)
		} else {
			result, err = repeat(a, b)
		}
	case "%":
		if format, ok := textual(a); ok {
			text, err := percentFormat(format, b, isMarkup(a))
			return like(a, text), err
		}
	case "-":
		_, aIsView := a.(*dictView)
		_, bIsView := b.(*dictView)
		if isSetLike(a) && (aIsView || isSetLike(b)) || bIsView && isSetLike(b) {
			return combineSets(a, []value.Value{b}, onlyInFirst)
		}
	}
	if result == nil && err == nil {
		err = unsupported(operator, a, b)
	}
	return result, err
}

func unsupported(operator string, a, b value.Value) error {
	for _, operand := range []value.Value{a, b} {
		if u, ok := operand.(*Undefined); ok {
			return u.Err()
		}
	}
	err := diag.Errorf(diag.Pos{}, "'%s' does not work on %s and %s", operator, a.TypeName(), b.TypeName())
	_, aIsText := asString(a)
	if _, bIsText := asString(b); operator == "+" && (aIsText || bIsText) {
		err.Hint = "'~' joins any two values as text"
	}
	return err
}

// textual returns the content of text or bytes.
func textual(v value.Value) (string, bool) {
	if data, ok := v.(value.Bytes); ok {
		return string(data), true
	}
	return asString(v)
}

// concatenate returns nil for operands that do not go together.
func concatenate(a, b value.Value) (result value.Value, err error) {
	if unmarked(a).TypeName() != unmarked(b).TypeName() {
		return result, nil
	}
	if isMarkup(a) || isMarkup(b) {
		return join([]value.Value{a, b}, Markup(""), true)
	}
	if x, ok := textual(a); ok {
		y, _ := textual(b)
		if err := checkText(len(x)+len(y), 1); err != nil {
			return nil, err
		}
		return like(a, x+y), nil
	}
	if x, ok := value.AsSlice(Plain(a)); ok && (a.TypeName() == "list" || a.TypeName() == "tuple") {
		y, _ := value.AsSlice(Plain(b))
		if err := CheckItems(len(x)+len(y), 1); err != nil {
			return nil, err
		}
		result = sameSequence(a, slices.Concat(x, y))
	}
	return result, nil
}

func sameSequence(model value.Value, items []value.Value) value.Value {
	if _, ok := model.(*value.List); ok {
		return value.NewList(items...)
	}
	return value.Tuple(items)
}

// repeat returns nil for operands that do not go together.
func repeat(sequence, times value.Value) (result value.Value, err error) {
	if _, whole := value.AsBig(times); !whole {
		return result, nil
	}
	count, _ := asInt(times) // It is a whole number.
	count = max(count, 0)
	if text, ok := textual(sequence); ok {
		repeated, err := repeatText(text, count)
		return like(sequence, repeated), err
	}
	if items, ok := value.AsSlice(sequence); ok {
		if err := CheckItems(count, len(items)); err != nil {
			return nil, err
		}
		result = sameSequence(sequence, slices.Repeat(items, min(count, MaxItems)))
	}
	return result, nil
}

func repeatText(text string, count int) (string, error) {
	if err := checkText(count, len(text)); err != nil || count <= 0 {
		return "", err
	}
	return strings.Repeat(text, count), nil
}

func compare(operator string, a, b value.Value) (bool, error) {
	switch operator {
	case "in":
		return Contains(b, a)
	case "not in":
		found, err := Contains(b, a)
		return !found, err
	case "==", "!=":
		if err := Defined(a); err != nil {
			return false, err
		}
		return value.Equal(orderable(a), orderable(b)) == (operator == "=="), Defined(b)
	}
	order, err := value.Compare(orderable(a), orderable(b))
	if err != nil {
		return false, unsupported(operator, a, b)
	}
	if order == value.Same {
		return len(operator) == 2, nil
	}
	return order == value.Less && operator[0] == '<' || order == value.Greater && operator[0] == '>', nil
}

func orderable(v value.Value) value.Value {
	if g, ok := v.(*group); ok {
		return g.pair
	}
	return unmarked(v)
}

// Contains is Python's "item in container".
func Contains(container, item value.Value) (bool, error) {
	item = unmarked(item)
	switch container := unmarked(container).(type) {
	case value.String:
		part, err := AsText(item)
		return err == nil && strings.Contains(string(container), part), err
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return strings.Contains(string(container), string(part)), nil
		} else if _, ok := value.AsInt(item); !ok {
			return false, wrongType("bytes", item)
		}
	case value.Container:
		key, err := AsKey(item)
		return err == nil && container.Contains(key), err
	case *dictView:
		if container.kind == "keys" {
			return Contains(container.dict, item)
		}
	case *generator:
		for candidate := range container.Iterate() {
			if value.Equal(candidate, item) {
				return true, nil
			}
		}
	case value.Iterable, *Undefined:
	default:
		return false, fmt.Errorf("'in' cannot look inside %s", container.TypeName())
	}
	items, err := Items(container)
	if err == nil && len(items) > 0 {
		err = Defined(item)
	}
	return value.IndexOf(items, item) >= 0, err
}
