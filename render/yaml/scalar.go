package yaml

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/value"
)

// Resolve gives an unquoted scalar its type by YAML 1.1's rules, as Salt
// changes them: a leading zero does not make a number octal, and dates stay text.
func Resolve(text string) value.Value {
	if text == "" {
		return value.None
	}
	switch first := text[0]; {
	case first >= '0' && first <= '9', first == '-', first == '+', first == '.':
		if number := resolveNumber(text); number != nil {
			return number
		}
	case keyword(text) != nil:
		return keyword(text)
	}
	return value.String(text)
}

// keyword returns nil for a word that is only text.
func keyword(text string) value.Value {
	switch text {
	case "~", "null", "Null", "NULL":
		return value.None
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return value.True
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return value.False
	}
	return nil
}

// resolveStandard is Resolve with octal numbers.
func resolveStandard(text string) value.Value {
	if text[0] == '0' {
		if octal := integer("", text, octalDigits, 8); octal != nil {
			return octal
		}
	}
	return Resolve(text)
}

// timestamp is a date, perhaps with a time. It is written back as it was read.
type timestamp string

func (timestamp) TypeName() string { return "date" }
func (t timestamp) Str() string    { return string(t) }
func (t timestamp) Repr() string   { return string(t) }

var timestampPattern = sync.OnceValue(func() *regexp.Regexp {
	const clock = `([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?`
	return regexp.MustCompile(`^\d{4}-(\d\d-\d\d|\d\d?-\d\d?` + clock + `)$`)
})

func isTimestamp(text string) bool {
	return len(text) >= 10 && text[4] == '-' && timestampPattern().MatchString(text)
}

const (
	octalDigits   = "01234567_"
	decimalDigits = "0123456789_"
)

func resolveNumber(text string) value.Value {
	sign, body := "", text
	if text[0] == '-' || text[0] == '+' {
		sign, body = text[:1], text[1:]
	}
	switch {
	case body == "" || body[0] == '_':
		return nil
	case body == ".inf" || body == ".Inf" || body == ".INF":
		return value.Float(math.Copysign(math.Inf(1), signOf(sign)))
	case text == ".nan" || text == ".NaN" || text == ".NAN":
		return value.Float(math.NaN())
	case strings.HasPrefix(body, "0x"):
		return integer(sign, body[2:], "0123456789abcdefABCDEF_", 16)
	case strings.HasPrefix(body, "0b"):
		return integer(sign, body[2:], "01_", 2)
	case strings.Contains(body, ":"):
		return sexagesimal(sign, body)
	case strings.Contains(body, "."):
		return float(sign, body)
	case body[0] != '0':
		return integer(sign, body, decimalDigits, 10)
	case sign != "":
		// Salt strips the zeros only from the very start, so this stays octal.
		return integer(sign, body, octalDigits, 8)
	}
	return integer(sign, body, octalDigits, 10)
}

func signOf(sign string) float64 {
	if sign == "-" {
		return -1
	}
	return 1
}

func madeOf(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }

func integer(sign, digits, alphabet string, base int) value.Value {
	if !madeOf(digits, alphabet) {
		return nil
	}
	n, _ := value.ParseInt(sign+strings.ReplaceAll(digits, "_", ""), base)
	return n
}

// float takes an exponent only after a point and with a sign, so 1e3 is text.
func float(sign, body string) value.Value {
	whole, fraction, _ := strings.Cut(body, ".")
	if at := strings.IndexAny(fraction, "eE"); at >= 0 {
		exponent := fraction[at+1:]
		if len(exponent) < 2 || !madeOf(exponent[:1], "+-") || !madeOf(exponent[1:], "0123456789") {
			return nil
		}
		fraction = fraction[:at]
	}
	if !madeOf(whole+fraction, decimalDigits) || whole == "" && (sign != "" || fraction == "" || fraction[0] == '_') {
		return nil
	}
	f, _ := strconv.ParseFloat(sign+strings.ReplaceAll(body, "_", ""), 64) // Out of range is infinite, as in Python.
	return value.Float(f)
}

// sexagesimal reads base 60, which makes the port mapping 22:22 the number 1342.
func sexagesimal(sign, body string) value.Value {
	whole, fraction, isFloat := strings.Cut(body, ".")
	places := strings.Split(whole, ":")
	first := integer("", places[0], decimalDigits, 10)
	if first == nil || !madeOf(fraction, decimalDigits) || !isFloat && body[0] == '0' {
		return nil
	}
	total, _ := value.AsBig(first)
	for _, place := range places[1:] {
		n, err := strconv.ParseUint(place, 10, 8)
		if err != nil || len(place) > 2 || n > 59 {
			return nil
		}
		total.Add(total.Mul(total, big.NewInt(60)), big.NewInt(int64(n)))
	}
	if isFloat {
		return float(sign, total.String()+"."+fraction)
	}
	if sign == "-" {
		total.Neg(total)
	}
	return value.FromBig(total)
}
