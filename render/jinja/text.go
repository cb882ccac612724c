package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
func isDigitLike(r rune) bool    { return unicode.IsDigit(r) || strings.ContainsRune("²³¹", r) }
func isCased(r rune) bool        { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

func isLower(s string) bool {
	return strings.ContainsFunc(s, isCased) && all(s, func(r rune) bool { return !isCased(r) || unicode.IsLower(r) })
}

func isUpper(s string) bool {
	return strings.ContainsFunc(s, isCased) && all(s, func(r rune) bool { return !isCased(r) || unicode.IsUpper(r) })
}

func upper(s string) string { return strings.ReplaceAll(strings.ToUpper(s), "ß", "SS") }

// Capitalize is Python's str.capitalize.
func Capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if first == 'ß' {
		return "Ss" + strings.ToLower(s[size:])
	}
	return strings.ToTitle(s[:size]) + strings.ToLower(s[size:])
}

// title is Python's str.title, for which a word is a run of cased letters.
func title(s string) string {
	return mapWords(s, isCased, Capitalize)
}

// mapWords changes each longest run of characters that pass inWord.
func mapWords(s string, inWord func(rune) bool, change func(string) string) string {
	var b strings.Builder
	for s != "" {
		start := strings.IndexFunc(s, inWord)
		if start < 0 {
			break
		}
		rest := strings.TrimLeftFunc(s[start:], inWord)
		b.WriteString(s[:start] + change(s[start:len(s)-len(rest)]))
		s = rest
	}
	return b.String() + s
}

func swapCase(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsUpper(r) {
			b.WriteRune(unicode.ToLower(r))
		} else {
			b.WriteString(upper(string(r)))
		}
	}
	return b.String()
}

// pad fills text to a width. The alignments are those of format, and 'c' for
// str.center, which puts the odd space elsewhere than '^'.
func pad(text string, width int, fill string, align byte) (string, error) {
	room := max(width, 0) - runeCount(text)
	if err := checkText(room, len(fill)); err != nil || room <= 0 {
		return text, err
	}
	before := room
	switch align {
	case '<':
		before = 0
	case '^':
		before = room / 2
	case 'c':
		before = room/2 + room&width&1
	case '=':
		if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
			return text[:1] + strings.Repeat(fill, room) + text[1:], nil
		}
	}
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, room-before), nil
}

func replace(s, old, replacement string, count int) (string, error) {
	if len(replacement) > len(old) {
		if err := checkText(strings.Count(s, old), len(replacement)-len(old)); err != nil {
			return "", err
		}
	}
	return strings.Replace(s, old, replacement, count), nil
}

// split is Python's str.split and rsplit, with "" for any run of whitespace.
func split(s, separator string, limit int, fromRight bool) (parts []string, err error) {
	for ; limit != 0 && err == nil; limit-- {
		var part string
		var found bool
		if part, s, found = cutPart(s, separator, fromRight); !found {
			break
		}
		parts = append(parts, part)
		err = CheckItems(len(parts), 1)
	}
	if separator == "" && fromRight {
		s = strings.TrimRightFunc(s, isSpace)
	} else if separator == "" {
		s = strings.TrimLeftFunc(s, isSpace)
	}
	if s != "" || separator != "" {
		parts = append(parts, s)
	}
	if fromRight {
		slices.Reverse(parts)
	}
	return parts, err
}

func cutPart(s, separator string, fromRight bool) (part, rest string, found bool) {
	notSpace := func(r rune) bool { return !isSpace(r) }
	switch {
	case separator == "" && fromRight:
		s = strings.TrimRightFunc(s, isSpace)
		rest = strings.TrimRightFunc(s, notSpace)
		return s[len(rest):], rest, s != ""
	case separator == "":
		s = strings.TrimLeftFunc(s, isSpace)
		rest = strings.TrimLeftFunc(s, notSpace)
		return s[:len(s)-len(rest)], rest, s != ""
	case fromRight:
		if i := strings.LastIndex(s, separator); i >= 0 {
			return s[i+len(separator):], s[:i], true
		}
	default:
		if part, rest, found = strings.Cut(s, separator); found {
			return part, rest, true
		}
	}
	return "", s, false
}
