package pyre

import (
	"errors"
	"fmt"
	"strings"
)

// maxResult bounds what a substitution may build.
const maxResult = 256 << 20

// Sub is Python's re.subn: it replaces at most count matches, or all for 0, and
// says how many. The replacement may hold \1, \g<name> and escapes such as \n.
func (re *Regexp) Sub(replacement, text string, count int) (string, int, error) {
	t, err := re.template(replacement)
	if err != nil {
		return "", 0, err
	}
	matches, err := re.FindAll(text, count)
	if len(matches) == 0 {
		return text, 0, err
	}
	// Measured first, since a buffer that grows to the limit leaves several times that behind.
	size := len(text) - matches[len(matches)-1].End()
	end := 0
	for _, m := range matches {
		if size += m.Start() - end + t.size(m); size > maxResult {
			return "", 0, errors.New("the text would be larger than 256 MiB after the replacement")
		}
		end = m.End()
	}
	var b strings.Builder
	b.Grow(size)
	end = 0
	for _, m := range matches {
		b.WriteString(text[end:m.Start()])
		t.expand(&b, m)
		end = m.End()
	}
	b.WriteString(text[end:])
	return b.String(), len(matches), nil
}

// template is a parsed replacement: texts, with a group between each two.
type template struct {
	texts  []string
	groups []int
}

func (t *template) size(m *Match) int {
	size := len(t.texts[0])
	for i, group := range t.groups {
		size += len(m.Group(group)) + len(t.texts[i+1])
	}
	return size
}

func (t *template) expand(b *strings.Builder, m *Match) {
	b.WriteString(t.texts[0])
	for i, group := range t.groups {
		b.WriteString(m.Group(group))
		b.WriteString(t.texts[i+1])
	}
}

// template reads a replacement for this pattern.
func (re *Regexp) template(replacement string) (*template, error) {
	t := &template{}
	var text strings.Builder
	for rest := replacement; ; {
		before, after, found := strings.Cut(rest, `\`)
		if text.WriteString(before); !found {
			t.texts = append(t.texts, text.String())
			return t, nil
		}
		literal, name, length, err := replacementEscape(after)
		if text.WriteString(literal); name != "" {
			var group int
			group, err = re.groupNumber(name)
			t.texts, t.groups = append(t.texts, text.String()), append(t.groups, group)
			text.Reset()
		}
		if err != nil {
			return nil, fmt.Errorf("bad replacement: %w", err)
		}
		rest = after[length:]
	}
}

// replacementEscape reads what follows a backslash: text, or the name of a group.
func replacementEscape(text string) (literal, group string, length int, err error) {
	if text == "" {
		return "", "", 0, errLastBackslash
	}
	if i := strings.IndexByte(`abfnrtv\`, text[0]); i >= 0 {
		return "\a\b\f\n\r\t\v\\"[i : i+1], "", 1, nil
	}
	if r, length := octalEscape(text); length > 0 {
		return string(r), "", length, nil
	}
	switch end := strings.IndexByte(text, '>'); {
	case isDigit(text[0]):
		return "", groupDigits(text), len(groupDigits(text)), nil
	case strings.HasPrefix(text, "g<") && end > 2:
		return "", text[2:end], end + 1, nil
	case isLetter(text[0]):
		return "", "", 0, fmt.Errorf(`\%c is no escape; write \\ for a backslash`, text[0])
	}
	return `\`, "", 0, nil
}
