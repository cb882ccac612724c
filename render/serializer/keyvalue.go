package serializer

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/internal/words"
)

type keyValueOptions struct {
	LineEnding string `arg:"line_ending='\n'"`
	Separator  string `arg:"separator='='"`
	Quoting    *bool  `arg:"quoting=None"`
}

func dumpKeyValue(v value.Value, o *keyValueOptions) (string, error) {
	pairs, ok := value.AsSlice(v)
	if dict, isDict := v.(*value.Dict); isDict {
		for key, item := range dict.All() {
			pairs = append(pairs, value.Tuple{key, item})
		}
	} else if !ok {
		return "", call.Expected("a dictionary or a list of pairs", v)
	}
	lines := make([]string, len(pairs))
	for i, item := range pairs {
		pair, _ := value.AsSlice(item)
		if len(pair) != 2 {
			return "", call.Expected("a pair of a key and a value", item)
		}
		text := value.Str(pair[1])
		if o.Quoting != nil && *o.Quoting {
			text = words.Quote(text)
		}
		lines[i] = value.Str(pair[0]) + o.Separator + text
	}
	return strings.Join(lines, o.LineEnding), nil
}

func loadKeyValue(source *diag.Source, o *keyValueOptions) (value.Value, error) {
	dict, offset := value.NewDict(), 0
	for line := range strings.Lines(source.Text) {
		key, text, ok := strings.Cut(strings.TrimRight(line, "\r\n"), o.Separator)
		if !ok {
			return nil, diag.Errorf(source.At(offset), "this line has no '%s'", o.Separator)
		}
		if o.Quoting != nil && !*o.Quoting && len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
			text = text[1 : len(text)-1]
		}
		dict.Set(key, value.String(text))
		offset += len(line)
	}
	return dict, nil
}
