package grains

import (
	"cmp"
	"fmt"
	"slices"

	"pinch/internal/call"
	"pinch/internal/grains"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/system"
	"pinch/internal/value"
)

func storing() []*minion.Function {
	return []*minion.Function{
		call.Declare("grains.setvals", "Stores top-level grains in the file `grains`.", setvals),
		call.Declare("grains.setval", "Stores one top-level grain.", setval),
		call.Declare("grains.set", "Stores the grain at a path.", set),
		call.Declare("grains.delval", "Sets the grain at a path to None.", delval),
		call.Declare("grains.delkey", "Removes the grain at a path.", delkey),
		call.Declare("grains.append", "Adds to a grain that is a list.", appendTo),
		call.Declare("grains.remove", "Removes an item from a grain that is a list.", remove),
	}
}

func store(c *minion.Context, changes *value.Dict, destructive bool) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		return changes, grains.Store(w, c.Config, c.Grains, changes, destructive)
	})
}

type setvalsArgs struct {
	Grains      *value.Dict  `arg:"grains" doc:"The grains."`
	Destructive bool         `arg:"destructive=False" doc:"Remove a grain whose value is None."`
	_           call.Ignored `arg:"refresh_pillar=True"`
}

func setvals(c *minion.Context, a *setvalsArgs) (value.Value, error) {
	return store(c, a.Grains, a.Destructive)
}

type pairArgs struct {
	Key   string      `arg:"key" doc:"The grain."`
	Value value.Value `arg:"val" doc:"The value."`
}

type setvalArgs struct {
	pairArgs
	Destructive bool         `arg:"destructive=False" doc:"Remove the grain if the value is None."`
	_           call.Ignored `arg:"refresh_pillar=True"`
}

func setval(c *minion.Context, a *setvalArgs) (value.Value, error) {
	return store(c, value.NewDict().Set(a.Key, a.Value), a.Destructive)
}

type setArgs struct {
	Key         string      `arg:"key" doc:"The path."`
	Value       value.Value `arg:"val=''" doc:"The value."`
	Force       bool        `arg:"force=False" doc:"Replace a list or a dictionary, or a single value by one."`
	Destructive bool        `arg:"destructive=False" doc:"Remove the key if the value is None."`
	Delimiter   string      `arg:"delimiter=':'" doc:"What separates the steps of the path."`
}

func set(c *minion.Context, a *setArgs) (value.Value, error) {
	assignment := grains.Assignment{Path: a.Key, Delimiter: cmp.Or(a.Delimiter, nested.Delimiter), Value: a.Value, Force: a.Force, Destructive: a.Destructive}
	changes, refused := assignment.Changes(c.Grains)
	report := value.NewDict().Set("comment", value.String("")).Set("changes", value.NewDict()).Set("result", value.Bool(refused == nil))
	switch {
	case refused != nil:
		return report.Set("comment", value.String(refused.Error())), nil //nolint:nilerr // Salt returns this as the result.
	case changes == nil:
		return report.Set("comment", value.String("Grain is already set")), nil
	}
	stored, err := store(c, changes, a.Destructive)
	return report.Set("changes", stored), err
}

type delvalArgs struct {
	Key         string `arg:"key" doc:"The path."`
	Destructive bool   `arg:"destructive=False" doc:"Remove the key too."`
	Force       bool   `arg:"force=False" doc:"Even if it holds a list or a dictionary."`
}

func delval(c *minion.Context, a *delvalArgs) (value.Value, error) {
	return set(c, &setArgs{Key: a.Key, Value: value.None, Force: a.Force, Destructive: a.Destructive})
}

type delkeyArgs struct {
	Key   string `arg:"key" doc:"The path."`
	Force bool   `arg:"force=False" doc:"Even if it holds a list or a dictionary."`
}

func delkey(c *minion.Context, a *delkeyArgs) (value.Value, error) {
	return delval(c, &delvalArgs{a.Key, true, a.Force})
}

type appendArgs struct {
	pairArgs
	Convert   bool   `arg:"convert=False" doc:"Make a list of a grain that is none."`
	Delimiter string `arg:"delimiter=':'" doc:"What separates the steps of the path."`
}

func appendTo(c *minion.Context, a *appendArgs) (value.Value, error) {
	old := nested.Get(c.Grains, a.Key, a.Delimiter)
	if _, isList := old.(*value.List); old != nil && !isList && !a.Convert {
		return a.refuse("The key %[2]s is not a valid list")
	}
	if value.IndexOf(value.Items(old), a.Value) >= 0 {
		return a.refuse("The val %s was already in the list %s")
	}
	return a.storeList(c, a.Delimiter, slices.Concat(value.Items(old), value.Items(a.Value)))
}

type removeArgs struct {
	pairArgs
	Delimiter string `arg:"delimiter=':'" doc:"What separates the steps of the path."`
}

func remove(c *minion.Context, a *removeArgs) (value.Value, error) {
	old := nested.Get(c.Grains, a.Key, a.Delimiter)
	if _, isList := old.(*value.List); old != nil && !isList {
		return a.refuse("The key %[2]s is not a valid list")
	}
	i := value.IndexOf(value.Items(old), a.Value)
	if i < 0 {
		return a.refuse("The val %s was not in the list %s")
	}
	return a.storeList(c, a.Delimiter, slices.Delete(slices.Clone(value.Items(old)), i, i+1))
}

// refuse answers with a message, as Salt does, from the value and the key.
func (a pairArgs) refuse(format string) (value.Value, error) {
	return value.String(fmt.Sprintf(format, value.Str(a.Value), a.Key)), nil
}

func (a pairArgs) storeList(c *minion.Context, delimiter string, items []value.Value) (value.Value, error) {
	assignment := grains.Assignment{Path: a.Key, Delimiter: cmp.Or(delimiter, nested.Delimiter), Value: value.NewList(items...), Force: true}
	changes, err := assignment.Changes(c.Grains)
	if err != nil {
		return nil, err
	}
	return store(c, changes.Clone(), false)
}
