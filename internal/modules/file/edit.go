package file

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

func editFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("file.replace", "Replaces what a regular expression matches in a file, and returns the diff.", replace),
		call.Declare("file.line", "Adds, replaces or deletes one line of a file.", line),
		call.Declare("file.blockreplace", "Replaces the lines between two markers in a file, and returns the diff.", blockreplace),
		commenter("file.comment", "Comments out the lines that match.", true),
		commenter("file.uncomment", "Takes the comment mark off the lines that match.", false),
		call.Declare("file.comment_line", "Comments or uncomments the lines that match.", commentLine),
		lineWriter("file.append", "Adds lines at the end of a file.", "Wrote", textedit.Append),
		lineWriter("file.prepend", "Adds lines at the start of a file.", "Prepended", textedit.Prepend),
		lineWriter("file.write", "Makes a file hold these lines.", "Wrote", nil),
		call.Declare("file.sed", "Runs a substitution of `sed` on a file. file.replace has superseded it.", sed),
		call.Declare("file.psed", "Is `file.sed` with Python's regular expressions. file.replace has superseded it.", psed),
		call.Declare("file.sed_contains", "Says whether `sed` finds an expression in a file. file.search has superseded it.", sedContains),
		call.Declare("file.seek_write", "Writes over some bytes of a file.", seekWrite),
		call.Declare("file.truncate", "Cuts or extends a file to a length.", truncate),
		call.Declare("file.patch", "Runs `patch` on a file or a folder.", applyPatch),
	}
}

// load reads a file that must exist, to edit it.
func load(c *minion.Context, path string) (string, error) {
	text, info, err := files.ReadForEdit(c.Host, path)
	if info == nil {
		err = cmp.Or(err, system.Missing("File not found: %s", path))
	}
	return text, err
}

func loadText(c *minion.Context, path string) (string, error) {
	text, err := load(c, path)
	return text, cmp.Or(err, textedit.CheckText(path, text))
}

// save writes an edited file if it is needed, and returns result.
func save(c *minion.Context, path, text string, backup call.Optional, needed bool, result value.Value) (value.Value, error) {
	if !needed {
		return result, nil
	}
	return c.Answer(func(w system.Writer) error { return files.Rewrite(w, path, text, string(backup)) }, result)
}

func replace(c *minion.Context, a *struct {
	pathArgs
	textedit.Replace
	Backup           call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file, or False."`
	DryRun           bool          `arg:"dry_run=False" doc:"Change nothing."`
	SearchOnly       bool          `arg:"search_only=False" doc:"Only say whether the pattern matches."`
	ShowChanges      bool          `arg:"show_changes=True" doc:"If False, return whether anything changed."`
	IgnoreIfMissing  bool          `arg:"ignore_if_missing=False" doc:"Return False for a missing file."`
	_                call.Ignored  `arg:"preserve_inode=True"`
	BackslashLiteral bool          `arg:"backslash_literal=False" doc:"A backslash in repl is no escape."`
	Encoding         string        `arg:"encoding=None" doc:"The file's encoding, such as utf-16."`
},
) (value.Value, error) {
	path := a.path(c)
	if a.IgnoreIfMissing && !files.Exists(c.Host, path) {
		return value.False, nil
	}
	data, err := load(c, path)
	if err != nil {
		return nil, err
	}
	var found bool
	before, after, edited, err := textedit.InEncoding(path, data, a.Encoding, func(text string) (_ string, err error) {
		if a.SearchOnly {
			found, err = textedit.SearchWithin(c.Host.Limits, a.Pattern, a.Flags, text)
			return text, err
		}
		return a.Apply(c.Host.Limits, text, a.BackslashLiteral)
	})
	if err != nil || a.SearchOnly {
		return value.Bool(found), err
	}
	return save(c, path, edited, a.Backup, before != after && !a.DryRun, textedit.Report(before, after, a.ShowChanges))
}

func line(c *minion.Context, a *struct {
	pathArgs
	textedit.Line
},
) (value.Value, error) {
	if a.Quiet && !files.IsFile(c.Host, a.path(c)) {
		return value.False, nil
	}
	before, err := loadText(c, a.path(c))
	if err != nil {
		return nil, err
	}
	after, err := a.Apply(before)
	if err != nil || after == before {
		return value.False, err
	}
	return save(c, a.path(c), after, a.Suffix(), !value.Truth(c.Opts.Get("test")), textedit.Report(before, after, a.ShowChanges))
}

func blockreplace(c *minion.Context, a *struct {
	pathArgs
	textedit.Block
	DryRun        bool  `arg:"dry_run=False" doc:"Change nothing."`
	ShowChanges   bool  `arg:"show_changes=True" doc:"If False, return whether anything changed."`
	AppendNewline *bool `arg:"append_newline=False" doc:"Add a newline after the content. None adds one if it has none."`
	textedit.Placement
},
) (value.Value, error) {
	before, err := loadText(c, a.path(c))
	if err != nil {
		return nil, err
	}
	after, err := a.Apply(before, a.Placement, a.AppendNewline)
	if err != nil {
		return nil, err
	}
	return save(c, a.path(c), after, a.Backup, before != after && !a.DryRun, textedit.Report(before, after, a.ShowChanges))
}

type commentArgs struct {
	pathArgs
	textedit.Comment
}

type backupArgs struct {
	Backup call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file, or False."`
}

type commentLineArgs struct {
	commentArgs
	On bool `arg:"cmnt=True" doc:"Comment, or if False uncomment."`
	backupArgs
}

func commenter(name, doc string, on bool) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *struct {
		commentArgs
		backupArgs
	},
	) (value.Value, error) {
		return commentLine(c, &commentLineArgs{a.commentArgs, on, a.backupArgs})
	})
}

func commentLine(c *minion.Context, a *commentLineArgs) (value.Value, error) {
	before, err := loadText(c, a.path(c))
	if err != nil {
		return nil, err
	}
	after, diff, err := a.Apply(before, a.On)
	if err != nil || after == before {
		return value.False, err
	}
	return save(c, a.path(c), after, a.Backup, true, value.String(diff))
}
