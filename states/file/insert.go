package file

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// textSourceArgs name files whose text a state puts into another file.
type textSourceArgs struct {
	Source       string        `arg:"source=None" doc:"A file that holds the text."`
	SourceHash   string        `arg:"source_hash=None" doc:"The hash of source."`
	Sources      []string      `arg:"sources=None" doc:"Several files that hold the text."`
	SourceHashes []string      `arg:"source_hashes=None" doc:"The hashes of sources, in order."`
	Template     call.Optional `arg:"template='jinja'" doc:"The engine that renders the sources."`
	templateArgs
	ShowChanges bool `arg:"show_changes=True" doc:"Report the diff."`
}

func (a *textSourceArgs) texts(c *state.Context) (texts []string, err error) {
	urls, hashes := a.Sources, a.SourceHashes
	if a.Source != "" {
		if len(urls) > 0 {
			return nil, call.BadArgument("sources", "source and sources are mutually exclusive")
		}
		urls, hashes = []string{a.Source}, []string{a.SourceHash}
	}
	for i, url := range urls {
		spec := source.Spec{URL: url}
		if i < len(hashes) {
			spec.Hash = hashes[i]
		}
		text, err := a.render(c, spec)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (a *textSourceArgs) render(c *state.Context, spec source.Spec) (string, error) {
	from, err := source.Get(c.Context, spec)
	if err != nil {
		return "", err
	}
	vars, err := a.addVars(value.NewDict())
	if err != nil {
		return "", err
	}
	content, err := from.Render(c.Context, string(a.Template), vars, nil)
	if err != nil {
		return "", err
	}
	return content.ReadAll()
}

type insertArgs struct {
	Name     string      `arg:"name" doc:"The file. It is created if it does not exist."`
	Text     value.Value `arg:"text=None" doc:"A text or a list of texts. Each is added unless the file has it."`
	Makedirs bool        `arg:"makedirs=False" doc:"Create missing folders."`
	textSourceArgs
	_ call.Strays `arg:"**kwargs"`
}

// open returns the file and the texts that it should have.
func (a *insertArgs) open(c *state.Context) (d document, chunks []string, err error) {
	if d, err = openDocument(c, a.Name); err == nil {
		err = textedit.CheckText(d.path, d.text)
	}
	if err == nil {
		chunks, err = a.texts(c)
	}
	if err != nil || chunks != nil {
		return d, chunks, err
	}
	if value.IsNone(a.Text) {
		return d, nil, call.BadArgument("text", "there is no text to add: give text, source or sources")
	}
	if data, ok := a.Text.(value.Bytes); ok {
		return d, []string{string(data)}, nil
	}
	return d, value.Strings(a.Text), nil
}

// insert saves a file that has grown by some lines. verb starts the comment.
func (a *insertArgs) insert(c *state.Context, d document, text, verb string, lines int, diff func() string) (state.Result, error) {
	done := state.Done("File %s is in correct state", d.path)
	if lines > 0 {
		shown := hiddenDiff
		if a.ShowChanges {
			shown = diff()
		}
		done = state.Done("%s %d lines", verb, lines).With(changed("diff", shown))
	}
	switch {
	case d.info != nil && lines == 0:
		return done, nil
	case d.info != nil:
		return d.save(c, text, "", state.Done("File %s is set to be updated", d.path).With(done.Changes), done)
	}
	folder, lacksFolder := foldersFor(c, d.path)
	return c.Change(state.Change{
		Comment: fmt.Sprintf("File %s is set to be created", d.path),
		Changes: changed("new", d.path),
		Expect:  func(f *system.Forecast) { files.ExpectRewrite(f, d.path, text, "") },
		Apply: func(w system.Writer) (state.Result, error) {
			if lacksFolder && !a.Makedirs {
				return state.Fail("%s: file not found", d.path), nil
			}
			if err := files.MakeDirs(w, folder, files.Attrs{}); err != nil {
				return done, err
			}
			return done, files.Rewrite(w, d.path, text, "")
		},
	})
}

type appendArgs struct {
	insertArgs
	IgnoreWhitespace bool `arg:"ignore_whitespace=True" doc:"A text is present whatever the space between its words."`
}

func appendText(c *state.Context, a *appendArgs) (state.Result, error) {
	d, chunks, err := a.open(c)
	if err != nil {
		return state.Result{}, err
	}
	has := textedit.HasPattern
	if a.IgnoreWhitespace {
		has = textedit.HasLines
	}
	lines := textedit.MissingLines(d.text, chunks, has)
	text := textedit.Append(d.text, lines)
	return a.insert(c, d, text, "Appended", len(lines), func() string {
		return strings.Join(textedit.DiffLines(textedit.SplitLines(d.text), textedit.SplitLines(text), "", ""), "\n")
	})
}

type prependArgs struct {
	insertArgs
	Header bool `arg:"header=None" doc:"The text counts as present only at the very start."`
}

func prependText(c *state.Context, a *prependArgs) (state.Result, error) {
	d, chunks, err := a.open(c)
	if err != nil {
		return state.Result{}, err
	}
	lines := textedit.MissingLines(d.text, chunks, func(text, chunk string) bool { return !a.Header && textedit.HasLines(text, chunk) })
	if a.Header && textedit.StartsWithLines(d.text, lines) {
		lines = nil
	}
	text := textedit.Prepend(d.text, lines)
	return a.insert(c, d, text, "Prepended", len(lines), func() string { return textedit.Diff(d.text, text) })
}
