package converge

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/internal/words"
)

const slotPrefix = "__slot__:"

// fillSlots replaces each "__slot__:salt:module.function(args)" in an argument
// by what the function returns now. As in Salt, it looks at the argument, its
// items, and the values of dicts in a list. It copies only what it changes.
func fillSlots(c *minion.Context, v value.Value, depth int) (value.Value, error) {
	switch v := v.(type) {
	case value.String:
		if isSlot(v) {
			return evaluateSlot(c, string(v))
		}
	case *value.List:
		if depth == 0 && slices.ContainsFunc(v.Items, hasSlot) {
			return fillItems(c, v)
		}
	case *value.Dict:
		if depth <= 1 && hasSlot(v) {
			return fillValues(c, v)
		}
	}
	return v, nil
}

func hasSlot(v value.Value) bool {
	if dict, ok := v.(*value.Dict); ok {
		for _, child := range dict.All() {
			if isSlot(child) {
				return true
			}
		}
	}
	return isSlot(v)
}

func isSlot(v value.Value) bool {
	text, _ := v.(value.String)
	return strings.HasPrefix(string(text), slotPrefix)
}

func fillItems(c *minion.Context, list *value.List) (_ value.Value, err error) {
	items := slices.Clone(list.Items)
	for i := range items {
		if items[i], err = fillSlots(c, items[i], 1); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func fillValues(c *minion.Context, dict *value.Dict) (value.Value, error) {
	filled := dict.Clone()
	for key, v := range dict.All() {
		v, err := fillSlots(c, v, 2)
		if err != nil {
			return nil, err
		}
		filled.Put(key, v)
	}
	return filled, nil
}

// evaluateSlot reads "__slot__:salt:function(args).path.to.key ~ suffix".
func evaluateSlot(c *minion.Context, slot string) (value.Value, error) {
	expression, ok := strings.CutPrefix(slot, slotPrefix+"salt:")
	name, rest, opened := strings.Cut(expression, "(")
	args, rest, closed := slotArguments(rest)
	if !ok || !opened || !closed {
		return nil, fmt.Errorf("a slot has the form %ssalt:module.function(arguments)", slotPrefix)
	}
	result, err := c.Call(strings.TrimSpace(name), args)
	if err != nil {
		return nil, fmt.Errorf("in a slot: %w", err)
	}
	path, suffix, appends := strings.Cut(rest, "~")
	if path = strings.TrimPrefix(strings.TrimSpace(path), "."); path != "" {
		result = value.OrNone(nested.Get(result, path, "."))
	}
	if text, isText := result.(value.String); appends && isText {
		return text + value.String(unquoted(suffix)), nil
	} else if appends {
		return nil, fmt.Errorf("a slot can append only to text, and %s gives %s", name, result.TypeName())
	}
	return result, nil
}

// slotArguments reads up to the bracket that closes the call. Every argument is text.
func slotArguments(text string) (args call.Args, rest string, closed bool) {
	args.Keywords = value.NewDict()
	var quote rune
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune("([{", r):
			depth++
		case depth > 0 && strings.ContainsRune(")]}", r):
			depth--
		case depth == 0 && (r == ',' || r == ')'):
			if keyword, word := words.CutKeyword(strings.TrimSpace(text[start:i])); keyword != "" {
				args.Keywords.Set(keyword, value.String(unquoted(word)))
			} else if word != "" {
				args.Positional = append(args.Positional, value.String(unquoted(word)))
			}
			if start = i + 1; r == ')' {
				return args, text[start:], true
			}
		}
	}
	return args, "", false
}

func unquoted(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
		return text[1:last]
	}
	return text
}
