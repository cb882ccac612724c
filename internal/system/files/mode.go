package files

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Mode is the permission bits, with setuid, setgid and sticky as chmod counts
// them. As an argument, declare it as *Mode: nil is then "not managed".
type Mode uint32

const allModeBits Mode = 0o7777

// String gives four octal digits, as Salt reports a mode.
func (m Mode) String() string { return fmt.Sprintf("%04o", uint32(m)) }

// Searchable returns the mode of a folder for files of mode m: whoever has any
// right to them may enter it.
func (m Mode) Searchable() Mode {
	for _, class := range []Mode{0o700, 0o070, 0o007} {
		if m&class != 0 {
			m |= class & 0o111
		}
	}
	return m
}

// Unpack reads the digits of a number or a text as octal: 644, 0644, '0644'
// and 0o644 are one mode.
func (m *Mode) Unpack(v value.Value) error {
	var text string
	if call.Unpack(&text, v) != nil {
		return call.Expected("a mode such as '0644'", v)
	}
	digits := strings.TrimPrefix(strings.Trim(text, `"' `), "0o")
	bits, err := strconv.ParseUint(digits, 8, 32)
	if err != nil || Mode(bits) > allModeBits {
		return fmt.Errorf("'%s' is not an octal mode such as '0644'", text)
	}
	*m = Mode(bits)
	return nil
}

// ModeOrKeep is a mode argument that may also be "keep": the source's mode.
type ModeOrKeep struct {
	// Mode is nil if the argument is unset or "keep".
	Mode *Mode
	Keep bool
}

// Unpack reads None, "keep" or a Mode.
func (m *ModeOrKeep) Unpack(v value.Value) error {
	if text, ok := v.(value.String); ok && strings.EqualFold(string(text), "keep") {
		*m = ModeOrKeep{Keep: true}
		return nil
	}
	if value.IsNone(v) {
		*m = ModeOrKeep{}
		return nil
	}
	*m = ModeOrKeep{Mode: new(Mode)}
	return m.Mode.Unpack(v)
}

var errNotRegular = errors.New("it is not a regular file")

// FolderMode is the mode of the folders made for a file: their own, or else one that suits the file's. Any may be nil.
func FolderMode(own, file *Mode) *Mode {
	if own != nil || file == nil {
		return own
	}
	return new(file.Searchable() & 0o777)
}
