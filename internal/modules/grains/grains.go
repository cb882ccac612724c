// Package grains holds the functions that read and store grains.
package grains

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	get := minion.Pure(call.Declare("grains.get", "Returns the value at a path such as `ip4_interfaces:eth0`.", get))
	return append(storing(), get, get.Alias("grains.fetch"),
		call.Declare("grains.items", "Returns all grains.", items),
		call.Declare("grains.item", "Returns some grains, with their values.", item),
		call.Declare("grains.ls", "Lists the names of the grains.", ls),
		call.Declare("grains.has_value", "Reports whether there is a grain at a path.", hasValue),
		call.Declare("grains.equals", "Reports whether a grain, as text, equals a value.", equals),
		minion.Pure(call.Declare("grains.filter_by", "Chooses an entry of a table by a grain.", filterBy)),
	)
}

type getArgs struct {
	Key       value.Value  `arg:"key" doc:"The path."`
	Default   value.Value  `arg:"default=''" doc:"What to return if there is nothing there."`
	Delimiter string       `arg:"delimiter=':'" doc:"What separates the steps of the path."`
	_         call.Ignored `arg:"ordered=True"`
}

func get(c *minion.Context, a *getArgs) (value.Value, error) {
	return nested.Traverse(c.Grains, a.Key, a.Default, a.Delimiter), nil
}

type itemsArgs struct {
	Sanitize bool `arg:"sanitize=False" doc:"Hide the host's names and the end of its serial number."`
}

func (a itemsArgs) of(grains *value.Dict) *value.Dict {
	if !a.Sanitize {
		return grains
	}
	serial := grains.Text("serialnumber")
	kept := len(serial) * 3 / 4
	for name, shown := range map[string]string{
		"domain": "DOMAINNAME", "fqdn": "MINION.DOMAINNAME", "id": "MINION.DOMAINNAME", "host": "MINION", "localhost": "MINION",
		"nodename": "MINION", "serialnumber": serial[:kept] + strings.Repeat("X", len(serial)-kept),
	} {
		if grains.Has(name) {
			grains.Set(name, value.String(shown))
		}
	}
	return grains
}

func items(c *minion.Context, a *itemsArgs) (value.Value, error) { return a.of(c.Grains.Clone()), nil }

type itemArgs struct {
	Keys      []value.Value `arg:"*args" doc:"The paths."`
	Default   value.Value   `arg:"default=''" doc:"The value of a path that leads nowhere."`
	Delimiter string        `arg:"delimiter=':'" doc:"What separates the steps of a path."`
	itemsArgs
}

func item(c *minion.Context, a *itemArgs) (value.Value, error) {
	return a.of(nested.Pick(c.Grains, a.Keys, a.Default, a.Delimiter)), nil
}

func ls(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	names := c.Grains.Keys()
	return value.NewList(names...), value.Sort(names)
}

type keyArgs struct {
	Key value.Value `arg:"key" doc:"The path."`
}

func hasValue(c *minion.Context, a *keyArgs) (value.Value, error) {
	return value.Bool(nested.Find(c.Grains, a.Key, "") != nil), nil
}

type equalsArgs struct {
	keyArgs
	Value value.Value `arg:"value" doc:"What to compare with."`
}

func equals(c *minion.Context, a *equalsArgs) (value.Value, error) {
	return value.Bool(value.Str(a.Value) == value.Str(nested.Traverse(c.Grains, a.Key, value.String(""), ""))), nil
}

type filterArgs struct {
	Table *value.Dict `arg:"lookup_dict" doc:"The entries, by glob."`
	Grain value.Value `arg:"grain=os_family" doc:"The path of the grain to match."`
	nested.Filter
}

func filterBy(c *minion.Context, a *filterArgs) (value.Value, error) {
	if a.Table == nil {
		return nil, call.BadArgument("lookup_dict", "the table of grains.filter_by is None; is its file empty?")
	}
	return a.Choose(a.Table, nested.Find(c.Grains, a.Grain, ""))
}
