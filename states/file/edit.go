package file

import (
	"errors"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// document is a text file that a state edits.
type document struct {
	path, text string
	// info is nil if the file does not exist.
	info *files.Info
}

func openDocument(c *state.Context, name string) (d document, err error) {
	if d.path, err = absolute(c, name); err == nil {
		d.text, d.info, err = files.ReadForEdit(c.Host, d.path)
	}
	return d, err
}

// editable returns an error unless the file exists and is text.
func (d document) editable() error {
	if d.info == nil {
		return system.Missing("%s: file not found", d.path)
	}
	return textedit.CheckText(d.path, d.text)
}

func openEditable(c *state.Context, name string) (document, error) {
	d, err := openDocument(c, name)
	if err != nil {
		return d, err
	}
	return d, d.editable()
}

// excusable lets a dry run allow for an earlier command that adds or removes a line.
func excusable(err error) error {
	if _, ok := errors.AsType[textedit.NoPlaceError](err); ok {
		return system.Missing("%v", err)
	}
	if _, ok := errors.AsType[textedit.UnclearError](err); ok {
		return system.InTheWay("%v", err)
	}
	return err
}

// save writes the edited text. pending and done are the results of a dry and a real run.
func (d document) save(c *state.Context, text string, backup call.Optional, pending, done state.Result) (state.Result, error) {
	return c.Change(state.Change{
		Comment: pending.Comment,
		Changes: pending.Changes,
		Expect:  func(f *system.Forecast) { files.ExpectRewrite(f, d.path, text, string(backup)) },
		Apply: func(w system.Writer) (state.Result, error) {
			return done, files.Rewrite(w, d.path, text, string(backup))
		},
	})
}

const noChanges = "No changes needed to be made"

// saveWithDiff is save for the states that report just a diff, or True if it is hidden.
func (d document) saveWithDiff(c *state.Context, text string, backup call.Optional, diff value.Value, dryComment string) (state.Result, error) {
	changes := value.NewDict().Set("diff", diff)
	return d.save(c, text, backup, state.Result{Comment: dryComment, Changes: changes}, state.Done("Changes were made").With(changes))
}

type replaceArgs struct {
	Name string `arg:"name" doc:"The file."`
	textedit.Replace
	Backup           call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file, or False."`
	ShowChanges      bool          `arg:"show_changes=True" doc:"Report the diff."`
	IgnoreIfMissing  bool          `arg:"ignore_if_missing=False" doc:"Do nothing if the file does not exist."`
	BackslashLiteral bool          `arg:"backslash_literal=False" doc:"A backslash in repl is no escape."`
	Encoding         string        `arg:"encoding=None" doc:"The file's encoding, such as utf-16."`
	_                call.Strays   `arg:"**kwargs"`
}

func replace(c *state.Context, a *replaceArgs) (state.Result, error) {
	d, err := openDocument(c, a.Name)
	if err != nil || d.info == nil && a.IgnoreIfMissing {
		return state.Done(noChanges), err
	}
	if d.info == nil {
		return state.Result{}, d.editable()
	}
	before, after, encoded, err := textedit.InEncoding(d.path, d.text, a.Encoding, func(text string) (string, error) {
		return a.Apply(c.Host.Limits, text, a.BackslashLiteral)
	})
	if err != nil || before == after {
		return state.Done(noChanges), err
	}
	return d.saveWithDiff(c, encoded, a.Backup, textedit.Report(before, after, a.ShowChanges), "Changes would have been made")
}

type lineArgs struct {
	Name string `arg:"name" doc:"The file."`
	textedit.Line
	Create bool `arg:"create=False" doc:"Create the file if it does not exist."`
	ownerArgs
	FileMode *files.Mode `arg:"file_mode=None" doc:"The file's permissions."`
	_        call.Strays `arg:"**kwargs"`
}

func line(c *state.Context, a *lineArgs) (state.Result, error) {
	if a.Quiet && files.IsDir(c.Host, a.Name) {
		return state.Done(noChanges), nil
	}
	d, err := openDocument(c, a.Name)
	if err == nil && (d.info != nil || !a.Create) {
		err = d.editable()
	}
	if err != nil {
		return state.Result{}, err
	}
	text, err := a.Apply(d.text)
	if err != nil {
		return state.Result{}, excusable(err)
	}
	// Salt reports neither the creation of the file nor its owner and mode.
	prepared, err := managed(c, &managedArgs{
		Name: d.path, Create: true, ownerArgs: a.ownerArgs, Mode: files.ModeOrKeep{Mode: a.FileMode}, writeArgs: writeArgs{FollowSymlinks: true},
	})
	switch {
	case err != nil || prepared.Status == state.Failed:
		return prepared, err
	case text == d.text:
		return state.Done(noChanges), nil
	}
	return d.saveWithDiff(c, text, a.Suffix(), textedit.Report(d.text, text, a.ShowChanges), "Changes would be made")
}

type blockreplaceArgs struct {
	Name string `arg:"name" doc:"The file."`
	textedit.Block
	textedit.Placement
	AppendNewline *bool `arg:"append_newline=None" doc:"Add a newline after the content. By default, only if it has none."`
	textSourceArgs
	_ call.Strays `arg:"**kwargs"`
}

func blockreplace(c *state.Context, a *blockreplaceArgs) (state.Result, error) {
	d, err := openEditable(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	for _, text := range accumulatedFor(c, d.path) {
		if a.Content != "" {
			a.Content += "\n"
		}
		a.Content += text
	}
	texts, err := a.texts(c)
	if err != nil {
		return state.Result{}, err
	}
	for _, text := range texts {
		a.Content += text
	}
	text, err := a.Apply(d.text, a.Placement, a.AppendNewline)
	if err != nil {
		return state.Result{}, excusable(fmt.Errorf("cannot edit the block in %s: %w", d.path, err))
	}
	if text == d.text {
		return state.Done(noChanges), nil
	}
	return d.saveWithDiff(c, text, a.Backup, textedit.Report(d.text, text, a.ShowChanges), "Changes would be made")
}
