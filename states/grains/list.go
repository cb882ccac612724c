package grains

import (
	"slices"

	"pinch/internal/grains"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/value"
)

// items returns a copy of the list, which is empty for a grain that is unset or false.
func (g grain) items() ([]value.Value, bool) {
	if list, ok := g.old.(*value.List); ok {
		return slices.Clone(list.Items), true
	}
	return nil, !value.Truth(g.old)
}

func (g grain) notList() (state.Result, error) {
	return state.Fail("Grain %s is not a valid list", g.path), nil
}

func asList(items []value.Value) grains.Assignment {
	return grains.Assignment{Value: value.NewList(items...), Force: true}
}

func listPresent(c *state.Context, a *valueArgs) (state.Result, error) {
	g := find(c, a.Name, a.Delimiter)
	items, ok := g.items()
	if !ok {
		return g.notList()
	}
	had, held := len(items), value.NewList()
	for _, item := range value.Items(a.Value) {
		if value.IndexOf(items, item) < 0 {
			items = append(items, item)
		} else {
			held.Append(item)
		}
	}
	added, preface := value.Str(a.Value), ""
	if len(items) == had {
		return state.Done("Value %s is already in grain %s (or pending)", added, g.path), nil
	}
	if len(held.Items) > 0 {
		added = value.Str(value.NewList(items[had:]...))
		preface = "Removed value " + value.Str(held) + ` from update due to value found in "` + g.path + "\" (or pending).\n"
	}
	pending := state.Done("Value %s is set to be appended to grain %s", added, g.path).With(entry("new", g.old))
	if had == 0 {
		pending = state.Done("Grain %s is set to be added", g.path).With(entry("new", value.String("")))
	}
	return g.assign(asList(items), pending, func(stored *value.Dict) state.Result {
		return state.Done("%sAppend value %s to grain %s", preface, added, g.path).With(entry("new", stored))
	})
}

func listAbsent(c *state.Context, a *valueArgs) (state.Result, error) {
	g := find(c, a.Name, a.Delimiter)
	items, ok := g.items()
	if !ok {
		return g.notList()
	}
	if len(items) == 0 {
		return state.Done("Grain %s does not exist", g.path), nil
	}
	var pending, done state.Result
	deleted := value.NewList()
	for _, item := range value.Items(a.Value) {
		would, did := "Value %s is absent from grain %s", "Value %s is absent from grain %s"
		if value.IndexOf(items, item) >= 0 {
			items = slices.DeleteFunc(items, func(other value.Value) bool { return value.Equal(item, other) })
			would, did = "Value %s in grain %s is set to be deleted", "Value %s was deleted from grain %s"
			deleted.Append(item)
		}
		pending.Add(state.Done(would, value.Str(item), g.path), nil)
		done.Add(state.Done(did, value.Str(item), g.path), nil)
	}
	if len(deleted.Items) == 0 {
		return done, nil
	}
	changes := entry("deleted", deleted)
	return g.assign(asList(items), pending.With(changes), func(*value.Dict) state.Result { return done.With(changes) })
}

type appendArgs struct {
	nameArgs
	Value   value.Value `arg:"value" doc:"The value."`
	Convert bool        `arg:"convert=False" doc:"Make a list of a grain that is none."`
	delimiterArgs
}

func appendTo(c *state.Context, a *appendArgs) (state.Result, error) {
	g, text := find(c, a.Name, a.Delimiter), value.Str(a.Value)
	items, _ := g.items()
	pending := state.Done("Value %s in grain %s is set to be added", text, g.path)
	switch _, isList := g.old.(*value.List); {
	case g.old == nil:
		return state.Result{}, system.Missing("Grain %s does not exist", g.path)
	case value.IndexOf(items, a.Value) >= 0:
		return state.Done("Value %s is already in the list for grain %s", text, g.path), nil
	case !isList && !a.Convert:
		return g.notList()
	case !isList:
		if pending = state.Done("Grain %s is set to be converted to list and value %s will be added", g.path, text); !value.IsNone(g.old) {
			items = []value.Value{g.old}
		}
	}
	changes := entry("added", a.Value)
	return g.assign(asList(append(items, value.Items(a.Value)...)), pending.With(changes), func(*value.Dict) state.Result {
		return state.Done("Value %s was added to grain %s", text, g.path).With(changes)
	})
}
