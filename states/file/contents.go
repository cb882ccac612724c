package file

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render"
)

type encodingArgs struct {
	Encoding       string `arg:"encoding=None" doc:"The encoding in which to write the text, if not UTF-8."`
	EncodingErrors string `arg:"encoding_errors='strict'" doc:"For a character that the encoding lacks: strict, ignore, replace, xmlcharrefreplace or backslashreplace."`
}

func (a *encodingArgs) encode(text string) (files.Content, error) {
	data, err := textedit.Encode(text, a.Encoding, a.EncodingErrors)
	return files.Text(data), err
}

type contentsArgs struct {
	Contents       value.Value `arg:"contents=None" doc:"The content, as text or a list of lines."`
	ContentsPillar value.Value `arg:"contents_pillar=None" doc:"The pillar key, or list of keys, that holds the content."`
	ContentsGrains value.Value `arg:"contents_grains=None" doc:"The grain, or list of grains, that holds the content."`
	Newline        bool        `arg:"contents_newline=True" doc:"End the content with a newline."`
	Delimiter      string      `arg:"contents_delimiter=':'" doc:"What separates the steps of a pillar or grain key."`
	AllowEmpty     bool        `arg:"allow_empty=True" doc:"If False, empty content is an error."`
	encodingArgs
}

// text returns the content that the contents arguments give, if any does.
func (a *contentsArgs) text(c *state.Context) (text string, given bool, err error) {
	contents, argument, count := a.Contents, "contents", 0
	for _, v := range []value.Value{a.Contents, a.ContentsPillar, a.ContentsGrains} {
		if !value.IsNone(v) {
			count++
		}
	}
	switch {
	case count == 0:
		return "", false, nil
	case count > 1:
		return "", true, call.BadArgument("contents", "Only one of 'contents', 'contents_pillar', and 'contents_grains' is permitted")
	case !value.IsNone(a.ContentsPillar):
		var pillar *value.Dict
		if pillar, err = c.Pillar(); err == nil {
			argument = "contents_pillar"
			contents, err = a.lookUp(pillar, "Pillar", a.ContentsPillar)
		}
	case !value.IsNone(a.ContentsGrains):
		argument = "contents_grains"
		contents, err = a.lookUp(c.Grains, "Grain", a.ContentsGrains)
	}
	if err != nil {
		return "", true, err
	}
	if !a.AllowEmpty && !value.Truth(contents) {
		return "", true, call.BadArgument(argument, "'%s' value would result in empty contents. Set allow_empty to True to allow the managed file to be empty.", argument)
	}
	text, err = a.asLines(contents)
	return text, true, err
}

func (a *contentsArgs) lookUp(data *value.Dict, kind string, keys value.Value) (value.Value, error) {
	var found []value.Value
	for _, key := range value.Strings(keys) {
		v := nested.Get(data, key, a.Delimiter)
		if v == nil {
			return nil, fmt.Errorf("%s %s does not exist", kind, key)
		}
		if value.IsNone(v) {
			return nil, fmt.Errorf("%s %s has no value", kind, key)
		}
		found = append(found, v)
	}
	if _, isList := value.AsSlice(keys); !isList {
		return found[0], nil
	}
	return value.String(strings.Join(value.Strings(value.Tuple(found)), "\n")), nil
}

// asLines ends every line with "\n", as Salt does. Binary data stays as it is.
func (a *contentsArgs) asLines(contents value.Value) (string, error) {
	if data, ok := contents.(value.Bytes); ok {
		contents = value.String(data)
	}
	text, isText := contents.(value.String)
	if isText && !utf8.ValidString(string(text)) {
		return string(text), nil
	}
	parts := value.Items(contents)
	if len(parts) == 0 {
		return "", errors.New("the contents are an empty list, not text or a list of lines")
	}
	var b strings.Builder
	b.Grow(len(text) + 1)
	for _, part := range parts {
		for _, line := range textedit.SplitLines(value.Str(part)) {
			b.WriteString(line)
			b.WriteByte('\n')
		}
	}
	if !a.Newline {
		return strings.TrimRight(b.String(), "\n"), nil
	}
	return b.String(), nil
}

func (a *managedArgs) renderText(c *state.Context, text string) (files.Content, error) {
	if a.Template == "" {
		return a.encode(text)
	}
	extra := &extraVars{given: a.Extra}
	t := &render.Template{OnRead: extra.onRead}
	var err error
	if t.Source, err = diag.Decode("the contents of "+a.Name, []byte(text)); err != nil {
		return files.Content{}, err
	}
	if t.Vars, err = a.addVars(a.Extra.Clone()); err != nil {
		return files.Content{}, err
	}
	if text, err = c.RenderText(string(a.Template), t); err == nil {
		err = extra.reportStrays(c)
	}
	if err != nil {
		return files.Content{}, err
	}
	return a.encode(text)
}
