package jinja

import (
	"iter"
	"strings"

	"pinch/internal/value"
)

// Markup is text that is safe as HTML. Plain text that joins it is escaped.
type Markup string

// TypeName makes Markup a value.
func (Markup) TypeName() string { return "Markup" }

// Str returns the text.
func (m Markup) Str() string { return string(m) }

// Repr shows the mark.
func (m Markup) Repr() string { return "Markup(" + value.Repr(value.String(m)) + ")" }

// Truth holds unless the text is empty.
func (m Markup) Truth() bool { return m != "" }

// Iterate yields each character.
func (m Markup) Iterate() iter.Seq[value.Value] { return value.String(m).Iterate() }

// Equal ignores the mark.
func (m Markup) Equal(other value.Value) bool {
	text, ok := asString(other)
	return ok && text == string(m)
}

func isMarkup(v value.Value) bool {
	_, ok := v.(Markup)
	return ok
}

func unmarked(v value.Value) value.Value {
	if m, ok := v.(Markup); ok {
		return value.String(m)
	}
	return v
}

// like returns text as the same kind of value as model.
func like(model value.Value, text string) value.Value {
	switch model.(type) {
	case Markup:
		return Markup(text)
	case value.Bytes:
		return value.Bytes(text)
	}
	return value.String(text)
}

func escapeHTML(text string) string {
	for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// escapedText returns the text of v as HTML.
func escapedText(v value.Value) (string, error) {
	text, err := Text(v)
	if err != nil || isMarkup(v) {
		return text, err
	}
	text = escapeHTML(text)
	return text, checkText(len(text), 1)
}
