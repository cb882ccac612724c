package builtins

import (
	"cmp"
	"strconv"
	"strings"

	"pinch/nix/eval"
)

func (l *library) defineVersions() {
	l.unary("splitVersion", func(v value) value { return eval.StringList(splitVersion(l.Text(v))...) })
	l.binary("compareVersions", func(a, b value) value { return eval.Int(compareVersions(l.Text(a), l.Text(b))) })
	l.unary("parseDrvName", l.parseDrvName)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// splitVersion cuts at dots and dashes, and where digits meet anything else.
func splitVersion(version string) (parts []string) {
	for _, field := range strings.FieldsFunc(version, func(r rune) bool { return r == '.' || r == '-' }) {
		start := 0
		for i := 1; i <= len(field); i++ {
			if i == len(field) || isDigit(field[i]) != isDigit(field[start]) {
				parts, start = append(parts, field[start:i]), i
			}
		}
	}
	return parts
}

func compareVersions(a, b string) int {
	x, y := splitVersion(a), splitVersion(b)
	x, y = append(x, make([]string, len(y))...), append(y, make([]string, len(x))...)
	for i := range x {
		if order := compareParts(x[i], y[i]); order != 0 {
			return order
		}
	}
	return 0
}

// compareParts puts "pre" first, then words, then numbers. As in Nix, digits
// that need more than 32 bits are a word.
func compareParts(a, b string) int {
	rank := func(part string) int64 {
		if n, err := strconv.ParseUint(part, 10, 31); err == nil {
			return int64(n)
		}
		if part == "pre" {
			return -2
		}
		return -1
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 || rank(a) >= 0 {
		return order
	}
	return cmp.Compare(a, b)
}

func (l *library) parseDrvName(full value) value {
	name, version := l.Text(full), ""
	for i := range len(name) - 1 {
		if name[i] == '-' && !isLetter(name[i+1]) {
			name, version = name[:i], name[i+1:]
			break
		}
	}
	return l.Record(eval.Fields{"name": eval.NewString(name), "version": eval.NewString(version)})
}
