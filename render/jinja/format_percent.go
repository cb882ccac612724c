package jinja

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/value"
)

// percentFormatter runs Python's "format % arguments".
type percentFormatter struct {
	rest      string
	arguments value.Value
	unused    []value.Value
	escape    bool
}

func percentFormat(format string, arguments value.Value, escape bool) (string, error) {
	p := &percentFormatter{rest: format, arguments: arguments, unused: []value.Value{arguments}, escape: escape}
	if tuple, ok := orderable(arguments).(value.Tuple); ok {
		p.unused = tuple
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(p.rest, "%")
		if b.WriteString(before); !found {
			break
		}
		p.rest = after
		text, err := p.directive()
		if err == nil {
			err = checkText(b.Len()+len(text), 1)
		}
		if err != nil {
			return "", err
		}
		b.WriteString(text)
	}
	switch arguments.(type) {
	case *value.Dict, *value.List, *Undefined, rangeValue: // Python takes these for mappings, which may go unused.
	default:
		if len(p.unused) > 0 {
			return "", errors.New("the format has fewer places than there are arguments")
		}
	}
	return b.String(), nil
}

func (p *percentFormatter) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *percentFormatter) argument() (value.Value, error) {
	if len(p.unused) == 0 {
		return nil, errors.New("the format has more places than there are arguments")
	}
	v := p.unused[0]
	p.unused = p.unused[1:]
	return v, nil
}

func (p *percentFormatter) number() (n int, err error) {
	if !p.accept("*") {
		n, p.rest = leadingNumber(p.rest)
		return n, nil
	}
	v, err := p.argument()
	if err != nil {
		return 0, err
	}
	return asInt(v)
}

func (p *percentFormatter) selectKey() error {
	key, rest, closed := strings.Cut(p.rest, ")")
	dict, ok := p.arguments.(*value.Dict)
	switch {
	case !ok:
		return wrongType("a dictionary for a format with names", p.arguments)
	case !closed:
		return errors.New("a name in the format has no closing ')'")
	case !dict.Has(key):
		return fmt.Errorf("the format needs the key '%s'", key)
	}
	p.rest, p.unused = rest, []value.Value{dict.Get(key)}
	return nil
}

func (p *percentFormatter) spec() (spec formatSpec, err error) {
	afterFlags := strings.TrimLeft(p.rest, "-+ #0")
	flags := p.rest[:len(p.rest)-len(afterFlags)]
	p.rest, spec.precision, spec.alternate = afterFlags, -1, strings.Contains(flags, "#")
	if spec.width, err = p.number(); err == nil && p.accept(".") {
		spec.precision, err = p.number()
	}
	if p.rest = strings.TrimLeft(p.rest, "hlL"); p.rest == "" {
		return spec, errors.New("the format ends in the middle of a '%'")
	}
	spec.verb, p.rest = p.rest[0], p.rest[1:]
	if strings.Contains(flags, "+") {
		spec.sign = '+'
	} else if strings.Contains(flags, " ") {
		spec.sign = ' '
	}
	if strings.Contains(flags, "-") || spec.width < 0 {
		spec.align, spec.width = '<', max(spec.width, -spec.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", spec.verb) < 0 {
		spec.align, spec.fill = '=', "0"
	}
	return spec, err
}

func (p *percentFormatter) directive() (string, error) {
	if p.accept("%") {
		return "%", nil
	}
	if p.accept("(") {
		if err := p.selectKey(); err != nil {
			return "", err
		}
	}
	spec, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.argument()
	if err != nil {
		return "", err
	}
	if text, ok := asString(v); ok && spec.verb == 'c' && runeCount(text) == 1 {
		spec.verb, spec.precision = 's', -1
	}
	if strings.IndexByte("sra", spec.verb) < 0 {
		return formatPercentNumber(spec, v)
	}
	text, err := converted(v, spec.verb)
	if err != nil {
		return "", err
	}
	if p.escape && !isMarkup(v) {
		text = escapeHTML(text)
	}
	return spec.text(text, '>')
}

// converted applies str, repr or ascii, by its first letter.
func converted(v value.Value, conversion byte) (string, error) {
	if conversion == 's' {
		return Text(v)
	}
	if err := CheckPrintable(v); err != nil {
		return "", err
	}
	if conversion == 'a' {
		return asciiOnly(value.Repr(v)), nil
	}
	return value.Repr(v), nil
}

func formatPercentNumber(spec formatSpec, v value.Value) (string, error) {
	f, isNumber := value.AsFloat(v)
	_, whole := value.AsBig(v)
	switch {
	case strings.IndexByte("diuoxXceEfFgG", spec.verb) < 0:
		return "", fmt.Errorf("'%%%c' is no format; write %%%% for a percent sign", spec.verb)
	case isNumber && strings.IndexByte("eEfFgG", spec.verb) >= 0:
		return spec.float(f)
	case whole:
		return spec.integer(v)
	case isNumber && strings.IndexByte("diu", spec.verb) >= 0:
		n, err := Truncate(f)
		if err != nil {
			return "", err
		}
		return spec.integer(n)
	}
	return "", wrongType("a number that suits '%"+string(spec.verb)+"'", v)
}
