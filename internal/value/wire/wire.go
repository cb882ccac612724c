// Package wire carries values between two pinch processes of one version. It
// keeps their types and order. What it reads may be hostile.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"pinch/internal/value"
)

const mostDepth = 1000

var (
	errTooDeep = errors.New("the value contains itself, or is nested too deeply")
	errDamaged = errors.New("the data is damaged")
)

// Append adds a value to data. One of a type that is no plain data goes as its text.
func Append(data []byte, v value.Value) ([]byte, error) { return appendValue(data, v, 0) }

func appendValue(data []byte, v value.Value, depth int) ([]byte, error) {
	if depth > mostDepth {
		return nil, errTooDeep
	}
	switch v := v.(type) {
	case nil, value.NoneType:
		return append(data, 'N'), nil
	case value.Bool:
		if v {
			return append(data, 'T'), nil
		}
		return append(data, 'F'), nil
	case value.Int:
		return binary.AppendVarint(append(data, 'i'), int64(v)), nil
	case value.BigInt:
		return appendText(data, 'l', value.Str(v)), nil
	case value.Float:
		return binary.AppendUvarint(append(data, 'f'), math.Float64bits(float64(v))), nil
	case value.Bytes:
		return appendText(data, 'b', string(v)), nil
	case value.Tuple:
		return appendItems(data, '(', v, depth)
	case *value.List:
		return appendItems(data, '[', v.Items, depth)
	case *value.Set:
		return appendItems(data, '<', slices.Collect(v.Iterate()), depth)
	case *value.Dict:
		items := make([]value.Value, 0, 2*v.Len())
		for key, item := range v.All() {
			items = append(items, key, item)
		}
		if v != nil && v.Ordered {
			return appendItems(data, 'o', items, depth)
		}
		return appendItems(data, '{', items, depth)
	}
	return appendText(data, 's', value.Str(v)), nil
}

func appendText(data []byte, kind byte, text string) []byte {
	return append(binary.AppendUvarint(append(data, kind), uint64(len(text))), text...)
}

func appendItems(data []byte, kind byte, items []value.Value, depth int) (_ []byte, err error) {
	data = binary.AppendUvarint(append(data, kind), uint64(len(items)))
	for _, item := range items {
		if data, err = appendValue(data, item, depth+1); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Read returns the one value that data holds.
func Read(data []byte) (value.Value, error) {
	r := reader{rest: data}
	if v := r.value(0); !r.damaged && len(r.rest) == 0 {
		return v, nil
	}
	return nil, errDamaged
}

type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) fail() value.Value {
	r.rest, r.damaged = nil, true
	return value.None
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// count reads a length, which cannot be more than the bytes that are left.
func (r *reader) count() int {
	if n := r.number(); n <= uint64(len(r.rest)) {
		return int(n)
	}
	r.fail()
	return 0
}

func (r *reader) text() string {
	n := r.count()
	text := string(r.rest[:n])
	r.rest = r.rest[n:]
	return text
}

func (r *reader) items(depth int) (items []value.Value) {
	for n := r.count(); n > 0 && !r.damaged; n-- {
		items = append(items, r.value(depth+1))
	}
	return items
}

func (r *reader) value(depth int) value.Value {
	if len(r.rest) == 0 || depth > mostDepth {
		return r.fail()
	}
	kind := r.rest[0]
	r.rest = r.rest[1:]
	switch kind {
	case 'N':
		return value.None
	case 'T', 'F':
		return value.Bool(kind == 'T')
	case 'i':
		zigzag := r.number()
		return value.Int(int64(zigzag>>1) ^ -int64(zigzag&1))
	case 'l':
		if n, ok := value.ParseInt(r.text(), 10); ok {
			return n
		}
	case 'f':
		return value.Float(math.Float64frombits(r.number()))
	case 'b':
		return value.Bytes(r.text())
	case 's':
		return value.String(r.text())
	case '(':
		return value.Tuple(r.items(depth))
	case '[':
		return value.NewList(r.items(depth)...)
	case '<':
		if items := r.items(depth); value.Hashable(value.Tuple(items)) == nil {
			return value.NewSet(items...)
		}
	case '{', 'o':
		return r.dict(r.items(depth), kind == 'o')
	}
	return r.fail()
}

func (r *reader) dict(items []value.Value, ordered bool) value.Value {
	dict := value.NewDictSized(len(items) / 2)
	dict.Ordered = ordered
	for pair := range slices.Chunk(items, 2) {
		if len(pair) != 2 || value.Hashable(pair[0]) != nil {
			return r.fail()
		}
		dict.Put(pair[0], pair[1])
	}
	return dict
}
