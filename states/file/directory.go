package file

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type directoryArgs struct {
	Name string `arg:"name" doc:"The folder."`
	ownerArgs
	Mode           *files.Mode         `arg:"mode=None" doc:"Another name for dir_mode."`
	DirMode        *files.Mode         `arg:"dir_mode=None" doc:"The permissions of folders."`
	FileMode       *files.Mode         `arg:"file_mode=None" doc:"The permissions of files, when recurse has mode. By default, dir_mode."`
	Recurse        recursion           `arg:"recurse=None" doc:"What to enforce on all inside: a list of user, group and mode, with ignore_files, ignore_dirs or silent."`
	MaxDepth       *int                `arg:"max_depth=None" doc:"How many levels recurse goes down."`
	ChildrenOnly   bool                `arg:"children_only=False" doc:"Leave the folder's own owner and mode alone."`
	Makedirs       bool                `arg:"makedirs=False" doc:"Create missing parents."`
	Clean          bool                `arg:"clean=False" doc:"Remove all inside that no required file state manages."`
	ExcludePat     textedit.PathFilter `arg:"exclude_pat=None" doc:"Paths that clean spares: globs, or regular expressions after 'E@'."`
	FollowSymlinks bool                `arg:"follow_symlinks=False" doc:"Change the targets of symlinks, instead of the links."`
	Force          bool                `arg:"force=False" doc:"Remove a file or symlink that is in the way."`
	Backupname     string              `arg:"backupname=None" doc:"Where to move a file that is in the way."`
	AllowSymlink   bool                `arg:"allow_symlink=True" doc:"Accept a symlink to a folder."`
	windowsArgs                        //nolint:unused // Binding reads its tags.
	_              call.Strays         `arg:"**kwargs"`
}

func directory(c *state.Context, a *directoryArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	a.Name = cmp.Or(strings.TrimRight(a.Name, "/"), "/")
	if a.Clean && a.MaxDepth != nil {
		return state.Fail("Cannot specify both max_depth and clean"), nil
	}
	want, err := a.resolve(c)
	if err != nil {
		return result, err
	}
	want.Mode = cmp.Or(a.DirMode, a.Mode)
	return a.ensure(c, want)
}

func (a *directoryArgs) ensure(c *state.Context, want owner.Owner) (state.Result, error) {
	itself, err := files.Lstat(c.Host, a.Name)
	target := itself
	if itself.Is(files.Link) {
		target, err = files.Stat(c.Host, a.Name)
	}
	switch {
	case err != nil:
		return state.Result{}, err
	case itself == nil:
		return a.create(c, want, value.NewDict(), nil)
	case !target.Is(files.Folder) || itself.Is(files.Link) && (a.Force || !a.AllowSymlink):
		return a.displace(c, want, target)
	case a.FollowSymlinks:
		itself = target
	case (a.Recurse.on || a.Clean) && files.WouldSeemPlanted(c.Host, a.Name, want.Attrs):
		itself = new(*itself) // The link passes for the user's, and so keeps its owner.
		itself.UID = *want.UID
	}
	return a.update(c, want, itself)
}

// listChanges is a dry run's comment on changes, which holds a dict for each path.
func listChanges(changes *value.Dict) string {
	var b strings.Builder
	b.WriteString("The following files will be changed:\n")
	for path, v := range changes.All() {
		details, _ := v.(*value.Dict)
		for key, detail := range details.All() {
			fmt.Fprintf(&b, "%s: %s - %s\n", value.Str(path), value.Str(key), value.Str(detail))
		}
	}
	return b.String()
}

// obstacle is a file or symlink in a new folder's way, and how to be rid of it.
type obstacle struct {
	dryComment string
	done       *value.Dict
	expect     func(*system.Forecast)
	replace    func(w system.Writer, create func() error) error
}

func (a *directoryArgs) create(c *state.Context, want owner.Owner, predicted *value.Dict, inTheWay *obstacle) (state.Result, error) {
	path, news := a.Name, changed("directory", "new")
	if _, err := files.Resolve(c.Host, filepath.Dir(path)); err != nil {
		return state.Result{}, err
	}
	o := cmp.Or(inTheWay, &obstacle{expect: state.NothingNew, replace: a.finishBackup})
	_, lacksParent := foldersFor(c, path)
	predicted.Set(path, news)
	return c.Change(state.Change{
		Comment: cmp.Or(o.dryComment, listChanges(predicted)),
		Changes: predicted,
		Expect: func(f *system.Forecast) {
			o.expect(f)
			files.ExpectDirs(f, path, want.Attrs)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if lacksParent && !a.Makedirs {
				return state.Fail("No directory to create %s in", path).With(predicted), nil
			}
			return state.Result{Changes: o.done.Clone().Set(path, news)}, o.replace(w, func() error { return files.MakeDirs(w, path, want.Attrs) })
		},
	})
}

func (a *directoryArgs) finishBackup(w system.Writer, create func() error) error {
	if a.Backupname != "" && a.Force {
		if err := files.FinishMoveOver(w, a.Backupname); err != nil {
			return err
		}
	}
	return create()
}

func (a *directoryArgs) displace(c *state.Context, want owner.Owner, target *files.Info) (state.Result, error) {
	path, kind := a.Name, "File"
	if target == nil || target.Is(files.Folder) {
		kind = "Symlink"
	}
	if a.Backupname == "" {
		if !a.Force {
			return state.Result{}, system.InTheWay("Specified location %s exists and is a %s", path, strings.ToLower(kind))
		}
		return a.create(c, want, changed("forced", kind+" would be forcibly replaced"), &obstacle{
			done:   changed("forced", kind+" was forcibly replaced"),
			expect: func(f *system.Forecast) { files.ExpectGone(f, path) },
			replace: func(w system.Writer, create func() error) error {
				if err := files.Remove(w, path); err != nil {
					return err
				}
				return create()
			},
		})
	}
	predicted := value.NewDict()
	if taken, err := files.Lstat(c.Host, a.Backupname); err != nil || taken != nil && !a.Force {
		return state.Result{}, cmp.Or(err, system.InTheWay("File exists where the backup target %s should go", a.Backupname))
	} else if taken != nil {
		predicted.Set("forced", value.String("Existing file at backup path "+a.Backupname+" would be removed"))
	}
	predicted.Set("backup", value.String(path+" would be renamed to "+a.Backupname))
	return a.create(c, want, predicted, &obstacle{
		dryComment: path + " would be backed up and replaced with a new directory",
		expect:     func(f *system.Forecast) { files.ExpectRename(f, path, a.Backupname) },
		replace:    func(w system.Writer, create func() error) error { return files.MakeWay(w, path, a.Backupname, create) },
	})
}
