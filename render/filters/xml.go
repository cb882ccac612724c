package filters

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"pinch/internal/call"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// xmlFilter writes a dict as an element. Its scalars are attributes, its dicts
// are children, and a list repeats an element.
func xmlFilter(_ *jinja.State, v value.Value, _ *call.NoArgs) (value.Value, error) {
	dict, _ := v.(*value.Dict)
	keys := dict.Keys()
	if len(keys) == 0 || jinja.Is[*value.List](dict.Lookup(keys[len(keys)-1])) {
		return nil, errors.New("xml needs a dictionary whose key is the one root element")
	}
	var b strings.Builder
	b.WriteString("<?xml version=\"1.0\" ?>\n")
	err := writeElement(&b, keys[len(keys)-1], dict.Lookup(keys[len(keys)-1]), 0)
	return jinja.Markup(b.String()), err
}

func xmlName(key value.Value) (string, error) {
	name := value.Str(key)
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_:.-", r) }
	if name == "" || strings.TrimFunc(name, inName) != "" || strings.ContainsAny(name[:1], "0123456789.-") {
		return "", fmt.Errorf("%s cannot be a name in XML", value.Repr(key))
	}
	return name, nil
}

func xmlText(v value.Value) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace(value.Str(v))
}

func writeElement(b *strings.Builder, key, content value.Value, depth int) error {
	name, err := xmlName(key)
	if depth > value.MaxDepth {
		return value.ErrTooDeep
	} else if err != nil {
		return err
	}
	indent := strings.Repeat(" ", depth)
	b.WriteString(indent + "<" + name)
	dict, isDict := content.(*value.Dict)
	children, err := writeAttributes(b, dict)
	switch {
	case err != nil:
	case !isDict && value.Str(content) != "":
		b.WriteString(">" + xmlText(content) + "</" + name + ">\n")
	case len(children) == 0:
		b.WriteString("/>\n")
	default:
		b.WriteString(">\n")
		for i := 0; i < len(children) && err == nil; i++ {
			err = writeElement(b, children[i][0], children[i][1], depth+1)
		}
		b.WriteString(indent + "</" + name + ">\n")
	}
	return err
}

// writeAttributes returns the names and contents of the other entries.
func writeAttributes(b *strings.Builder, dict *value.Dict) (children [][2]value.Value, err error) {
	for key, v := range dict.All() {
		if isMutable(v) {
			for _, item := range value.Items(v) {
				children = append(children, [2]value.Value{key, item})
			}
			continue
		}
		name, err := xmlName(key)
		if err != nil {
			return nil, err
		}
		b.WriteString(" " + name + `="` + xmlText(v) + `"`)
	}
	return children, nil
}
