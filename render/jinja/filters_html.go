package jinja

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"pinch/internal/value"
)

func htmlFilters() []*Filter {
	marking := func(name, doc string, textOf func(value.Value) (string, error)) *Filter {
		return NewPlainFilter(name, doc, func(v value.Value) (value.Value, error) {
			text, err := textOf(v)
			return Markup(text), err
		})
	}
	escape := marking("escape", "The text as HTML, unless it is marked safe.", escapedText)
	return []*Filter{
		escape, escape.Alias("e"),
		marking("forceescape", "The text as HTML, even if it is marked safe.", func(v value.Value) (string, error) { return escapedText(unmarked(v)) }),
		marking("safe", "The text, marked as needing no escapes.", Text),
		TextFilter("striptags", "The text without HTML tags and with single spaces.", stripTags),
		NewPlainFilter("urlencode", "Text quoted for the path of a URL, or a dictionary as a query.", urlencodeFilter),
		NewFilter("xmlattr", "A dictionary as the attributes of an XML tag.", xmlattrFilter),
		NewFilter("urlize", "The text as HTML, with its URLs as links.", urlizeFilter),
	}
}

func stripTags(text string) string {
	for _, marks := range [...][2]string{{"<!--", "-->"}, {"<", ">"}} {
		var b strings.Builder
		for {
			before, rest, opened := strings.Cut(text, marks[0])
			_, after, closed := strings.Cut(rest, marks[1])
			if !opened || !closed {
				break
			}
			b.WriteString(before)
			text = after
		}
		text = b.String() + text
	}
	return html.UnescapeString(strings.Join(strings.FieldsFunc(text, isSpace), " "))
}

func queryQuoted(v value.Value) (string, error) {
	if data, ok := v.(value.Bytes); ok {
		v = value.String(data)
	}
	text, err := Text(v)
	if err == nil {
		err = checkText(len(text), 3)
	}
	if err != nil {
		return "", err
	}
	return url.QueryEscape(text), nil
}

func urlencodeFilter(v value.Value) (value.Value, error) {
	_, isText := asString(v)
	if _, iterable := v.(value.Iterable); isText || !iterable {
		text, err := queryQuoted(v)
		return value.String(strings.NewReplacer("+", "%20", "%2F", "/").Replace(text)), err
	}
	if dict, ok := v.(*value.Dict); ok {
		v = value.Tuple(pairs(dict))
	}
	items, err := Items(v)
	if err == nil {
		items, err = MapItems(items, queryField)
	}
	if err != nil {
		return nil, err
	}
	return join(items, value.String("&"), false)
}

func queryField(item value.Value) (value.Value, error) {
	pair, err := Items(item)
	if err != nil || len(pair) != 2 {
		return nil, wrongType("a pair of a name and a value", item)
	}
	name, err := queryQuoted(pair[0])
	if err != nil {
		return nil, err
	}
	text, err := queryQuoted(pair[1])
	return value.String(name + "=" + text), err
}

type xmlattrArgs struct {
	Autospace bool `arg:"autospace=True" doc:"Start with a space, unless there is no attribute."`
}

func xmlattrFilter(s *State, v value.Value, a *xmlattrArgs) (value.Value, error) {
	dict, ok := v.(*value.Dict)
	if !ok {
		return nil, wrongType("a dictionary", v)
	}
	var b strings.Builder
	for key, item := range dict.All() {
		if _, undefined := item.(*Undefined); undefined || value.IsNone(item) {
			continue
		}
		name, err := AsText(key)
		if err != nil || strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, fmt.Errorf("%s cannot be the name of an attribute", value.Repr(key))
		}
		text, err := escapedText(item)
		if err != nil {
			return nil, err
		}
		if a.Autospace || b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(escapeHTML(name) + `="` + text + `"`)
	}
	return s.current.storable(Markup(b.String())), nil
}
