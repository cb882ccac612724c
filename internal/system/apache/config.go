package apache

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// Config holds the arguments that describe a file of settings.
type Config struct {
	Name    string        `arg:"name" doc:"The file."`
	Entries []*value.Dict `arg:"config" doc:"A list of {directive: value}. A dict, or a list of dicts, that has the key 'this' is a section."`
}

// Render gives the text, in Salt's layout.
func (c Config) Render() (string, error) {
	var blocks []string
	for _, entry := range c.Entries {
		for name, content := range entry.All() {
			block, err := directive(value.Str(name), content)
			if err != nil {
				return "", err
			}
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n"), nil
}

func directive(name string, content value.Value) (text string, _ error) {
	items := value.Items(content)
	label := slices.IndexFunc(items, func(item value.Value) bool {
		dict, _ := item.(*value.Dict)
		return dict.Has("this")
	})
	_, isList := content.(*value.List)
	switch _, isDict := content.(*value.Dict); {
	case label >= 0:
		return section(name, items)
	case isDict:
		return "", fmt.Errorf("the section <%s> needs the key 'this'", name)
	case !isList:
		return name + " " + value.Str(content), nil
	}
	for _, item := range items {
		line, err := directive(name, item)
		if err != nil {
			return "", err
		}
		text += line + "\n"
	}
	return text, nil
}

// section takes its lines from one dict or several. A further "this" starts another section of the same name.
func section(name string, items []value.Value) (string, error) {
	var label value.Value
	body := ""
	for i, item := range items {
		dict, isDict := item.(*value.Dict)
		switch {
		case !isDict:
			return "", fmt.Errorf("the section <%s> cannot hold %s", name, value.Repr(item))
		case dict.Has("this") && label != nil:
			rest, err := section(name, items[i:])
			return enclose(name, label, body) + "\n" + rest, err
		}
		for key, content := range dict.All() {
			if value.Str(key) == "this" {
				label = content
				continue
			}
			line, err := directive(value.Str(key), content)
			if err != nil {
				return "", err
			}
			body += line + "\n"
		}
	}
	return enclose(name, label, body), nil
}

func enclose(name string, label value.Value, body string) string {
	return "<" + name + " " + value.Str(label) + ">\n" + body + "</" + name + ">\n"
}
