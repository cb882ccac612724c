package file

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/pyre"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

func readFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("file.read", "Returns what a file holds.", read),
		call.Declare("file.seek_read", "Returns some bytes of a file.", seekRead),
		call.Declare("file.readdir", "Lists a folder.", readdir),
		call.Declare("file.diskusage", "Returns the bytes of a file, or of all in a folder.", diskusage),
		call.Declare("file.path_exists_glob", "Says whether any path matches a glob.", pathExistsGlob),
		call.Declare("file.find", "Lists the paths under a folder that meet some conditions.", find),
		call.Declare("file.search", "Says whether a regular expression matches in a file.", search),
		call.Declare("file.contains", "Says whether a file holds a text.", contains),
		call.Declare("file.contains_regex", "Says whether a regular expression matches in a line of a file.", containsRegex),
		call.Declare("file.contains_glob", "Says whether all of a file matches a glob.", containsGlob),
		call.Declare("file.grep", "Runs `grep` on a file, or on those that match a glob.", grep),
		call.Declare("file.get_hash", "Returns a file's hash.", getHash),
		call.Declare("file.get_sum", "Returns a file's hash, or 'File not found'.", getSum),
		call.Declare("file.check_hash", "Says whether a file has a hash.", checkHash),
	}
}

// contentOf reads through any symlink, as these functions write nothing.
func contentOf(c *minion.Context, path string) (files.Content, error) {
	info, err := existing(c, path)
	if err != nil {
		return files.Content{}, err
	}
	return files.ContentOf(c.Host, realPath(path), info), nil
}

func textOf(c *minion.Context, path string) (string, error) {
	text, info, err := files.ReadForEdit(c.Host, realPath(path))
	if info == nil && err == nil {
		_, err = existing(c, path)
	}
	return text, err
}

func read(c *minion.Context, a *struct {
	pathArgs
	Binary bool `arg:"binary=False" doc:"Return bytes."`
},
) (value.Value, error) {
	text, err := textOf(c, a.path(c))
	if a.Binary {
		return value.Bytes(text), err
	}
	return value.String(text), err
}

func seekRead(c *minion.Context, a *struct {
	pathArgs
	Size   int64 `arg:"size" doc:"How many bytes."`
	Offset int64 `arg:"offset" doc:"Where they start."`
},
) (value.Value, error) {
	r, err := files.Open(c.Host, realPath(a.path(c)))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var rest io.Reader = r
	if random, ok := r.(io.ReaderAt); ok {
		rest = io.NewSectionReader(random, a.Offset, a.Size)
	} else if _, err := io.CopyN(io.Discard, r, a.Offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(rest, a.Size))
	return value.Bytes(data), err
}

func readdir(c *minion.Context, a *pathArgs) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	entries, err := files.ReadDir(c.Host, path)
	names := value.StringList(".", "..")
	for _, e := range entries {
		names.Append(value.String(e.Name))
	}
	return names, err
}

func diskusage(c *minion.Context, a *pathArgs) (value.Value, error) {
	if info, err := files.Stat(c.Host, a.Path); !info.Is(files.Folder) {
		return value.Int(cmp.Or(info, &files.Info{}).Size), err
	}
	total, seen := int64(0), map[uint64]bool{}
	err := files.Walk(c.Host, a.Path, func(e files.Entry, _ int) bool {
		if e.Kind == files.Link {
			e.Info, _ = files.Stat(c.Host, e.Path)
		}
		if e.Info != nil && e.Kind != files.Folder && !seen[e.Inode] {
			total, seen[e.Inode] = total+e.Size, true
		}
		return true
	})
	return value.Int(total), err
}

func pathExistsGlob(c *minion.Context, a *pathArgs) (value.Value, error) {
	return value.Bool(len(files.Glob(c.Host, a.path(c))) > 0), nil
}

func search(c *minion.Context, a *struct {
	pathArgs
	Pattern         string       `arg:"pattern" doc:"A Python regular expression."`
	Flags           pyre.Flags   `arg:"flags=8" doc:"Its flags, as a number or a list of names."`
	_               call.Ignored `arg:"bufsize=1"`
	IgnoreIfMissing bool         `arg:"ignore_if_missing=False" doc:"Return False for a missing file."`
	Multiline       bool         `arg:"multiline=False" doc:"Add the flag MULTILINE."`
},
) (value.Value, error) {
	if a.IgnoreIfMissing && !files.Exists(c.Host, a.path(c)) {
		return value.False, nil
	}
	if a.Multiline {
		a.Flags |= pyre.Multiline
	}
	text, err := textOf(c, a.path(c))
	if err != nil {
		return nil, err
	}
	found, err := textedit.SearchWithin(c.Host.Limits, a.Pattern, a.Flags, text)
	return value.Bool(found), err
}

func contains(c *minion.Context, a *struct {
	pathArgs
	Text string `arg:"text" doc:"The text."`
},
) (value.Value, error) {
	text, err := textOf(c, a.path(c))
	return value.Bool(err == nil && strings.Contains(text, strings.TrimSpace(a.Text))), nil
}

func containsRegex(c *minion.Context, a *struct {
	pathArgs
	Regex string `arg:"regex" doc:"A Python regular expression."`
	Strip string `arg:"lchar=''" doc:"Characters to ignore at the start of each line."`
},
) (value.Value, error) {
	pattern, err := pyre.Compile(a.Regex, 0)
	if err != nil {
		return nil, err
	}
	text, _ := textOf(c, a.path(c)) // What cannot be read holds nothing.
	for line := range strings.Lines(text) {
		if found, err := textedit.Found(pattern.Search(strings.TrimLeft(line, a.Strip))); found || err != nil {
			return value.Bool(found), err
		}
	}
	return value.False, nil
}

func containsGlob(c *minion.Context, a *struct {
	pathArgs
	Glob string `arg:"glob_expr" doc:"The glob."`
},
) (value.Value, error) {
	text, _ := textOf(c, a.path(c)) // What cannot be read holds nothing.
	return value.Bool(text != "" && glob.Match(a.Glob, text)), nil
}

func grep(c *minion.Context, a *struct {
	pathArgs
	Pattern string   `arg:"pattern" doc:"The pattern."`
	Options []string `arg:"*opts" doc:"Options for grep, one in each argument."`
},
) (value.Value, error) {
	paths := files.Glob(c.Host, a.path(c))
	if len(paths) == 0 {
		paths = []string{a.path(c)}
	}
	for i, option := range a.Options {
		a.Options[i] = strings.TrimSpace(option)
	}
	ran, err := process.Query(c.Host, process.Command{Argv: slices.Concat([]string{"grep"}, a.Options, []string{"--", a.Pattern}, paths)})
	return c.Report(ran), err
}
