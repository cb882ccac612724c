package python

import (
	"math/big"
	"testing"

	"pinch/internal/value"
)

func TestPackingKeepsValues(t *testing.T) {
	ordered := value.NewDict().Set("z", value.Int(1)).Put(value.Tuple{value.Int(1)}, value.None)
	ordered.Ordered = true
	for _, v := range []value.Value{
		value.None, value.True, value.Int(-1), value.Int(1 << 31), value.Int(-1 << 63), value.FromBig(new(big.Int).Lsh(big.NewInt(-3), 200)),
		value.Float(0.1), value.String("é\U0001F600\uD7FF"), value.String("Latin-1 \xe9, and half a letter \xed\xb2"), value.Bytes("\x00\xff"),
		value.Tuple{}, value.NewList(value.NewSet(value.Int(1)), ordered),
	} {
		s := &Session{}
		packed, err := s.Pack(v)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.unpack([]byte(packed[1:])); err != nil || value.Repr(got) != value.Repr(v) || !value.Equal(got, v) {
			t.Errorf("%s came back as %s, %v", value.Repr(v), value.Repr(got), err)
		}
		for size := 1; size < len(packed); size++ {
			if _, err := s.unpack([]byte(packed[1:size])); err == nil {
				t.Errorf("the first %d bytes of %s were accepted", size-1, value.Repr(v))
			}
		}
	}
}

func TestPackingRefusesACycle(t *testing.T) {
	list := value.NewList()
	list.Append(list, list)
	if _, err := new(Session).Pack(list); err == nil {
		t.Error("no error")
	}
}
