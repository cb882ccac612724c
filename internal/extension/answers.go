package extension

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/output"
	"pinch/internal/python"
	"pinch/internal/target"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/words"
	"pinch/render/yaml"
)

// Answer answers each ask() under internal/python/lib.
func (k *caller) Answer(s *python.Session, question string, a []value.Value) (value.Value, error) {
	switch question {
	case "get", "set", "delete", "keys":
		return k.useView(s, question, value.Str(a[0]), a[1:])
	case "module":
		return k.moduleNumbered(a[0]), nil
	case "source":
		return k.imported(Kind(value.Str(a[0])), value.Str(a[1]))
	case "resolve":
		return k.resolve(Kind(value.Str(a[0])), value.Str(a[1])), nil
	case "names":
		return k.list(Kind(value.Str(a[0])), a[1]), nil
	case "built-in":
		return k.builtInDocs(Kind(value.Str(a[0])), value.Str(a[1])), nil
	case "call":
		keywords, _ := a[3].(*value.Dict)
		return k.callBuiltIn(s, Kind(value.Str(a[0])), value.Str(a[1]), call.Args{Positional: value.Items(a[2]), Keywords: keywords})
	case "match":
		return k.match(a)
	case "load yaml":
		var text string
		if err := call.Unpack(&text, a[0]); err != nil {
			return nil, err
		}
		return yaml.LoadWithin(k.c.Host.Limits, &diag.Source{Name: "<YAML>", Text: text}, nil)
	case "dump yaml":
		options, _ := a[1].(*value.Dict)
		return dumpYAML(a[0], options)
	case "nested":
		return value.String(output.Nested(a[0])), nil
	case "traverse":
		if found := nested.Find(a[0], a[1], ""); found != nil {
			return value.Tuple{found}, nil
		}
		return value.Tuple{}, nil
	case "argument":
		return words.Value(value.Str(a[0])), nil
	case "version":
		return value.String(version.Salt), nil
	}
	return nil, fmt.Errorf("pinch has no answer to '%s'", question)
}

// useView reads or changes one key of the grains, the pillar or the like.
func (k *caller) useView(s *python.Session, question, name string, a []value.Value) (value.Value, error) {
	view, err := k.View(name)
	if err != nil {
		return nil, err
	}
	if question == "keys" {
		return value.Tuple(view.Keys()), nil
	}
	switch question {
	case "delete":
		return value.Bool(view.Remove(a[0]) != nil), nil
	case "set":
		view.Put(a[0], a[1])
	}
	found := view.Lookup(a[0])
	if found == nil && name == "opts" && a[0] == value.Value(value.String("pillar")) {
		if found, err = k.c.Pillar(); err != nil {
			return nil, err
		}
	}
	if found == nil {
		return value.None, nil
	}
	return s.Pack(found)
}

func (t *Tree) moduleNumbered(number value.Value) value.Value {
	n, _ := value.AsInt(number)
	t.mu.Lock()
	m, epoch := t.numbered[n-1], t.epoch
	t.mu.Unlock()
	file, text := t.hand(m.source)
	return value.Tuple{value.String(m.kind), value.String(m.name), file, text, value.Bool(m.isPackage), value.Int(epoch)}
}

// imported finds what an import statement names. A folder with no __init__.py is an empty package.
func (k *caller) imported(kind Kind, stem string) (value.Value, error) {
	files := k.folder(k.c, kind).files
	if file := cmp.Or(files[stem+"/__init__.py"], files[stem+".py"]); file != nil {
		source, err := readSource(file)
		if err != nil {
			return nil, err
		}
		name, text := k.hand(source)
		return value.Tuple{name, text, value.Bool(file != files[stem+".py"])}, nil
	}
	for name := range files {
		if strings.HasPrefix(name, stem+"/") {
			return value.Tuple{value.String(stem), value.Bytes(""), value.True}, nil
		}
	}
	return value.None, nil
}

// match takes a kind, a target and a delimiter, and an ID, grains and pillar where they differ from the host's.
func (k *caller) match(a []value.Value) (value.Value, error) {
	host, err := k.c.Target()
	if err != nil {
		return nil, err
	}
	grains, _ := a[4].(*value.Dict)
	pillar, _ := a[5].(*value.Dict)
	host = target.Host{ID: host.ID, Grains: cmp.Or(grains, host.Grains), Pillar: cmp.Or(pillar, host.Pillar), Nodegroups: host.Nodegroups}
	if !value.IsNone(a[3]) {
		host.ID = value.Str(a[3])
	}
	matches, err := host.Match(value.Str(a[0]), value.Str(a[1]), value.Str(a[2]))
	return value.Bool(matches), err
}

type dumpArgs struct {
	Flow          yaml.Flow    `arg:"default_flow_style=None"`
	Indent        int          `arg:"indent=None"`
	Width         float64      `arg:"width=None"`
	AllowUnicode  bool         `arg:"allow_unicode=True"`
	SortKeys      bool         `arg:"sort_keys=True"`
	ExplicitStart bool         `arg:"explicit_start=False"`
	ExplicitEnd   bool         `arg:"explicit_end=False"`
	_             call.Ignored `arg:"Dumper=None"`
}

func dumpYAML(data value.Value, options *value.Dict) (value.Value, error) {
	a, err := call.Bind[dumpArgs]("safe_dump", call.Args{Keywords: options})
	if err != nil {
		return nil, err
	}
	text, err := yaml.Dump(data, yaml.DumpOptions{
		Flow: a.Flow, Indent: a.Indent, Width: int(min(a.Width, math.MaxInt32)), ASCII: !a.AllowUnicode,
		KeepOrder: !a.SortKeys, ExplicitStart: a.ExplicitStart, ExplicitEnd: a.ExplicitEnd,
	})
	return value.String(text), err
}
