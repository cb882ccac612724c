package jinja

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

// Encode is Python's text.encode(encoding, onError).
func Encode(text, encoding, onError string) (value.Bytes, error) {
	data, err := textedit.Encode(text, encoding, onError)
	return value.Bytes(data), err
}

// decode is Python's data.decode(encoding, onError).
func decode(data, encoding, onError string) (value.String, error) {
	text, err := textedit.Decode(data, encoding)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for onlyASCII := textedit.EncodingKey(encoding) == "ascii"; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if onlyASCII && r > unicode.MaxASCII {
			r, size = utf8.RuneError, 1
		}
		switch {
		case r != utf8.RuneError || size > 1, onError == "replace":
			b.WriteRune(r)
		case onError != "ignore":
			return "", fmt.Errorf("the byte 0x%02x is not valid in this encoding", text[0])
		}
		text = text[size:]
	}
	return value.String(b.String()), nil
}

// asciiOnly spells other characters as Python's escapes.
func asciiOnly(text string) string {
	escaped, _ := textedit.Encode(text, "ascii", "backslashreplace") // That cannot fail.
	return escaped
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
	return decode(s, m.option(0), m.option(1))
}

func bytesHex(s string, _ *methodCall) (value.Value, error) {
	return value.String(hex.EncodeToString([]byte(s))), checkText(len(s), 2)
}
