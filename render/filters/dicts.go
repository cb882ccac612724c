package filters

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/jinja"
	"pinch/render/jmespath"
)

func dictFilters() []*jinja.Filter {
	return []*jinja.Filter{
		pathFilter("set_dict_key_value", "sets the value at a path", ""),
		pathFilter("update_dict_key_value", "updates the dictionary at a path", "update"),
		pathFilter("append_dict_key_value", "appends to the list at a path", "append"),
		pathFilter("extend_dict_key_value", "extends the list at a path", "extend"),
		jinja.NewFilter("compare_dicts", "The `old` and `new` value of each key that differs in a second dictionary.", compareDicts),
		jinja.NewPlainFilter("to_entries", "A dictionary or a list as dictionaries of `key` and `value`.", toEntries),
		jinja.ListFilter("from_entries", "The dictionary that dictionaries of `key` (or `name`) and `value` describe.", fromEntries),
		jinja.ListFilter("mysql_to_dict", "The lines of a table from the mysql client, as a dictionary of rows.", mysqlToDict),
		dataFilter("json_query", "What a JMESPath query finds.", func(_ *jinja.State, v value.Value, a *queryArgs) (value.Value, error) {
			return jmespath.Search(a.Query, v)
		}),
	}
}

type queryArgs struct {
	Query string `arg:"expr" doc:"The query."`
}

type pathArgs struct {
	Path      string      `arg:"keys" doc:"The path, such as a:b:c. What is missing of it is created."`
	Value     value.Value `arg:"value" doc:"The value."`
	Delimiter string      `arg:"delimiter=':'" doc:"What parts the steps of the path."`
	Ordered   bool        `arg:"ordered_dict=False" doc:"Create dictionaries as odict does."`
}

// pathFilter calls a method of the value at a path, or with none replaces that value.
func pathFilter(name, what, method string) *jinja.Filter {
	return jinja.NewFilter(name, "The same dictionary, after this "+what+".", func(s *jinja.State, v value.Value, a *pathArgs) (value.Value, error) {
		dict, ok := v.(*value.Dict)
		if !ok {
			return nil, call.Expected("a dictionary", v)
		}
		steps := strings.Split(a.Path, cmp.Or(a.Delimiter, ":"))
		for _, step := range steps[:len(steps)-1] {
			if dict.Dict(step) == nil {
				dict.Set(step, &value.Dict{Ordered: a.Ordered})
			}
			dict = dict.Dict(step)
		}
		last := steps[len(steps)-1]
		switch {
		case method == "":
			dict.Set(last, jinja.Plain(a.Value))
			return v, nil
		case !value.IsNone(dict.Get(last)):
		case method == "update":
			dict.Set(last, &value.Dict{Ordered: a.Ordered})
		default:
			dict.Set(last, value.NewList())
		}
		change, err := s.Attribute(dict.Get(last), method)
		if change == nil {
			return nil, cmp.Or(err, fmt.Errorf("cannot %s the %s at '%s'", method, dict.Get(last).TypeName(), a.Path))
		}
		_, err = s.Call(change, call.Args{Positional: []value.Value{a.Value}})
		return v, err
	})
}

func compareDicts(_ *jinja.State, v value.Value, a *newerArgs) (value.Value, error) {
	var older, newer *value.Dict
	if err := cmp.Or(call.Unpack(&older, v), call.Unpack(&newer, a.Newer)); err != nil {
		return nil, err
	}
	changes := value.NewDict()
	for key := range newer.Clone().Update(older).Iterate() {
		switch before, after := older.Lookup(key), newer.Lookup(key); {
		case before == nil:
			changes.Put(key, value.NewDict().Set("old", value.String("")).Set("new", after))
		case after == nil:
			changes.Put(key, value.NewDict().Set("new", value.String("")).Set("old", before))
		case !value.Equal(before, after):
			changes.Put(key, value.NewDict().Set("old", before).Set("new", after))
		}
	}
	return changes, nil
}

func toEntries(v value.Value) (value.Value, error) {
	entries := value.NewList()
	add := func(key, item value.Value) { entries.Append(value.NewDict().Set("key", key).Set("value", item)) }
	switch v := v.(type) {
	case *value.Dict:
		for key, item := range v.All() {
			add(key, item)
		}
	case *value.List:
		for i, item := range v.Items {
			add(value.Int(i), item)
		}
	default:
		return nil, call.Expected("a dictionary or a list", v)
	}
	return entries, nil
}

func fromEntries(_ *jinja.State, entries []value.Value, _ *call.NoArgs) (value.Value, error) {
	dict := value.NewDict()
	for _, item := range entries {
		entry, ok := item.(*value.Dict)
		if !ok {
			return nil, call.Expected("a dictionary as an entry", item)
		}
		fields := value.NewDict()
		for name, v := range entry.All() {
			fields.Set(strings.ToLower(value.Str(name)), v)
		}
		key := fields.Get("key")
		if !value.Truth(key) {
			key = fields.Get("name")
		}
		if err := value.Hashable(key); err != nil {
			return nil, err
		} else if value.Truth(key) {
			dict.Put(key, fields.Get("value"))
		}
	}
	return dict, nil
}

type columnArgs struct {
	Column string `arg:"key" doc:"The column that names each row."`
}

func mysqlToDict(_ *jinja.State, lines []value.Value, a *columnArgs) (value.Value, error) {
	rows := value.NewDict()
	var header []string
	for _, line := range value.Strings(value.Tuple(lines)) {
		cells := strings.Split(line, "|")
		if len(cells) < 3 || strings.HasPrefix(line, "+") {
			continue
		}
		if cells = cells[1 : len(cells)-1]; header == nil {
			header = cells
			continue
		}
		row := value.NewDict()
		for i := range min(len(header), len(cells)) {
			row.Set(strings.TrimSpace(header[i]), numberOrText(strings.TrimSpace(cells[i])))
		}
		if !row.Has(a.Column) {
			return nil, fmt.Errorf("the table has no column '%s'", a.Column)
		}
		rows.Put(row.Get(a.Column), row)
	}
	return rows, nil
}
