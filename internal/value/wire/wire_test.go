package wire

import (
	"math"
	"testing"

	"pinch/internal/value"
)

func sample() value.Value {
	huge, _ := value.ParseInt("-123456789012345678901234567890", 10)
	return value.NewDict().Set("z", value.NewList(value.None, value.True, value.False, value.Int(math.MinInt64), huge, value.Float(-0.5))).
		Put(value.Tuple{value.Int(1), value.Bytes("\x00")}, value.NewSet(value.String("caf\xe9"))).Set("a", value.NewDict())
}

func TestTypesAndOrderSurvive(t *testing.T) {
	data, err := Append(nil, sample())
	if err != nil {
		t.Fatal(err)
	}
	if back, err := Read(data); err != nil || value.Repr(back) != value.Repr(sample()) {
		t.Errorf("got %s, %v", value.Repr(back), err)
	}
	for cut := range data {
		if _, err := Read(data[:cut]); err == nil {
			t.Errorf("the first %d bytes passed for a value", cut)
		}
	}
}

func TestACycleIsRefused(t *testing.T) {
	list := value.NewList()
	list.Append(list)
	if _, err := Append(nil, list); err == nil {
		t.Error("no error")
	}
}

func FuzzRead(f *testing.F) {
	data, _ := Append(nil, sample())
	f.Add(data)
	f.Add([]byte("{\x02[\x00N"))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Read(data)
		if err != nil {
			return
		}
		again, _ := Append(nil, v)
		if back, err := Read(again); err != nil || value.Repr(back) != value.Repr(v) {
			t.Errorf("%s came back as %s, %v", value.Repr(v), value.Repr(back), err)
		}
	})
}
