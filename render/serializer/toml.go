package serializer

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/json"
)

func loadTOML(source *diag.Source) (value.Value, error) {
	var data any
	if strings.Contains(source.Text, "\r") { // The library would keep it in a text of several lines.
		source = &diag.Source{Name: source.Name, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)}
	}
	meta, err := toml.Decode(source.Text, &data)
	if fault, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, diag.Errorf(source.At(fault.Position.Start), "TOML: %s", fault.Message)
	} else if err != nil {
		return nil, diag.At(source.At(0), err)
	}
	order := keyOrder{}
	for _, key := range meta.Keys() {
		for i := range key {
			if path := key[:i+1].String(); order[path] == 0 {
				order[path] = len(order) + 1
			}
		}
	}
	return order.convert(reflect.ValueOf(data), nil), nil
}

// keyOrder says where each path first appears, as the library's maps forget it.
type keyOrder map[string]int

func (o keyOrder) convert(data reflect.Value, path toml.Key) value.Value {
	if data.Kind() == reflect.Interface {
		data = data.Elem()
	}
	below := func(key reflect.Value) toml.Key { return append(slices.Clip(path), key.String()) }
	switch data.Kind() {
	case reflect.Map:
		keys, dict := data.MapKeys(), value.NewDict()
		slices.SortFunc(keys, func(a, b reflect.Value) int {
			return cmp.Or(o[below(a).String()]-o[below(b).String()], cmp.Compare(a.String(), b.String()))
		})
		for _, key := range keys {
			dict.Set(key.String(), o.convert(data.MapIndex(key), below(key)))
		}
		return dict
	case reflect.Slice:
		list := value.NewList()
		for i := range data.Len() {
			list.Append(o.convert(data.Index(i), path))
		}
		return list
	case reflect.Bool:
		return value.Bool(data.Bool())
	case reflect.Int64:
		return value.Int(data.Int())
	case reflect.Float64:
		return value.Float(data.Float())
	case reflect.Struct:
		return value.String(timeText(data.Interface().(time.Time)))
	default:
		return value.String(data.String())
	}
}

// timeText keeps a date as text, as the YAML loader does.
func timeText(t time.Time) string {
	layouts := map[string]string{"date-local": time.DateOnly, "time-local": "15:04:05.999999", "datetime-local": "2006-01-02T15:04:05.999999"}
	return t.Format(cmp.Or(layouts[t.Location().String()], time.RFC3339Nano))
}

// tomlTable is a table that is still to be written.
type tomlTable struct {
	path    string
	entries *value.Dict
}

// dumpTOML lays out tables as Python's toml package does: level by level.
func dumpTOML(v value.Value, _ *call.NoArgs) (string, error) {
	root, ok := v.(*value.Dict)
	if !ok {
		return "", call.Expected("a dictionary", v)
	}
	if _, err := json.Dump(root, json.Options{Lenient: true}); err != nil {
		return "", err // It holds itself.
	}
	text, tables := tomlBody(tomlTable{"", root})
	var b strings.Builder
	b.WriteString(text)
	writeTables(&b, tables, true)
	return b.String(), nil
}

func writeTables(b *strings.Builder, queue []tomlTable, spaced bool) {
	for ; len(queue) > 0; queue = queue[1:] {
		text, tables := tomlBody(queue[0])
		if text != "" || len(tables) == 0 {
			if spaced && b.Len() > 0 && !strings.HasSuffix(b.String(), "\n\n") {
				b.WriteByte('\n')
			}
			b.WriteString("[" + queue[0].path + "]\n" + text)
		}
		queue = append(queue, tables...)
	}
}

// tomlBody returns a table's values and arrays of tables, and its plain tables.
func tomlBody(t tomlTable) (text string, tables []tomlTable) {
	var values, arrays strings.Builder
	for key, v := range t.entries.All() {
		path := strings.TrimPrefix(t.path+"."+tomlKey(key), ".")
		items, _ := value.AsSlice(v)
		if dict, ok := v.(*value.Dict); ok {
			tables = append(tables, tomlTable{path, dict})
		} else if len(items) > 0 && !slices.ContainsFunc(items, func(item value.Value) bool { return item.TypeName() != "dict" }) {
			for _, item := range items {
				arrays.WriteString(tomlArrayTable(tomlTable{path, item.(*value.Dict)}))
			}
		} else if !value.IsNone(v) {
			values.WriteString(tomlKey(key) + " = " + tomlValue(v) + "\n")
		}
	}
	return values.String() + arrays.String(), tables
}

func tomlArrayTable(t tomlTable) string {
	text, tables := tomlBody(t)
	var b strings.Builder
	if strings.HasPrefix(text, "[") {
		text = "\n" + text
	} else {
		text += "\n"
	}
	b.WriteString("[[" + t.path + "]]\n" + text)
	writeTables(&b, tables, false)
	return b.String()
}

func tomlKey(key value.Value) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if text := value.Str(key); text != "" && strings.Trim(text, bare) == "" {
		return text
	}
	return tomlValue(value.String(value.Str(key)))
}

func tomlValue(v value.Value) string {
	switch v := v.(type) {
	case value.Bool, value.Int, value.BigInt:
		return strings.ToLower(value.Str(v))
	case value.Float:
		return strings.NewReplacer("e+0", "e+", "e-0", "e-").Replace(v.Repr())
	case *value.Dict:
		var entries []string
		for key, item := range v.All() {
			entries = append(entries, fmt.Sprintf("%s = %s", tomlKey(key), tomlValue(item)))
		}
		return "{ " + strings.Join(entries, ", ") + " }"
	case *value.List, value.Tuple:
		var b strings.Builder
		for _, item := range value.Items(v) {
			b.WriteString(" " + tomlValue(item) + ",")
		}
		return "[" + b.String() + "]"
	}
	text, _ := json.Dump(value.String(value.Str(v)), json.Options{}) // Text always works.
	return strings.ReplaceAll(text, "\x7f", `\u007f`)
}
