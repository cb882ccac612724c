package cp

import (
	"compress/gzip"
	"encoding/base64"
	"path/filepath"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func receive(c *minion.Context, a *struct {
	Files *value.Dict `arg:"files" doc:"The text of each file, by its name."`
	Dest  string      `arg:"dest" doc:"A folder, or the file."`
},
) (value.Value, error) {
	written := value.NewDict()
	for name, content := range a.Files.All() {
		path, text := a.Dest, ""
		if files.IsDir(c.Host, path) {
			path = filepath.Join(path, filepath.Base(value.Str(name)))
		} else if !files.IsDir(c.Host, filepath.Dir(path)) {
			return value.String("Destination unavailable"), nil
		}
		if err := call.Unpack(&text, content); err != nil {
			return nil, call.BadArgument("files", "%s: %v", value.Str(name), err)
		}
		worked, err := c.Attempt(func(w system.Writer) error { return files.Write(w, path, files.Text(text), files.Attrs{}) })
		if written.Set(path, worked); err != nil {
			return nil, err
		}
	}
	return written, nil
}

type chunkArgs struct {
	Dest       string  `arg:"dest" doc:"The file. Missing folders are created."`
	Chunk      *string `arg:"chunk" doc:"The piece, in base64. With None, dest is a folder."`
	Append     bool    `arg:"append=False" doc:"It is not the first piece."`
	Compressed bool    `arg:"compressed=True" doc:"It is compressed with gzip."`
	Mode       *int    `arg:"mode=None" doc:"With the first piece, the mode as the number of stat(2)."`
}

func (a *chunkArgs) data(limit int64) (_ string, err error) {
	data := base64.NewDecoder(base64.StdEncoding, strings.NewReader(*a.Chunk))
	if a.Compressed && *a.Chunk != "" {
		if data, err = gzip.NewReader(data); err != nil {
			return "", err
		}
	}
	return web.ReadLimited(data, limit)
}

func receiveChunk(c *minion.Context, a *chunkArgs) (value.Value, error) {
	if a.Chunk == nil {
		return c.Answer(func(w system.Writer) error { return files.MakeDirs(w, a.Dest, files.Attrs{}) }, value.True)
	}
	data, err := a.data(int64(c.Host.Limits.SourceSize))
	if err != nil {
		return nil, call.BadArgument("chunk", "cannot unpack the chunk: %v", err)
	}
	return c.Answer(func(w system.Writer) error {
		if err := files.MakeDirs(w, filepath.Dir(a.Dest), files.Attrs{}); err != nil {
			return err
		}
		var attrs files.Attrs
		switch old, err := files.Stat(w.Host(), a.Dest); {
		case err != nil:
			return err
		case a.Append && old != nil:
			return files.WriteAt(w, a.Dest, data, old.Size)
		case !a.Append && a.Mode != nil:
			attrs = attrs.WithMode(files.Mode(*a.Mode & 0o7777))
		}
		return files.Write(w, a.Dest, files.Text(data), attrs)
	}, value.True)
}
