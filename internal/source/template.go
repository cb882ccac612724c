package source

import (
	"pinch/fileserver/web"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render"
)

// Render returns the file as a template engine renders it with vars. With no
// engine, or for a binary file, it returns the content as it is. onRead may be nil.
func (f *File) Render(c *minion.Context, engine string, vars *value.Dict, onRead func(name string)) (files.Content, error) {
	if engine == "" {
		return f.Content, nil
	}
	t := &render.Template{Vars: vars, OnRead: onRead}
	var err error
	if t.Source, err = f.load(c); err != nil {
		if head, _ := f.Content.Head(textedit.SniffLength); textedit.IsBinary(head) {
			return f.Content, nil
		}
		return files.Content{}, err
	}
	if f.served != nil {
		t.Path = f.served.Path
	}
	text, err := c.RenderText(engine, t)
	return files.Text(text), err
}

func (f *File) load(c *minion.Context) (*diag.Source, error) {
	if f.served != nil {
		return c.Renderer.Load(f.served)
	}
	text, err := f.Text(c)
	if err != nil {
		return nil, err
	}
	return diag.Decode(web.Redact(f.URL), []byte(text))
}

// ReadRendered is Read for a source that may be a template. See File.Render.
func ReadRendered(c *minion.Context, spec Spec, engine string, vars *value.Dict) (string, error) {
	from, err := Get(c, spec)
	if err != nil {
		return "", err
	}
	defer from.Discard(c)
	content, err := from.Render(c, engine, vars, nil)
	if err != nil {
		return "", err
	}
	return content.ReadAll()
}
