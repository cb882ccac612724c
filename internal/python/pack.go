package python

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	"pinch/internal/value"
)

// Values cross in version 2 of Python's marshal format. It keeps every type
// and order of ours, Python reads and writes it in C with nothing to import,
// and it has not changed since Python 2.5. What it lacks is a tuple that
// starts with an ellipsis and a tag.
const (
	noneCode      = 'N'
	trueCode      = 'T'
	falseCode     = 'F'
	ellipsisCode  = '.'
	intCode       = 'i'
	longCode      = 'l'
	floatCode     = 'g'
	bytesCode     = 's'
	textCode      = 'u'
	tupleCode     = '('
	listCode      = '['
	dictCode      = '{'
	dictEndCode   = '0'
	setCode       = '<'
	frozenSetCode = '>'

	// A long is a count, and that many digits of this many bits.
	digitBits = 15
	// mostDepth is well within Python's limit of recursion.
	mostDepth = 200
	// A byte that is not UTF-8 is this plus the byte, as under "surrogateescape".
	escapeBase = 0xdc00
)

// Pack returns a value as values.decode in Python reads it.
func (s *Session) Pack(v value.Value) (value.Bytes, error) {
	p := packer{Session: s, data: make([]byte, 1, 256)}
	p.value(v, 0)
	return value.Bytes(p.data), p.err
}

// packer's first byte says whether any tag follows.
type packer struct {
	*Session
	data []byte
	err  error
}

func (p *packer) header(code byte, n int) {
	p.data = binary.LittleEndian.AppendUint32(append(p.data, code), uint32(n))
}

func (p *packer) value(v value.Value, depth int) {
	if depth > mostDepth {
		p.err = errors.New("the value contains itself, or is nested too deeply for Python")
	}
	if p.err != nil {
		return
	}
	switch v := v.(type) {
	case nil, value.NoneType:
		p.data = append(p.data, noneCode)
	case value.Bool:
		if p.data = append(p.data, falseCode); v {
			p.data[len(p.data)-1] = trueCode
		}
	case value.Int, value.BigInt:
		p.integer(v)
	case value.Float:
		p.data = binary.LittleEndian.AppendUint64(append(p.data, floatCode), math.Float64bits(float64(v)))
	case value.String:
		p.text(string(v))
	case value.Bytes:
		p.header(bytesCode, len(v))
		p.data = append(p.data, v...)
	case value.Tuple:
		p.items(tupleCode, v, depth)
	case *value.List:
		p.items(listCode, v.Items, depth)
	case *value.Set:
		p.items(setCode, slices.Collect(v.Iterate()), depth)
	case *value.Dict:
		p.dict(v, depth)
	case *object:
		if v.session.child != p.child {
			p.err = errors.New("the " + v.class + " was lost when Python ended")
		}
		p.tag("object")
		p.integer(v.id)
	case value.Printer:
		p.text(v.Str())
	case value.Iterable:
		p.items(listCode, slices.Collect(v.Iterate()), depth)
	default:
		p.text(value.Repr(v))
	}
}

func (p *packer) tag(name string) {
	p.data[0] = 1
	p.header(tupleCode, 3)
	p.data = append(p.data, ellipsisCode)
	p.text(name)
}

func (p *packer) integer(v value.Value) {
	if n, ok := v.(value.Int); ok && n == value.Int(int32(n)) {
		p.header(intCode, int(n))
		return
	}
	n, _ := value.AsBig(v)
	p.header(longCode, n.Sign()*((n.BitLen()+digitBits-1)/digitBits))
	for rest := new(big.Int).Abs(n); rest.Sign() > 0; rest.Rsh(rest, digitBits) {
		p.data = binary.LittleEndian.AppendUint16(p.data, uint16(rest.Bits()[0]&(1<<digitBits-1)))
	}
}

func (p *packer) text(text string) {
	if utf8.ValidString(text) {
		p.header(textCode, len(text))
		p.data = append(p.data, text...)
		return
	}
	var escaped []byte
	for text != "" {
		letter, size := utf8.DecodeRuneInString(text)
		if surrogate := escapeBase + int(text[0]); letter == utf8.RuneError && size == 1 {
			escaped = append(escaped, 0xed, byte(0x80|surrogate>>6&0x3f), byte(0x80|surrogate&0x3f))
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	p.header(textCode, len(escaped))
	p.data = append(p.data, escaped...)
}

func (p *packer) items(code byte, items []value.Value, depth int) {
	p.header(code, len(items))
	for _, item := range items {
		p.value(item, depth+1)
	}
}

func (p *packer) dict(d *value.Dict, depth int) {
	if p.caller != nil && d != nil {
		if name := p.caller.ViewName(d); name != "" {
			p.tag("view")
			p.text(name)
			return
		}
	}
	if d != nil && d.Ordered {
		p.tag("ordered")
	}
	p.data = append(p.data, dictCode)
	for key, item := range d.All() {
		p.value(key, depth+1)
		p.value(item, depth+1)
	}
	p.data = append(p.data, dictEndCode)
}
