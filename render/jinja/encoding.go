package jinja

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"pinch/internal/value"
)

// codec is a character encoding: UTF-16 if it has a byte order, else one byte
// for each character up to highest, else UTF-8.
type codec struct {
	highest rune
	order   interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
	mark string
}

func findCodec(name string) (codec, error) {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "", "utf8", "u8":
		return codec{}, nil
	case "ascii", "usascii":
		return codec{highest: unicode.MaxASCII}, nil
	case "latin1", "latin", "iso88591":
		return codec{highest: unicode.MaxLatin1}, nil
	case "utf16":
		return codec{order: binary.LittleEndian, mark: "\xff\xfe"}, nil
	case "utf16le":
		return codec{order: binary.LittleEndian}, nil
	case "utf16be":
		return codec{order: binary.BigEndian}, nil
	}
	return codec{}, fmt.Errorf("the encoding '%s' is not known; use utf-8, utf-16, ascii or latin-1", name)
}

// Encode is Python's text.encode(encoding, onError).
func Encode(text, encoding, onError string) (value.Bytes, error) {
	c, err := findCodec(encoding)
	if c.highest == 0 && c.order == nil {
		return value.Bytes(text), err
	}
	data := []byte(c.mark)
	for _, r := range text {
		switch {
		case c.order != nil:
			for _, unit := range utf16.AppendRune(nil, r) {
				data = c.order.AppendUint16(data, unit)
			}
		case r <= c.highest:
			data = append(data, byte(r))
		case onError == "replace":
			data = append(data, '?')
		case onError == "xmlcharrefreplace":
			data = fmt.Appendf(data, "&#%d;", r)
		case onError == "backslashreplace":
			data = append(data, asciiOnly(string(r))...)
		case onError != "ignore":
			return "", fmt.Errorf("%s cannot encode the character %U", encoding, r)
		}
	}
	return value.Bytes(data), nil
}

// Decode is Python's data.decode(encoding, onError).
func Decode(data, encoding, onError string) (value.String, error) {
	c, err := findCodec(encoding)
	if c.order != nil {
		return c.decodeUTF16(data)
	}
	var b strings.Builder
	for data != "" && err == nil {
		r, size := utf8.DecodeRuneInString(data)
		valid := r != utf8.RuneError || size > 1
		if c.highest > 0 {
			r, size, valid = rune(data[0]), 1, rune(data[0]) <= c.highest
		}
		switch {
		case valid:
			b.WriteRune(r)
		case onError == "replace":
			b.WriteRune(utf8.RuneError)
		case onError != "ignore":
			err = fmt.Errorf("the byte 0x%02x is not valid in this encoding", data[0])
		}
		data = data[size:]
	}
	return value.String(b.String()), err
}

func (c codec) decodeUTF16(data string) (value.String, error) {
	if len(data)%2 != 0 {
		return "", errors.New("UTF-16 needs an even number of bytes")
	}
	if c.mark != "" && strings.HasPrefix(data, "\xfe\xff") {
		c.order, c.mark = binary.BigEndian, "\xfe\xff"
	}
	var units []uint16
	for rest := []byte(strings.TrimPrefix(data, c.mark)); len(rest) > 0; rest = rest[2:] {
		units = append(units, c.order.Uint16(rest))
	}
	return value.String(utf16.Decode(units)), nil
}

// asciiOnly spells other characters as Python's escapes.
func asciiOnly(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII:
			b.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}

func (m *methodCall) option(i int) string {
	if m.arg(i) == nil {
		return ""
	}
	text, err := AsText(m.arg(i))
	m.keep(err)
	return text
}

func stringEncode(s string, m *methodCall) (value.Value, error) {
	return Encode(s, m.option(0), m.option(1))
}
func bytesDecode(s string, m *methodCall) (value.Value, error) {
	return Decode(s, m.option(0), m.option(1))
}

func bytesHex(s string, _ *methodCall) (value.Value, error) {
	return value.String(hex.EncodeToString([]byte(s))), checkText(len(s), 2)
}

func makeTranslation(_ string, m *methodCall) (value.Value, error) {
	table := value.NewDict()
	if given, ok := m.arg(0).(*value.Dict); ok {
		for key, v := range given.All() {
			if text, ok := asString(key); ok && runeCount(text) == 1 {
				key = value.Int([]rune(text)[0])
			}
			table.Put(key, v)
		}
		return table, nil
	}
	from, to := []rune(m.text(0)), []rune(m.text(1))
	if len(from) != len(to) {
		return nil, errors.New("the first two arguments must have the same length")
	}
	for i, r := range from {
		table.Put(value.Int(r), value.Int(to[i]))
	}
	for _, r := range m.option(2) {
		table.Put(value.Int(r), value.None)
	}
	return table, nil
}

func translate(s string, m *methodCall) string {
	var b strings.Builder
	for _, r := range s {
		to, err := element(m.arg(0), value.Int(r))
		switch to := to.(type) {
		case nil:
			b.WriteRune(r)
		case value.NoneType:
		case value.Int:
			b.WriteRune(rune(to))
		default:
			b.WriteString(m.textOf(to))
		}
		if m.keep(errors.Join(err, checkText(b.Len(), 1))); m.err != nil {
			break
		}
	}
	return b.String()
}
