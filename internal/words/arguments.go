package words

import (
	"strings"
	"unicode"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// Arguments reads the words after a function's name. A word stays text if raw
// says so for its keyword, or for its position when the keyword is "".
func Arguments(words []string, raw func(keyword string, position int) bool) call.Args {
	args := call.Args{Keywords: value.NewDict()}
	for _, word := range words {
		keyword, text := CutKeyword(word)
		var v value.Value = value.String(text)
		if raw == nil || !raw(keyword, len(args.Positional)) {
			v = Value(text)
		}
		if keyword == "" {
			args.Positional = append(args.Positional, v)
		} else {
			args.Keywords.Set(keyword, v)
		}
	}
	return args
}

// CutKeyword splits "name=value". The keyword is "" for any other word.
func CutKeyword(word string) (keyword, text string) {
	keyword, text, found := strings.Cut(word, "=")
	if !found || keyword == "" || strings.HasPrefix(text, "=") {
		return "", word
	}
	for i, r := range keyword {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '.' && r != '-' && !unicode.IsDigit(r)) {
			return "", word
		}
	}
	return keyword, text
}

// Value reads one argument as YAML, unless it looks like text that YAML would
// misread: "a: b" and "- a" stay text, as do comments and anything malformed.
func Value(text string) value.Value {
	literal, trimmed := value.String(text), strings.TrimSpace(text)
	switch {
	case text == "None":
		return value.None
	case trimmed == "", trimmed == "---", trimmed == "...", text == "|", text == "!",
		strings.Contains(text, "_") && strings.Trim(trimmed, "0123456789_") == "",
		strings.ContainsAny(text, "\t\r\n"):
		return literal
	}
	parsed, err := yaml.Load(&diag.Source{Text: text}, nil)
	if err != nil {
		return literal
	}
	switch parsed.(type) {
	case *value.Dict, *value.List:
		if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
			return literal
		}
	case value.String, value.NoneType:
		if strings.Contains(text, "#") {
			return literal
		}
	case value.Bytes, *value.Set:
		return literal
	}
	return parsed
}
