package jinja

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

// textMethod declares a method that str and bytes both have.
func textMethod(parameters string, run func(s string, m *methodCall) (value.Value, error)) *method {
	return define(parameters, func(s value.String, m *methodCall) (value.Value, error) { return run(string(s), m) })
}

func textEdit(parameters string, edit func(s string, m *methodCall) string) *method {
	return textMethod(parameters, func(s string, m *methodCall) (value.Value, error) { return m.like(edit(s, m)), nil })
}

func textMapping(change func(string) string) *method {
	return textEdit("", func(s string, _ *methodCall) string { return change(s) })
}

func textQuestion(answer func(string) bool) *method {
	return textMethod("", func(s string, _ *methodCall) (value.Value, error) { return value.Bool(answer(s)), nil })
}

func madeOf(test func(rune) bool) *method {
	return textQuestion(func(s string) bool { return s != "" && all(s, test) })
}

func stringMethods() methodTable {
	return methodTable{
		"lower": textMapping(strings.ToLower), "upper": textMapping(upper), "title": textMapping(title),
		"capitalize": textMapping(Capitalize), "swapcase": textMapping(swapCase),
		"casefold": textMapping(func(s string) string { return strings.ToLower(upper(s)) }),

		"isdigit": madeOf(isDigitLike), "isdecimal": madeOf(unicode.IsDigit), "isnumeric": madeOf(unicode.IsNumber),
		"isalpha": madeOf(unicode.IsLetter), "isalnum": madeOf(isAlphanumeric), "isspace": madeOf(isSpace),
		"islower": textQuestion(isLower), "isupper": textQuestion(isUpper),
		"istitle":      textQuestion(func(s string) bool { return strings.ContainsFunc(s, isCased) && title(s) == s }),
		"isascii":      textQuestion(func(s string) bool { return all(s, func(r rune) bool { return r <= unicode.MaxASCII }) }),
		"isprintable":  textQuestion(func(s string) bool { return all(s, unicode.IsPrint) }),
		"isidentifier": textQuestion(func(s string) bool { return s != "" && !isDigit(rune(s[0])) && all(s, isNameRune) }),

		"strip": stripper(strings.TrimFunc), "lstrip": stripper(strings.TrimLeftFunc), "rstrip": stripper(strings.TrimRightFunc),
		"removeprefix": textEdit("prefix", func(s string, m *methodCall) string { return strings.TrimPrefix(s, m.text(0)) }),
		"removesuffix": textEdit("suffix", func(s string, m *methodCall) string { return strings.TrimSuffix(s, m.text(0)) }),
		"ljust":        padder('<'), "rjust": padder('>'), "center": padder('c'),
		"zfill": textEdit("width", zeroFill), "expandtabs": textEdit("|tabsize", expandTabs),
		"replace": textEdit("old new|count", stringReplace), "join": textEdit("iterable", stringJoin),

		"startswith": affixTest(strings.HasPrefix), "endswith": affixTest(strings.HasSuffix),
		"find": finder(strings.Index, false), "rfind": finder(strings.LastIndex, false),
		"index": finder(strings.Index, true), "rindex": finder(strings.LastIndex, true),
		"count": textMethod("sub|start end", stringCount),

		"split": splitter(false), "rsplit": splitter(true),
		"partition": partitioner(false), "rpartition": partitioner(true),
		"splitlines": textMethod("|keepends", func(s string, m *methodCall) (value.Value, error) {
			if err := CheckItems(textedit.CountLineEnds(s), 1); err != nil {
				return nil, err
			}
			return m.listOf(textedit.SplitLinesKeeping(s, value.Truth(m.arg(0)))), nil
		}),

		"format": textMethod("*", stringFormat), "format_map": textMethod("mapping", stringFormatMap),
		"encode":    textMethod("|encoding errors", stringEncode),
		"translate": textEdit("table", translate), "maketrans": textMethod("x|y z", makeTranslation),
	}
}

func bytesMethods() methodTable {
	table := stringMethods()
	for name := range strings.FieldsSeq("encode format format_map translate maketrans casefold") {
		delete(table, name)
	}
	table["decode"], table["hex"] = textMethod("|encoding errors", bytesDecode), textMethod("", bytesHex)
	return table
}

func (m *methodCall) listOf(texts []string) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = unmarked(m.like(text))
	}
	return value.NewList(items...)
}

// inserted reads text that goes into the receiver, and so is escaped for Markup.
func (m *methodCall) inserted(v value.Value) string {
	if !isMarkup(m.self) {
		return m.textOf(v)
	}
	text, err := escapedText(v)
	m.keep(err)
	return text
}

func stripper(trim func(string, func(rune) bool) string) *method {
	return textEdit("|chars", func(s string, m *methodCall) string {
		if value.IsNone(m.arg(0)) {
			return trim(s, isSpace)
		}
		characters := m.text(0)
		return trim(s, func(r rune) bool { return strings.ContainsRune(characters, r) })
	})
}

func padder(align byte) *method {
	return textEdit("width|fillchar", func(s string, m *methodCall) string {
		fill := " "
		if m.arg(1) != nil {
			if fill = m.text(1); runeCount(fill) != 1 {
				m.keep(errors.New("the fill must be one character"))
			}
		}
		padded, err := pad(s, m.int(0, 0), fill, align)
		m.keep(err)
		return padded
	})
}

func zeroFill(s string, m *methodCall) string {
	padded, err := pad(s, m.int(0, 0), "0", '=')
	m.keep(err)
	return padded
}

func expandTabs(s string, m *methodCall) string {
	size, column := m.int(0, 8), 0
	if m.keep(checkText(strings.Count(s, "\t"), size)); m.err != nil {
		return ""
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n' || r == '\r':
			b.WriteRune(r)
			column = 0
		case r != '\t':
			b.WriteRune(r)
			column++
		case size > 0:
			b.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return b.String()
}

func stringReplace(s string, m *methodCall) string {
	replaced, err := replace(s, m.text(0), m.inserted(m.arg(1)), m.int(2, -1))
	m.keep(err)
	return replaced
}

func stringJoin(separator string, m *methodCall) string {
	items := m.items(0)
	texts, size := make([]string, len(items)), 0
	for i, item := range items {
		texts[i] = m.inserted(item)
		size += len(texts[i]) + len(separator)
	}
	if m.keep(checkText(size, 1)); m.err != nil {
		return ""
	}
	return strings.Join(texts, separator)
}

// window applies the start and end of a search. It fails if they leave no room.
func (m *methodCall) window(s string) (part string, start int, ok bool) {
	if len(m.Positional) < 2 {
		return s, 0, true
	}
	length := runeCount(s)
	start, stop, _, err := sliceRange(length, [3]value.Value{m.arg(1), m.arg(2)})
	m.keep(err)
	if start > stop || !value.IsNone(m.arg(1)) && m.int(1, 0) > length {
		return "", 0, false
	}
	return runeSlice(s, start, stop), start, true
}

func affixTest(has func(s, affix string) bool) *method {
	return textMethod("affix|start end", func(s string, m *methodCall) (value.Value, error) {
		part, _, ok := m.window(s)
		affixes, several := m.arg(0).(value.Tuple)
		if !several {
			affixes = m.Positional[:1]
		}
		return value.Bool(slices.ContainsFunc(affixes, func(affix value.Value) bool { return has(part, m.textOf(affix)) }) && ok), nil
	})
}

func finder(search func(s, sub string) int, mustFind bool) *method {
	return textMethod("sub|start end", func(s string, m *methodCall) (value.Value, error) {
		part, start, ok := m.window(s)
		if offset := search(part, m.text(0)); ok && offset >= 0 {
			return value.Int(start + runeCount(part[:offset])), nil
		}
		if mustFind {
			return nil, errors.New("the substring was not found")
		}
		return value.Int(-1), nil
	})
}

func stringCount(s string, m *methodCall) (value.Value, error) {
	part, _, ok := m.window(s)
	if count := strings.Count(part, m.text(0)); ok {
		return value.Int(count), nil
	}
	return value.Int(0), nil
}

var errEmptySeparator = errors.New("the separator is empty")

func splitter(fromRight bool) *method {
	return textMethod("|sep maxsplit", func(s string, m *methodCall) (value.Value, error) {
		separator := ""
		if !value.IsNone(m.arg(0)) {
			if separator = m.text(0); separator == "" {
				return nil, errEmptySeparator
			}
		}
		parts, err := split(s, separator, m.int(1, -1), fromRight)
		return m.listOf(parts), err
	})
}

func partitioner(fromRight bool) *method {
	return textMethod("sep", func(s string, m *methodCall) (value.Value, error) {
		separator := m.text(0)
		if separator == "" {
			return nil, errEmptySeparator
		}
		parts, err := split(s, separator, 1, fromRight)
		switch {
		case len(parts) == 2:
			parts = []string{parts[0], separator, parts[1]}
		case fromRight:
			parts = []string{"", "", s}
		default:
			parts = []string{s, "", ""}
		}
		return value.Tuple(value.Items(m.listOf(parts))), err
	})
}
