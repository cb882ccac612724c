package jinja

import (
	"errors"
	"strings"

	"pinch/internal/value"
)

func makeTranslation(_ string, m *methodCall) (value.Value, error) {
	table := value.NewDict()
	if given, ok := m.arg(0).(*value.Dict); ok {
		for key, v := range given.All() {
			if text, ok := asString(key); ok && runeCount(text) == 1 {
				key = value.Int([]rune(text)[0])
			}
			table.Put(key, v)
		}
		return table, nil
	}
	from, to := []rune(m.text(0)), []rune(m.text(1))
	if len(from) != len(to) {
		return nil, errors.New("the first two arguments must have the same length")
	}
	for i, r := range from {
		table.Put(value.Int(r), value.Int(to[i]))
	}
	for _, r := range m.option(2) {
		table.Put(value.Int(r), value.None)
	}
	return table, nil
}

func translate(s string, m *methodCall) string {
	var b strings.Builder
	for _, r := range s {
		to, err := element(m.arg(0), value.Int(r))
		switch to := to.(type) {
		case nil:
			b.WriteRune(r)
		case value.NoneType:
		case value.Int:
			b.WriteRune(rune(to))
		default:
			b.WriteString(m.textOf(to))
		}
		if m.keep(errors.Join(err, checkText(b.Len(), 1))); m.err != nil {
			break
		}
	}
	return b.String()
}
