package python

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"pinch/internal/value"
)

// kindOf returns the word that starts a message, even if the rest is unreadable.
func kindOf(message []byte) string {
	u := unpacker{data: message}
	u.take(1 + 4) // The tuple, and its length.
	return value.Str(u.value())
}

func (s *Session) unpack(data []byte) (value.Value, error) {
	u := unpacker{Session: s, data: data}
	v := u.value()
	return v, u.err
}

type unpacker struct {
	*Session
	data []byte
	err  error
}

// ellipsis starts a tagged tuple.
type ellipsis struct{}

func (ellipsis) TypeName() string { return "ellipsis" }

func (u *unpacker) fail(err error) {
	if u.data = nil; u.err == nil {
		u.err = err
	}
}

// take returns n bytes, or after a failure enough zeros for any number.
func (u *unpacker) take(n int) []byte {
	if n < 0 || n > len(u.data) {
		u.fail(errors.New("a message from Python is cut short"))
		return make([]byte, 8)
	}
	taken := u.data[:n]
	u.data = u.data[n:]
	return taken
}

func (u *unpacker) number() int { return int(int32(binary.LittleEndian.Uint32(u.take(4)))) }

func (u *unpacker) value() value.Value {
	switch code := u.take(1)[0]; code {
	case noneCode:
	case trueCode, falseCode:
		return value.Bool(code == trueCode)
	case ellipsisCode:
		return ellipsis{}
	case intCode:
		return value.Int(u.number())
	case longCode:
		return u.long()
	case floatCode:
		return value.Float(math.Float64frombits(binary.LittleEndian.Uint64(u.take(8))))
	case bytesCode:
		return value.Bytes(u.take(u.number()))
	case textCode:
		return value.String(unescaped(u.take(u.number())))
	case tupleCode:
		return u.tuple(u.items())
	case listCode:
		return value.NewList(u.items()...)
	case setCode, frozenSetCode:
		set := value.NewSet()
		for _, item := range u.items() {
			set.Add(u.hashable(item))
		}
		return set
	case dictCode:
		dict := value.NewDict()
		for len(u.data) > 0 && u.data[0] != dictEndCode {
			dict.Put(u.hashable(u.value()), u.value())
		}
		u.take(1)
		return dict
	default:
		u.fail(fmt.Errorf("pinch has no value for a complex number, a code object or the like (type %q)", code))
	}
	return value.None
}

func (u *unpacker) hashable(v value.Value) value.Value {
	if err := value.Hashable(v); err != nil {
		u.fail(err)
		return value.None
	}
	return v
}

func (u *unpacker) long() value.Value {
	count := u.number()
	digits, n := u.take(2*max(count, -count)), new(big.Int)
	for i := len(digits) - 2; i >= 0; i -= 2 {
		n.Lsh(n, digitBits).Or(n, big.NewInt(int64(binary.LittleEndian.Uint16(digits[i:]))))
	}
	if count < 0 {
		n.Neg(n)
	}
	return value.FromBig(n)
}

// unescaped turns the surrogates that stand for bytes back into those.
func unescaped(text []byte) []byte {
	if bytes.IndexByte(text, 0xed) < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == 0xed && i+2 < len(text) && text[i+1]&0xfe == 0xb2 {
			plain = append(plain, text[i+1]<<6|text[i+2]&0x3f)
			i += 2
		} else {
			plain = append(plain, text[i])
		}
	}
	return plain
}

func (u *unpacker) items() []value.Value {
	count := u.number()
	items := make([]value.Value, 0, max(min(count, len(u.data)), 0))
	for len(items) < count && u.err == nil {
		items = append(items, u.value())
	}
	return items
}

func (u *unpacker) tuple(items []value.Value) value.Value {
	if len(items) < 3 || items[0] != value.Value(ellipsis{}) {
		return value.Tuple(items)
	}
	dict, isDict := items[2].(*value.Dict)
	switch tag := value.Str(items[1]); {
	case tag == "ordered" && isDict:
		dict.Ordered = true
		return dict
	case tag == "view":
		view, err := u.caller.View(value.Str(items[2]))
		if err != nil {
			u.fail(err)
		}
		return view
	case tag == "object" && len(items) == 7:
		return &object{u.Session, items[2], value.Str(items[3]), value.Str(items[4]), value.Str(items[5]), value.Truth(items[6])}
	}
	return value.Tuple(items)
}
