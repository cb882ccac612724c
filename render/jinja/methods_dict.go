package jinja

import (
	"errors"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/value"
)

func dictMethods() methodTable {
	view := func(kind string) *method {
		return define("", func(d *value.Dict, _ *methodCall) (value.Value, error) { return &dictView{d, kind}, nil })
	}
	return methodTable{
		"keys": view("keys"), "values": view("values"), "items": view("items"),
		"get": define("key|default", func(d *value.Dict, m *methodCall) (value.Value, error) {
			if v := d.Lookup(m.key(0)); v != nil {
				return v, nil
			}
			return m.arg(1), nil
		}),
		"setdefault": define("key|default", func(d *value.Dict, m *methodCall) (value.Value, error) {
			key := m.key(0)
			if !d.Contains(key) && m.err == nil {
				d.Put(key, m.arg(1))
			}
			return d.Lookup(key), nil
		}),
		"update": define("*", func(d *value.Dict, m *methodCall) (value.Value, error) { return value.None, updateDict(d, m.Args) }),
		"copy":   define("", func(d *value.Dict, _ *methodCall) (value.Value, error) { return d.Clone(), nil }),
		"clear": define("", func(d *value.Dict, _ *methodCall) (value.Value, error) {
			d.Clear()
			return value.None, nil
		}),
		"pop":      define("key|default", dictPop),
		"popitem":  define("|last", dictPopItem),
		"fromkeys": define("iterable|value", dictFromKeys),
	}
}

// updateDict is Python's dict.update: a dict or pairs, and then keywords.
func updateDict(d *value.Dict, args call.Args) error {
	if len(args.Positional) > 1 {
		return fmt.Errorf("expected at most one positional argument, got %d", len(args.Positional))
	}
	for _, source := range args.Positional {
		if other, ok := source.(*value.Dict); ok {
			d.Update(other)
		} else if err := putPairs(d, source); err != nil {
			return err
		}
	}
	d.Update(args.Keywords)
	return nil
}

func putPairs(d *value.Dict, source value.Value) error {
	items, err := Items(source)
	if err != nil {
		return wrongType("a dictionary or a list of pairs", source)
	}
	for _, item := range items {
		pair, err := Items(item)
		if err != nil || len(pair) != 2 {
			return wrongType("a pair of a key and a value", item)
		}
		key, err := AsKey(pair[0])
		if err != nil {
			return err
		}
		d.Put(key, pair[1])
	}
	return nil
}

func dictPop(d *value.Dict, m *methodCall) (value.Value, error) {
	if v := d.Remove(m.key(0)); v != nil {
		return v, nil
	}
	if m.arg(1) == nil {
		return nil, fmt.Errorf("there is no key %s", value.Repr(m.arg(0)))
	}
	return m.arg(1), nil
}

func dictPopItem(d *value.Dict, m *methodCall) (value.Value, error) {
	keys := d.Keys()
	if len(keys) == 0 {
		return nil, errors.New("the dictionary is empty")
	}
	key := keys[len(keys)-1]
	if m.arg(0) != nil && !value.Truth(m.arg(0)) {
		key = keys[0]
	}
	return value.Tuple{key, d.Remove(key)}, nil
}

func dictFromKeys(_ *value.Dict, m *methodCall) (value.Value, error) {
	d := value.NewDict()
	for _, item := range m.items(0) {
		key, err := AsKey(item)
		if err != nil {
			return nil, err
		}
		d.Put(key, m.arg(1))
	}
	return d, nil
}
