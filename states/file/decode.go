package file

import (
	"encoding/base64"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type decodeArgs struct {
	Name           string       `arg:"name" doc:"The file."`
	EncodedData    string       `arg:"encoded_data=None" doc:"The content, in base64."`
	ContentsPillar string       `arg:"contents_pillar=None" doc:"The pillar key that holds the content, in base64."`
	Checksum       string       `arg:"checksum='md5'" doc:"The hash by which changes are reported."`
	_              call.Ignored `arg:"encoding_type='base64'"`
	_              call.Strays  `arg:"**kwargs"`
}

func (a *decodeArgs) content(c *state.Context) (files.Content, error) {
	encoded := a.EncodedData
	if (encoded == "") == (a.ContentsPillar == "") {
		return files.Content{}, call.BadArgument("encoded_data", "give either 'encoded_data' or 'contents_pillar'")
	}
	if encoded == "" {
		pillar, err := c.Pillar()
		if err != nil {
			return files.Content{}, err
		}
		found := nested.Get(pillar, a.ContentsPillar, nested.Delimiter)
		if value.IsNone(found) || call.Unpack(&encoded, found) != nil {
			return files.Content{}, call.BadArgument("contents_pillar", "Pillar %s does not exist, or is no text", a.ContentsPillar)
		}
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if err != nil {
		err = fmt.Errorf("the content of %s is not base64: %w", a.Name, err)
	}
	return files.Text(string(data)), err
}

func decode(c *state.Context, a *decodeArgs) (state.Result, error) {
	content, err := a.content(c)
	if err != nil {
		return state.Result{}, err
	}
	info, same, err := files.Compare(c.Host, a.Name, content)
	if same || err != nil {
		return state.Done("File is in the correct state."), err
	}
	sum, err := content.Hash(a.Checksum)
	if err != nil {
		return state.Result{}, err
	}
	changes, predicted := state.OldNew(nil, value.String(sum)), value.NewDict()
	if info != nil {
		if sum, err = files.ContentOf(c.Host, a.Name, info).Hash(a.Checksum); err != nil {
			return state.Result{}, err
		}
		predicted = changes.Set("old", value.String(sum))
	}
	return c.Change(state.Change{
		Comment: "File is set to be updated.",
		Changes: predicted,
		Expect:  func(f *system.Forecast) { files.ExpectFile(f, a.Name, content, files.Attrs{}) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("File was updated.").With(changes), files.Write(w, a.Name, content, files.Attrs{})
		},
	})
}
