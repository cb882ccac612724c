package textedit

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// CheckText refuses to edit a file that is not text.
func CheckText(path, text string) error {
	if !IsBinary(text) {
		return nil
	}
	return cmp.Or(CheckNarrow(path, text), fmt.Errorf("cannot edit %s: it is a binary file", path))
}

// CheckNarrow refuses to add UTF-8 to a file that is marked as a wider encoding.
func CheckNarrow(path, data string) error {
	for _, mark := range []string{"\xff\xfe", "\xfe\xff", "\x00\x00\xfe\xff"} {
		if strings.HasPrefix(data, mark) {
			return fmt.Errorf("cannot edit %s: it is saved as UTF-16 or UTF-32, not as UTF-8", path)
		}
	}
	return nil
}

// DecodeFile returns a file's data as text of an encoding, or as it is if name is "", and the
// encoding in which to save it. It refuses data that saving would change, as that of another encoding.
func DecodeFile(path, data, name string) (text, savedAs string, err error) {
	savedAs, unchanged := name, data
	// The byte order stays, and its mark is kept like that of UTF-8.
	switch key := EncodingKey(name); {
	case key == "utf16" && strings.HasPrefix(data, "\xfe\xff"), key == "utf32" && strings.HasPrefix(data, "\x00\x00\xfe\xff"):
		savedAs = key + "be"
	case key == "utf8sig":
		unchanged = "\ufeff" + strings.TrimPrefix(data, "\ufeff") // Reading needs no mark.
	}
	if text, err = Decode(data, savedAs); err != nil {
		return "", "", err
	}
	if again, _ := Encode(text, savedAs, "strict"); again != unchanged && data != "" || isOtherwiseSaved(data, text, name) {
		return "", "", fmt.Errorf("cannot edit %s: it is not saved as %s", path, name)
	}
	return text, savedAs, CheckText(path, text)
}

// isOtherwiseSaved sees what survives decoding and encoding, though the name is wrong.
func isOtherwiseSaved(data, text, name string) bool {
	switch key := EncodingKey(name); {
	case key == "utf8":
		return !utf8.ValidString(data)
	case strings.HasPrefix(key, "utf16"): // There each line's end has a zero byte.
		return IsUTF8(data) && strings.Contains(data, "\n")
	}
	return name != "" && IsBinary(text) && CheckNarrow("", data) != nil
}

// IsUTF8 reports whether data is wholly text in UTF-8.
func IsUTF8(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }

// InEncoding edits the text that DecodeFile gives. It returns the text before and after, and the new data.
func InEncoding(path, data, name string, edit func(string) (string, error)) (before, after, edited string, err error) {
	if before, name, err = DecodeFile(path, data, name); err != nil {
		return "", "", "", err
	}
	if after, err = edit(before); err != nil || after == before {
		return before, after, data, err
	}
	edited, err = Encode(after, name, "strict")
	return before, after, edited, err
}
