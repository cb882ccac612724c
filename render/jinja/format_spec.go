package jinja

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/value"
)

// formatSpec says how to write one value, for both % and str.format.
type formatSpec struct {
	fill                        string
	align, sign, grouping, verb byte
	alternate                   bool
	width, precision            int // a precision of -1 is none
}

const maxPrecision = 1 << 16

// leadingNumber reads the digits at the start of text, and gives 0 for none.
func leadingNumber(text string) (n int, rest string) {
	rest = strings.TrimLeftFunc(text, isDigit)
	n, _ = strconv.Atoi(text[:len(text)-len(rest)]) // Out of range gives the largest int, which a limit then refuses.
	return n, rest
}

func parseFormatSpec(text string) (formatSpec, error) {
	spec, rest := formatSpec{precision: -1}, text
	take := func(choices string) (c byte) {
		if rest != "" && strings.IndexByte(choices, rest[0]) >= 0 {
			c, rest = rest[0], rest[1:]
		}
		return c
	}
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte("<>^=", rest[size]) >= 0 {
		spec.fill, rest = rest[:size], rest[size:]
	}
	spec.align, spec.sign, spec.alternate = take("<>^="), take("+- "), take("#") != 0
	if spec.fill == "" && take("0") != 0 {
		spec.fill = "0"
	}
	spec.width, rest = leadingNumber(rest)
	spec.grouping = take(",_")
	if len(rest) > 1 && isDigit(rune(rest[1])) && take(".") != 0 {
		spec.precision, rest = leadingNumber(rest)
	}
	if spec.verb = take("sbcdoxXneEfFgG%"); rest != "" || spec.grouping == ',' && strings.IndexByte("bcoxXn", spec.verb) >= 0 {
		return spec, fmt.Errorf("'%s' is no format", text)
	}
	return spec, nil
}

// formatValue is Python's format(v, text).
func formatValue(v value.Value, text string) (string, error) {
	if text == "" {
		return Text(v)
	}
	spec, err := parseFormatSpec(text)
	if err != nil {
		return "", err
	}
	if spec.fill == "0" && spec.align == 0 && value.IsNumber(v) {
		spec.align = '='
	}
	_, whole := value.AsBig(v)
	s, isText := asString(v)
	switch {
	case isText && (spec.verb == 0 || spec.verb == 's') && spec.sign == 0 && spec.grouping == 0 && spec.align != '=' && !spec.alternate:
		return spec.text(s, '<')
	case whole && strings.IndexByte("\x00bcdoxXn", spec.verb) >= 0 && spec.precision < 0:
		return spec.integer(v)
	case value.IsNumber(v) && (strings.IndexByte("eEfFgG%", spec.verb) >= 0 || !whole && (spec.verb == 0 || spec.verb == 'n')):
		f, _ := value.AsFloat(v)
		return spec.float(f)
	}
	return "", wrongType("a value that suits the format '"+text+"'", v)
}

func (s formatSpec) text(text string, align byte) (string, error) {
	if s.precision >= 0 && s.precision < runeCount(text) {
		text = runeSlice(text, 0, s.precision)
	}
	if s.align != 0 {
		align = s.align
	}
	if s.fill == "" {
		s.fill = " "
	}
	return pad(text, s.width, s.fill, align)
}

func (s formatSpec) integer(v value.Value) (string, error) {
	n, _ := value.AsBig(v)
	base, prefix := 10, ""
	if s.verb == 'c' {
		if !n.IsInt64() || n.Sign() < 0 || n.Int64() > unicode.MaxRune {
			return "", errors.New("the number is no character")
		}
		s.precision = -1
		return s.text(string(rune(n.Int64())), '>')
	} else if i := strings.IndexByte("boxX", s.verb); i >= 0 {
		if base = [...]int{2, 8, 16, 16}[i]; s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	digits, err := pad(strings.TrimPrefix(n.Text(base), "-"), s.precision, "0", '>')
	if err != nil {
		return "", err
	}
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.number(n.Sign() < 0, prefix, digits, "")
}

func (s formatSpec) float(f float64) (string, error) {
	if s.precision > maxPrecision {
		return "", errors.New("the precision is too large")
	}
	text := s.floatDigits(math.Abs(f))
	if s.verb == 'E' || s.verb == 'F' || s.verb == 'G' {
		text = strings.ToUpper(text)
	}
	tail := strings.TrimLeftFunc(text, isDigit)
	if s.alternate && tail != text && !strings.HasPrefix(tail, ".") {
		text = text[:len(text)-len(tail)] + "." + tail
		tail = "." + tail
	}
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(tail)], tail)
}

func (s formatSpec) floatDigits(f float64) string {
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case s.verb == '%':
		s.verb = 'f'
		return s.floatDigits(f*100) + "%"
	case math.IsNaN(f), math.IsInf(f, 0), s.verb == 0 && s.precision < 0:
		return value.Float(f).Repr()
	case s.verb|0x20 == 'e', s.verb|0x20 == 'f':
		return strconv.FormatFloat(f, s.verb|0x20, precision, 64)
	}
	precision = max(precision, 1)
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it.
	exponent = "e" + exponent
	if power >= -4 && (power < precision-1 || power < precision && s.verb != 0) {
		digits, exponent = strconv.FormatFloat(f, 'f', precision-1-power, 64), ""
	}
	if !s.alternate && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if s.verb == 0 && exponent == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}

// number puts together the sign, a prefix such as 0x, the whole digits and the rest.
func (s formatSpec) number(negative bool, prefix, digits, tail string) (string, error) {
	if negative {
		prefix = "-" + prefix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + prefix
	}
	if err := checkText(s.width, 2); err != nil {
		return "", err
	}
	if s.precision = -1; s.grouping != 0 && digits != "" {
		size := 3
		if strings.IndexByte("boxX", s.verb) >= 0 {
			size = 4
		}
		if room := s.width - len(prefix) - len(tail); s.fill == "0" && s.align == '=' && room > 0 {
			digits = strings.Repeat("0", max(0, room-(room-1)/(size+1)-len(digits))) + digits
		}
		digits = grouped(digits, size, s.grouping)
	}
	if s.align != '=' {
		return s.text(prefix+digits+tail, '>')
	}
	s.width, s.align = s.width-len(prefix), '>'
	text, err := s.text(digits+tail, '>')
	return prefix + text, err
}

func grouped(digits string, size int, separator byte) string {
	var b strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			b.WriteByte(separator)
		}
		b.WriteByte(digits[i])
	}
	return b.String()
}
