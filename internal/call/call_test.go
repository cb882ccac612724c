package call

import (
	"fmt"
	"testing"

	"pinch/internal/value"
)

type owner struct {
	User *string `arg:"user=None"`
}

type sample struct {
	Name  string `arg:"name"`
	Count int    `arg:"count=3"`
	owner
	Anything value.Value `arg:"anything=None"`
	Tags     []string    `arg:"tags=None"`
	_        Unsupported `arg:"use_vt=False"`
}

func TestBinding(t *testing.T) {
	show := Declare("m.f", "", func(_ int, a *sample) (string, error) {
		return fmt.Sprintf("%s %d %t %v %q", a.Name, a.Count, a.User != nil, a.Anything != nil, a.Tags), nil
	})
	text := func(s string) value.Value { return value.String(s) }
	named := func(name string, v value.Value) Args {
		return Args{Positional: []value.Value{text("x")}, Keywords: value.NewDict().Set(name, v)}
	}
	for want, args := range map[string]Args{
		`7 3 false false []`:                                        {Positional: []value.Value{value.Int(7)}},
		`x 5 true false []`:                                         {Positional: []value.Value{text("x"), text("5"), text("")}},
		`x 3 false true []`:                                         named("anything", value.None),
		`x 3 false false ["one"]`:                                   named("tags", text("one")),
		`x 3 false false []`:                                        named("use_vt", value.False),
		"m.f needs the argument 'name'":                             {},
		"m.f got two values for the argument 'name'":                named("name", text("y")),
		"m.f has no argument 'cuont'; did you mean 'count'?":        named("cuont", value.None),
		"argument 'count' of m.f: expected a whole number, got str": named("count", text("many")),
		"argument 'tags' of m.f: item 1: expected text, got list":   named("tags", value.NewList(value.NewList())),
		"pinch does not implement the argument 'use_vt' of m.f":     named("use_vt", value.True),
		"m.f takes at most 6 positional arguments, not 7":           {Positional: make([]value.Value, 7)},
	} {
		got, err := show.Call(0, args)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestExtraKeywordsAreStraysUnlessTheirConditionHolds(t *testing.T) {
	type args struct {
		Template string      `arg:"template=None"`
		Vars     *value.Dict `arg:"**kwargs" needs:"template"`
	}
	signature := Declare("m.f", "", func(int, *args) (int, error) { return 0, nil }).Signature()
	keywords := value.NewDict().Set("sorce", value.None)
	if got := fmt.Sprint(signature.Strays(keywords), signature.Strays(keywords.Clone().Set("template", value.String("jinja")))); got != "[sorce] []" {
		t.Errorf("got %s", got)
	}
}

func TestRegistryDeclaresOnlyTheModuleThatIsAskedFor(t *testing.T) {
	registry := NewRegistry("Function", map[string]func() []*Func[int, int]{
		"used": func() []*Func[int, int] {
			return []*Func[int, int]{Declare("used.f", "", func(int, *NoArgs) (int, error) { return 0, nil })}
		},
		"unused": func() []*Func[int, int] { panic("declared") },
	})
	if _, err := registry.Lookup("used.f"); err != nil {
		t.Error(err)
	}
}
