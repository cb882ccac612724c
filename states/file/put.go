package file

import (
	"cmp"
	"os"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// writeArgs are the arguments of every state that writes whole files.
type writeArgs struct {
	Backup         string `arg:"backup=''" doc:"'minion' keeps a copy of the old file in the cache."`
	ShowChanges    bool   `arg:"show_changes=True" doc:"Report the diff."`
	NewFileDiff    bool   `arg:"new_file_diff=False" doc:"Report the content of a new file as a diff."`
	FollowSymlinks bool   `arg:"follow_symlinks=True" doc:"Manage the target of a symlink, instead of replacing the link."`
}

// goal is what one regular file should be.
type goal struct {
	path    string
	content files.Content
	owner   owner.Owner
	origin  origin
	// makedirs creates missing folders, with dirMode.
	makedirs bool
	dirMode  *files.Mode
	// dryComment replaces the comment of a dry run that has changes.
	dryComment string
	writeArgs
	checkArgs
}

// origin is where a goal's content comes from, which decides what Salt reports of a new file.
type origin int

const (
	fromText origin = iota
	fromSource
	fromNothing
)

// put brings a file to its goal.
func put(c *state.Context, g *goal) (state.Result, error) {
	if !g.FollowSymlinks && files.IsLink(c.Host, g.path) {
		return copyOf(g).replaceLink(c)
	}
	info, same, err := files.Compare(c.Host, g.path, g.content)
	switch {
	case err != nil:
		return state.Result{}, err
	case same && g.owner.Unmet(info).IsZero():
		return c.Unchanged("File %s is in the correct state", "The file %s is in the correct state", g.path), nil
	case info.Is(files.Folder):
		return state.Result{}, system.InTheWay("Specified target %s is a directory", g.path)
	case info == nil:
		return copyOf(g).create(c)
	}
	return copyOf(g).update(c, info, same)
}

// copyOf lets the closures of a change hold a goal, and an unchanged file's stay on the stack.
func copyOf(g *goal) *goal { return new(*g) }

func (g *goal) pendingComment() string {
	return cmp.Or(g.dryComment, "The file "+g.path+" is set to be changed\nNote: No changes made, actual changes may\nbe different due to other states.")
}

func (g *goal) create(c *state.Context) (state.Result, error) {
	predicted, done := changed("newfile", g.path), state.Done("File %s updated", g.path).With(changed("diff", "New file"))
	if g.origin == fromNothing {
		done = state.Done("Empty file").With(changed("new", "file "+g.path+" created"))
	} else if g.NewFileDiff {
		diff, err := g.diff(c, files.Content{})
		if err != nil {
			return state.Result{}, err
		}
		predicted, done.Changes = changed("diff", diff), changed("diff", diff)
	}
	folder, lacksFolder := foldersFor(c, g.path)
	folderAttrs := g.owner.Moded(files.FolderMode(g.dirMode, g.owner.Mode)).Attrs
	return c.Change(state.Change{
		Comment: g.pendingComment(),
		Changes: predicted,
		Expect: func(f *system.Forecast) {
			files.ExpectDirs(f, folder, folderAttrs)
			files.ExpectFile(f, g.path, g.content, g.owner.Attrs)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if lacksFolder && !g.makedirs {
				return state.Fail("Parent directory not present"), nil
			}
			err := g.check(w)
			if err == nil && lacksFolder {
				err = files.MakeDirs(w, folder, folderAttrs)
			}
			if err != nil {
				return state.Result{}, err
			}
			g.describeNew(w.Host(), folder, done.Changes)
			return done, files.Write(w, g.path, g.content, g.owner.Attrs)
		},
	})
}

// describeNew reports the owner and mode of a new file where they differ from
// those with which Salt first creates it.
func (g *goal) describeNew(h *system.Host, folder string, changes *value.Dict) {
	born := &files.Info{Kind: files.Regular, Mode: 0o600, UID: os.Geteuid(), GID: os.Getegid()}
	if g.owner.GID != nil {
		if info, _ := files.Stat(h, folder); info != nil && info.Mode&0o2000 != 0 {
			born.GID = info.GID
		}
	}
	want := g.owner
	if want.Mode == nil && g.origin == fromSource {
		want.Mode = new(0o666 &^ files.Mode(h.Umask))
	}
	want.Describe(changes, born)
}

func (g *goal) update(c *state.Context, info *files.Info, sameContent bool) (state.Result, error) {
	changes := value.NewDict()
	if !sameContent {
		if info.Kind != files.Regular {
			return state.Result{}, system.InTheWay("Specified target %s is not a regular file", g.path)
		}
		diff, err := g.diff(c, files.ContentOf(c.Host, g.path, info))
		if err != nil {
			return state.Result{}, err
		}
		changes.Set("diff", value.String(diff))
	}
	g.owner.Describe(changes, info)
	attrs := g.owner.Or(files.Attrs{Mode: &info.Mode})
	return c.Change(state.Change{
		Comment: g.pendingComment(),
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectFile(f, g.path, g.content, attrs) },
		Apply: func(w system.Writer) (state.Result, error) {
			done := state.Done("File %s updated", g.path).With(changes)
			if sameContent {
				return done, files.SetAttrs(w, g.path, attrs)
			}
			if err := g.check(w); err != nil {
				return done, err
			}
			if mode := cmp.Or(g.Backup, c.Config.Opts.Text("backup_mode")); mode == "minion" || mode == "both" {
				if err := source.Backup(c.Context, w, g.path); err != nil {
					return done, err
				}
			}
			return done, files.Write(w, g.path, g.content, attrs)
		},
	})
}

func (g *goal) replaceLink(c *state.Context) (state.Result, error) {
	path, content, attrs := g.path, g.content, g.owner.Attrs
	changes := changed("diff", "Replace symbolic link with regular file")
	if info, _ := files.Stat(c.Host, path); info.Is(files.Regular) {
		attrs = attrs.Or(files.Attrs{Mode: new(info.Mode & 0o777)})
		// What a planted link leads to cannot be read, and the link goes all the same.
		if diff, _ := g.diff(c, files.ContentOf(c.Host, path, info)); diff != "" {
			changes = changed("diff", diff)
		}
		g.owner.Describe(changes, info)
	}
	return c.Change(state.Change{
		Comment: g.pendingComment(),
		Changes: changes,
		Expect: func(f *system.Forecast) {
			files.ExpectGone(f, path)
			files.ExpectFile(f, path, content, attrs)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := g.check(w); err != nil {
				return state.Result{}, err
			}
			return state.Done("File %s updated", path).With(changes), files.WriteWith(w, path, content, files.Options{Attrs: attrs, Fresh: true})
		},
	})
}

const hiddenDiff = "<show_changes=False>"

func (g *goal) diff(c *state.Context, old files.Content) (string, error) {
	switch {
	case value.Truth(c.Config.Opts.Get("obfuscate_templates")):
		return "<Obfuscated Template>", nil
	case !g.ShowChanges:
		return hiddenDiff, nil
	}
	return source.Diff(old, g.content, "", "")
}
