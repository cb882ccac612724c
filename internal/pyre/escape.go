package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func (t *translator) character() rune {
	r, size := decode(t.rest)
	t.rest = t.rest[size:]
	return r
}

// literal spells a character so that it means itself to both engines, in a class too.
func (t *translator) literal(r rune) string {
	if r >= utf8.RuneSelf || isDigit(byte(r)) || isLetter(byte(r)) {
		t.needsBacktracking = t.needsBacktracking || r >= strayByte || r == utf8.RuneError
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}

// octalEscape reads the digits of one, which starts with 0 or has three of them.
func octalEscape(text string) (r rune, length int) {
	length = min(len(text)-len(strings.TrimLeft(text, "01234567")), 3)
	if length == 0 || text[0] != '0' && length < 3 {
		return 0, 0
	}
	code, _ := strconv.ParseInt(text[:length], 8, 32) // These are octal digits.
	return rune(code), length
}

// groupDigits returns the one or two digits that text starts with.
func groupDigits(text string) string {
	if len(text) > 1 && isDigit(text[1]) {
		return text[:2]
	}
	return text[:1]
}

var errLastBackslash = errors.New("it ends with a backslash")

// escape reads what follows a backslash outside a class.
func (t *translator) escape() (piece, error) {
	if t.rest == "" {
		return piece{}, errLastBackslash
	}
	if ranges, ok := t.namedClass(); ok {
		return ranges.between("[", "]"), nil
	}
	const word = `[0-9A-Za-z_]`
	const boundary = `(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `)`
	switch _, octal := octalEscape(t.rest); {
	case t.accept("A"):
		return both(`\A`), nil
	case t.accept("Z"):
		return both(`\z`), nil
	case t.flags&ASCII != 0 && t.accept("b"):
		return piece{`\b`, "(?:" + boundary + ")"}, nil
	case t.flags&ASCII != 0 && t.accept("B"):
		return piece{`\B`, "(?!" + boundary + ")"}, nil
	case t.rest[0]|0x20 == 'b':
		t.hasUnicodeClass = true
		return both(`\` + string(t.character())), nil
	case isDigit(t.rest[0]) && octal == 0:
		digits := groupDigits(t.rest)
		t.rest = t.rest[len(digits):]
		return t.reference(t.groupNumber(digits))
	}
	r, err := t.escapedCharacter()
	return both(t.literal(r)), err
}

// namedClass reads d, s, w or their capitals, and gives the inside of a class.
func (t *translator) namedClass() (ranges piece, ok bool) {
	const last = string(unicode.MaxRune)
	i := strings.IndexByte("dDsSwW", t.rest[0])
	if i < 0 {
		return ranges, false
	}
	ranges = both([...]string{
		`0-9`, `\x00-\x2f\x3a-` + last, `\x09-\x0d\x20`, `\x00-\x08\x0e-\x1f\x21-` + last,
		`0-9A-Z\x5fa-z`, `\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-` + last,
	}[i])
	if name := t.character(); t.flags&ASCII == 0 {
		t.hasUnicodeClass, ranges[1] = true, `\`+string(name)
	}
	return ranges, true
}

func (t *translator) escapedCharacter() (rune, error) {
	c := t.rest[0]
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		t.rest = t.rest[1:]
		return rune("\a\b\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexByte("xuU", c); i >= 0 {
		end := 1 + 2<<i
		code, err := strconv.ParseUint(t.rest[1:min(end, len(t.rest))], 16, 32)
		if err != nil || len(t.rest) < end || code > unicode.MaxRune {
			return 0, fmt.Errorf(`\%c needs %d hexadecimal digits`, c, end-1)
		}
		t.rest = t.rest[end:]
		return rune(code), nil
	}
	if length := min(len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")), 3); length > 0 {
		code, _ := strconv.ParseInt(t.rest[:length], 8, 32) // These are octal digits.
		t.rest = t.rest[length:]
		return rune(code), nil
	}
	if isLetter(c) || isDigit(c) {
		return 0, fmt.Errorf(`\%c is no escape`, c)
	}
	return t.character(), nil
}

// class reads what follows an opening bracket.
func (t *translator) class() (piece, error) {
	opening := "["
	if t.accept("^") {
		opening = "[^"
	}
	var linear, backtracking strings.Builder
	for linear.Len() == 0 || !t.accept("]") {
		member, low, err := t.classMember()
		if err == nil && !strings.HasPrefix(t.rest, "-]") && t.accept("-") {
			var high rune
			if _, high, err = t.classMember(); err == nil && (low < 0 || high < low) {
				err = errors.New("a range in brackets must go from one character up to another")
			}
			member = member.between("", "-"+t.literal(max(high, 0)))
		}
		if err != nil {
			return member, err
		}
		linear.WriteString(member[0])
		backtracking.WriteString(member[1])
	}
	return piece{linear.String(), backtracking.String()}.between(opening, "]"), nil
}

// classMember reads a character, or with r -1 a class such as \d.
func (t *translator) classMember() (member piece, r rune, err error) {
	if t.rest == "" || t.rest == `\` {
		return member, 0, errors.New("a '[' has no ']'")
	}
	if !t.accept(`\`) {
		r = t.character()
	} else if ranges, ok := t.namedClass(); ok {
		return ranges, -1, nil
	} else {
		r, err = t.escapedCharacter()
	}
	return both(t.literal(r)), r, err
}
