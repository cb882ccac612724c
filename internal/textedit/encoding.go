package textedit

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// codec returns the encoding that Python has under a name, and nil for UTF-8 and ASCII.
func codec(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	switch key := EncodingKey(name); key {
	case "utf8", "ascii":
		return nil, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	default:
		asPython := strings.NewReplacer("ibmcodepage", "cp", "ibm", "cp", "windowscodepage", "cp", "windows", "cp")
		for _, candidate := range charmap.All {
			if asPython.Replace(EncodingKey(fmt.Sprint(candidate))) == asPython.Replace(key) {
				return candidate, nil
			}
		}
	}
	return nil, fmt.Errorf("pinch does not know the encoding '%s'", name)
}

// EncodingKey drops what differs between the spellings of an encoding's name.
func EncodingKey(name string) string {
	key := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == ' ' }), "")
	switch key {
	case "u8", "utf", "cp65001":
		return "utf8"
	case "usascii", "us", "646", "ansix3.41968":
		return "ascii"
	case "latin", "cp819":
		return "iso88591"
	case "macroman":
		return "macintosh"
	case "maccyrillic":
		return "macintoshcyrillic"
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(key, "latin"), "l")); err == nil {
		// The Latin alphabets are numbered otherwise than the parts of ISO 8859.
		if parts := []int{1, 2, 3, 4, 9, 10, 13, 14, 15, 16}; key[0] == 'l' && number >= 1 && number <= len(parts) {
			return "iso8859" + strconv.Itoa(parts[number-1])
		}
		return "cp" + key
	}
	return key
}

// CheckEncoding refuses a name that Decode would.
func CheckEncoding(name string) error {
	_, err := codec(name)
	return err
}

// Decode returns bytes of an encoding as UTF-8.
func Decode(data, name string) (string, error) {
	from, err := codec(name)
	if from == nil {
		return data, err
	}
	if table, isTable := from.(*charmap.Charmap); isTable {
		return alphabetOf(table).decode(data), nil
	}
	return from.NewDecoder().String(data)
}

// DecodeLoosely is Decode, but where ASCII is asked for, each other byte becomes the replacement character.
func DecodeLoosely(data, name string) (string, error) {
	if EncodingKey(name) != "ascii" {
		return Decode(data, name)
	}
	runes := make([]rune, len(data))
	for i := range len(data) {
		if runes[i] = rune(data[i]); data[i] >= utf8.RuneSelf {
			runes[i] = utf8.RuneError
		}
	}
	return string(runes), nil
}

// Encode returns text as bytes of an encoding. onError is the name of one of
// Python's ways with a character that the encoding lacks.
func Encode(text, name, onError string) (string, error) {
	if name == "" {
		return text, nil
	}
	to, err := codec(name)
	if err != nil {
		return "", err
	}
	encode := func(r rune) (byte, bool) { return byte(r), r < 0x80 } //nolint:gosec // The byte counts only if it fits.
	switch table, isTable := to.(*charmap.Charmap); {
	case isTable:
		encode = alphabetOf(table).encode
	case to != nil:
		return to.NewEncoder().String(text)
	case EncodingKey(name) == "utf8":
		return text, nil
	}
	var out []byte
	for _, r := range text {
		switch b, ok := encode(r); {
		case ok:
			out = append(out, b)
		case onError == "ignore":
		case onError == "replace":
			out = append(out, '?')
		case onError == "xmlcharrefreplace":
			out = fmt.Appendf(out, "&#%d;", r)
		case onError == "backslashreplace":
			out = append(out, escaped(r)...)
		default:
			return "", fmt.Errorf("the encoding '%s' has no character %U", name, r)
		}
	}
	return string(out), nil
}

func escaped(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
