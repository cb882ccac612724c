package jinja

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

// Text is Python's str(v). It fails for an undefined value.
func Text(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.String:
		return string(v), nil
	case *Undefined:
		return "", Defined(v)
	case *value.List, *value.Dict, value.Tuple:
		if err := CheckPrintable(v); err != nil {
			return "", err
		}
	}
	return value.Str(v), nil
}

// Truth is Python's bool(v). It fails for an undefined value.
func Truth(v value.Value) (bool, error) { return value.Truth(v), Defined(v) }

// Items returns what a loop over v would see. The caller must not change them.
func Items(v value.Value) ([]value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		return v.Items, nil
	case value.Tuple:
		return v, nil
	case *value.Dict:
		return v.Keys(), nil
	case *Undefined:
		return nil, Defined(v)
	case *generator:
		return v.drain(), nil
	case *dictView:
		return v.items(), nil
	case value.Iterable:
		return collect(v)
	}
	return nil, wrongType("something to loop over", v)
}

func collect(v value.Iterable) (items []value.Value, err error) {
	for item := range v.Iterate() {
		items = append(items, item)
		if err = CheckItems(len(items), 1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// sequenceItems returns the items of what has positions and is not text.
func sequenceItems(v value.Value) ([]value.Value, bool) {
	switch v := v.(type) {
	case rangeValue:
		return slices.Collect(v.Iterate()), true
	case *group:
		return v.pair, true
	}
	return value.AsSlice(v)
}

// Length is Python's len(v).
func Length(v value.Value) (int, error) {
	switch v := unmarked(v).(type) {
	case value.String:
		return runeCount(string(v)), nil
	case value.Bytes:
		return len(v), nil
	case *Undefined:
		return 0, Defined(v)
	case value.Sized:
		return v.Len(), nil
	case *loop:
		return v.length()
	}
	return 0, wrongType("something with a length", v)
}

// Plain turns the engine's own kinds of text and sequence into those that the
// rest of pinch knows.
func Plain(v value.Value) value.Value {
	switch v := v.(type) {
	case Markup:
		return value.String(v)
	case *group:
		return v.pair
	case *generator, *dictView, rangeValue:
		items, _ := Items(v) // These can all be looped over.
		return value.NewList(items...)
	}
	return v
}

// AsKey returns v as the key of a dict or a member of a set.
func AsKey(v value.Value) (value.Value, error) {
	if err := Defined(v); err != nil {
		return nil, err
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		if err := CheckPrintable(v); err != nil {
			return nil, err
		}
	}
	return unmarked(v), value.Hashable(v)
}

func asString(v value.Value) (string, bool) {
	text, ok := unmarked(v).(value.String)
	return string(text), ok
}

// AsText returns a value that must be text already.
func AsText(v value.Value) (string, error) {
	if text, ok := asString(v); ok {
		return text, nil
	}
	return "", wrongType("text", v)
}

// asInt reads a whole number, and makes a huge one merely large.
func asInt(v value.Value) (int, error) {
	if n, ok := value.AsInt(v); ok {
		return int(n), nil
	}
	if n, ok := value.AsBig(v); ok {
		return n.Sign() * math.MaxInt, nil
	}
	return 0, wrongType("a whole number", v)
}

func runeCount(text string) int { return utf8.RuneCountInString(text) }

// runeSlice is text[start:stop] in characters, which must be in range.
func runeSlice(text string, start, stop int) string {
	from, count := len(text), 0
	for offset := range text {
		if count == start {
			from = offset
		}
		if count == stop {
			return text[from:offset]
		}
		count++
	}
	return text[from:]
}

// all reports whether every character passes a test.
func all(text string, test func(rune) bool) bool { return strings.TrimLeftFunc(text, test) == "" }

// withoutUnderscores drops the single underscores that Python allows between digits.
func withoutUnderscores(digits string) (string, bool) {
	for i := range len(digits) {
		if digits[i] == '_' && (i == 0 || i == len(digits)-1 || !isAlphanumeric(rune(digits[i-1])) || !isAlphanumeric(rune(digits[i+1]))) {
			return "", false
		}
	}
	return strings.ReplaceAll(digits, "_", ""), true
}

// ParseInt is Python's int(text, base), with nil for text that is no number.
func ParseInt(text string, base int) value.Value {
	sign, digits := "", strings.ToLower(strings.TrimFunc(text, isSpace))
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	if len(digits) > 2 && digits[0] == '0' {
		if i := strings.IndexByte("box", digits[1]); i >= 0 && (base == 0 || base == [...]int{2, 8, 16}[i]) {
			base, digits = [...]int{2, 8, 16}[i], strings.TrimPrefix(digits[2:], "_")
		}
	}
	if base == 0 {
		base = 10
	}
	digits, ok := withoutUnderscores(digits)
	if !ok || base < 2 || base > 36 || !all(digits, isAlphanumeric) {
		return nil
	}
	n, _ := value.ParseInt(sign+digits, base)
	return n
}

// ParseNumber returns the int or else the float that text spells, or nil.
func ParseNumber(text string) value.Value {
	n := ParseInt(text, 10)
	if f, ok := ParseFloat(text); ok && n == nil {
		return value.Float(f)
	}
	return n
}

// ParseFloat is Python's float(text).
func ParseFloat(text string) (float64, bool) {
	digits, ok := withoutUnderscores(strings.TrimFunc(text, isSpace))
	if !ok || strings.ContainsAny(digits, "xX") {
		return 0, false
	}
	f, err := strconv.ParseFloat(digits, 64)
	return f, err == nil || math.IsInf(f, 0)
}
