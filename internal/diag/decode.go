package diag

import (
	"bytes"
	"encoding/binary"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ReadFile reads and decodes a file on disk.
func ReadFile(path string) (*Source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// Decode makes a Source of a file as people save it: UTF-8 with or without a
// byte order mark, or UTF-16 with one. Line ends stay as they are.
func Decode(name string, data []byte) (*Source, error) {
	source := &Source{Name: name}
	switch {
	case len(data)%2 == 0 && bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		source.Text = fromUTF16(data[2:], binary.LittleEndian)
	case len(data)%2 == 0 && bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		source.Text = fromUTF16(data[2:], binary.BigEndian)
	default:
		source.Text = strings.TrimPrefix(string(data), "\ufeff")
	}
	const hint = "save the file as UTF-8"
	if offset := firstInvalidByte(source.Text); offset >= 0 {
		return nil, Errorf(source.At(offset), "the byte 0x%02x is not UTF-8", source.Text[offset]).WithHint(hint)
	}
	if offset := strings.IndexByte(source.Text[:min(len(source.Text), 4)], 0); offset >= 0 {
		return nil, Errorf(source.At(offset), "the file is binary, UTF-32, or UTF-16 with no byte order mark").WithHint(hint)
	}
	return source, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func firstInvalidByte(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for offset, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[offset:], "\ufffd") {
			return offset
		}
	}
	return -1
}
