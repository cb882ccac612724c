package value

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func bigInt(digits string) Value {
	n, _ := ParseInt(digits, 10)
	return n
}

func TestRepr(t *testing.T) {
	loop := NewList()
	loop.Append(loop)
	for want, v := range map[string]Value{
		"None": nil, "True": True, "1e+16": Float(1e16), "1000000000000000.0": Float(1e15), "0.0001": Float(1e-4), "1e-05": Float(1e-5),
		"-0.0": Float(math.Copysign(0, -1)), "nan": Float(math.NaN()), "18446744073709551616": bigInt("18446744073709551616"),
		`"it's"`: String("it's"), `'\'"'`: String(`'"`), `'é\n\x00\u200b'`: String("é\n\x00\u200b"), `b'\xc3\xa9'`: Bytes("é"),
		"(1,)": Tuple{Int(1)}, "set()": NewSet(), "{1: [], 'a': ()}": NewDict().Put(Int(1), NewList()).Set("a", Tuple{}), "[[...]]": loop,
	} {
		if got := Repr(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		a, b Value
		want Order
	}{
		{True, Float(1), Same},
		{Int(1<<53 + 1), Float(1 << 53), Greater},
		{bigInt("-99999999999999999999"), Int(0), Less},
		{Float(math.NaN()), Float(math.NaN()), Unordered},
		{NewList(Int(1), String("a")), NewList(Int(2), None), Less},
		{NewSet(Int(1)), NewSet(Int(2)), Unordered},
	} {
		if got, err := Compare(c.a, c.b); got != c.want || err != nil || Equal(c.a, c.b) != (c.want == Same) {
			t.Errorf("%s against %s: %v, %v", Repr(c.a), Repr(c.b), got, err)
		}
	}
	if _, err := Compare(String("1"), Int(1)); err == nil || Equal(NewList(), Tuple{}) {
		t.Error("values of different types must be neither ordered nor equal")
	}
}

// The model is a list of pairs, searched with Equal. The dict changes its
// layout as it grows and shrinks, and must not show it.
func TestDictMatchesModel(t *testing.T) {
	keys := rapid.Custom(func(t *rapid.T) Value {
		n := rapid.IntRange(0, 60).Draw(t, "n")
		return rapid.SampledFrom([]Value{Int(n), Float(n), Bool(n == 0), String(rune('a' + n)), Tuple{Float(n)}, Tuple{Int(n)}, None}).Draw(t, "key")
	})
	rapid.Check(t, func(t *rapid.T) {
		dict := NewDict()
		var order, values []Value
		for step, key := range rapid.SliceOfN(keys, 150, 400).Draw(t, "keys") {
			switch i := IndexOf(order, key); {
			case i >= 0 && rapid.Bool().Draw(t, "remove"):
				dict.Remove(key)
				order, values = slices.Delete(order, i, i+1), slices.Delete(values, i, i+1)
			case i >= 0:
				dict, values[i] = dict.Clone().Put(key, Int(step)), Int(step)
			default:
				dict.Put(key, Int(step))
				order, values = append(order, key), append(values, Int(step))
			}
		}
		if Repr(Tuple(dict.Keys())) != Repr(Tuple(order)) || dict.Len() != len(order) {
			t.Fatalf("keys %s, want %s", Repr(dict), Repr(Tuple(order)))
		}
		for i, key := range order {
			if dict.Lookup(key) != values[i] {
				t.Fatalf("%s is wrong in %s", Repr(key), Repr(dict))
			}
		}
	})
}

func TestASortedDictFindsItsKeys(t *testing.T) {
	dict := NewDict().Set("gone", None).Set("b", Int(2)).Set("", Int(1))
	dict.Delete("gone")
	sorted, err := dict.Sorted()
	if err != nil || sorted.Get("") != Int(1) || sorted.Get("b") != Int(2) || sorted.Has("gone") {
		t.Errorf("got %s, %v", Repr(sorted), err)
	}
}

func TestLazyEntryIsComputedOnceAndOnlyWhenRead(t *testing.T) {
	calls := 0
	dict := NewDict().SetLazy("slow", func() Value { calls++; return Int(7) })
	copied := NewDict().Update(dict.DeepCopy())
	if !copied.Has("slow") || len(copied.Keys()) != 1 || calls != 0 {
		t.Fatalf("computed %d times before it was read", calls)
	}
	if copied.Get("slow") != Value(Int(7)) || dict.Get("slow") != Value(Int(7)) || calls != 1 {
		t.Errorf("computed %d times", calls)
	}
}

func TestDeepCopyKeepsSharingButNotWithTheOriginal(t *testing.T) {
	shared := NewList()
	original := NewDict().Set("a", shared).Set("b", shared)
	copied := original.Set("self", original).DeepCopy()
	copied.Get("a").(*List).Append(None)
	if got := Repr(copied); got != "{'a': [None], 'b': [None], 'self': {...}}" || shared.Len() != 0 {
		t.Errorf("got %s", got)
	}
}

func TestCopiesThatShareEntriesChangeApart(t *testing.T) {
	for _, size := range []int{3, 100} {
		options := NewDict()
		for n := range size {
			options.Put(Int(n), None)
		}
		original := NewDict().Set("options", options).Set("list", NewList())
		want := Repr(original)
		ForCopying(original)
		added, removed, untouched := original.DeepCopy(), original.DeepCopy(), original.DeepCopy().DeepCopy()
		added.Dict("options").Put(Int(0), True).Set("new", NewList())
		added.Get("list").(*List).Append(None)
		added.DeepCopy().Dict("options").Get("new").(*List).Append(None)
		removed.Dict("options").Remove(Int(1))
		if Repr(original) != want || !options.Contains(Int(1)) || options.Has("new") {
			t.Errorf("the original became %s", Repr(original))
		}
		options.Put(Int(2), True)
		if Repr(untouched) != want || removed.Dict("options").Len() != size-1 || Repr(added.Dict("options").Get("new")) != "[]" {
			t.Errorf("the copies became %s, %s and %s", Repr(untouched), Repr(removed), Repr(added))
		}
	}
}

func TestFrozenDataRefusesEveryChange(t *testing.T) {
	calls := 0
	original := NewDict().Set("list", NewList(Tuple{NewDict()})).Set("set", NewSet()).Set("scalars", ForCopying(NewDict().Set("a", None))).
		SetLazy("slow", func() Value { calls++; return NewList() })
	frozen := original.Set("self", original).Frozen()
	if calls != 0 {
		t.Error("freezing computed a lazy entry")
	}
	refused := func(change func(*Dict), data *Dict) (refused bool) {
		defer func() { refused = recover() == any(ErrFrozen) }()
		change(data)
		return false
	}
	for name, change := range map[string]func(*Dict){
		"put":     func(d *Dict) { d.Set("a", True) },
		"delete":  func(d *Dict) { d.Dict("scalars").Delete("a") },
		"clear":   func(d *Dict) { d.Get("list").(*List).Items[0].(Tuple)[0].(*Dict).Clear() },
		"append":  func(d *Dict) { d.Get("slow").(*List).Append(None) },
		"members": func(d *Dict) { d.Get("set").(*Set).Become(NewSet()) },
	} {
		if !refused(change, frozen) || refused(change, frozen.DeepCopy()) || refused(change, original) {
			t.Errorf("%s must be refused in the frozen data, and only there", name)
		}
	}
}
