package file

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
)

type renameArgs struct {
	Name     string      `arg:"name" doc:"The new path."`
	Source   string      `arg:"source" doc:"The file or folder, on this host."`
	Force    bool        `arg:"force=False" doc:"Replace what is at the new path."`
	Makedirs bool        `arg:"makedirs=False" doc:"Create missing folders."`
	_        call.Strays `arg:"**kwargs"`
}

type copyArgs struct {
	renameArgs
	Preserve bool `arg:"preserve=False" doc:"Keep the source's mode, and inside a folder its owner."`
	ownerArgs
	Mode    *files.Mode `arg:"mode=None" doc:"The permissions. By default, those of the source."`
	DirMode *files.Mode `arg:"dir_mode=None" doc:"The mode of the folders that makedirs creates."`
	Subdir  bool        `arg:"subdir=False" doc:"If name is a folder, copy into it."`
}

func notOverwritten(path string) state.Result {
	return state.Done(`The target file "%s" exists and will not be overwritten`, path)
}

// prepare makes the folder of the new path.
func (a *renameArgs) prepare(w system.Writer, attrs files.Attrs) error {
	folder := filepath.Dir(filepath.Clean(a.Name))
	if !a.Makedirs && !files.IsDir(w.Host(), folder) {
		return fmt.Errorf("The target directory %s is not present", folder)
	}
	return files.MakeDirs(w, folder, attrs)
}

// expandVars replaces the variables that are set, and leaves any other "$" alone.
func expandVars(path string) string {
	unset := false
	expanded := os.Expand(path, func(name string) string {
		text, ok := os.LookupEnv(name)
		unset = unset || !ok
		return text
	})
	if unset {
		return path
	}
	return expanded
}

func rename(c *state.Context, a *renameArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, expandVars(a.Name)); err != nil {
		return result, err
	}
	from := owner.ExpandHome(c.Host, expandVars(a.Source))
	if info, err := files.Lstat(c.Host, from); err != nil {
		return result, err
	} else if info == nil {
		return finishMove(c, from, a.Name)
	}
	if taken, err := files.Lstat(c.Host, a.Name); err != nil || taken != nil && (!a.Force || filepath.Clean(from) == filepath.Clean(a.Name)) {
		return notOverwritten(a.Name), err
	}
	if err := files.CheckApart(c.Host, from, a.Name); err != nil {
		return result, err
	}
	return c.Change(state.Change{
		Comment: fmt.Sprintf(`File "%s" is set to be moved to "%s"`, from, a.Name),
		Expect:  func(f *system.Forecast) { files.ExpectRename(f, from, a.Name) },
		Apply: func(w system.Writer) (state.Result, error) {
			if err := a.prepare(w, files.Attrs{}); err != nil {
				return state.Result{}, err
			}
			return state.Done(`Moved "%s" to "%s"`, from, a.Name).With(changed(a.Name, from)), files.MoveOver(w, from, a.Name)
		},
	})
}

// finishMove clears what a move left behind that was killed near its end.
func finishMove(c *state.Context, from, to string) (state.Result, error) {
	done := state.Done(`Source file "%s" has already been moved out of place`, from)
	leftovers := slices.DeleteFunc([]string{files.Supplanted(from), files.Supplanted(to)}, func(path string) bool { return !files.Exists(c.Host, path) })
	if len(leftovers) == 0 || !files.Exists(c.Host, to) {
		return done, nil
	}
	return c.Change(state.Change{
		Comment: fmt.Sprintf(`The move of "%s" to "%s" is set to be finished`, from, to),
		Apply: func(w system.Writer) (_ state.Result, err error) {
			for _, path := range leftovers {
				err = errors.Join(err, files.RemoveAll(w, path))
			}
			return done.With(changed(to, from)), err
		},
	})
}

func copyPath(c *state.Context, a *copyArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	a.Source = owner.ExpandHome(c.Host, a.Source)
	info, err := files.Stat(c.Host, a.Source)
	if info == nil {
		return result, cmp.Or(err, system.Missing(`Source file "%s" is not present`, a.Source))
	}
	want := owner.Of(c.Host, info).Moded(&info.Mode)
	if !a.Preserve {
		if want, err = a.resolveWhole(c); err != nil {
			return result, err
		}
		want.Mode = cmp.Or(a.Mode, &info.Mode)
	}
	done := state.Done(`Copied "%s" to "%s"`, a.Source, a.Name)
	if a.Subdir && files.IsDir(c.Host, a.Name) {
		a.Name = filepath.Join(a.Name, filepath.Base(a.Source))
	}
	if taken, err := files.Lstat(c.Host, a.Name); err != nil || taken != nil && !a.Force {
		return notOverwritten(a.Name), err
	}
	if info.Is(files.Regular) {
		if _, same, _ := files.Compare(c.Host, a.Name, files.ContentOf(c.Host, a.Source, info)); same {
			done.Comment += " - files are identical but force flag is set"
		}
	}
	return a.copyOver(c, info, want, done)
}

func (a *copyArgs) copyOver(c *state.Context, info *files.Info, want owner.Owner, done state.Result) (state.Result, error) {
	from, err := files.Resolve(c.Host, a.Source)
	if err == nil {
		err = files.CheckCopy(c.Host, files.LeadsTo(c.Host, a.Source), a.Name)
	}
	if err != nil {
		return state.Result{}, err
	}
	top, folderAttrs := want.Attrs, want.Moded(files.FolderMode(a.DirMode, want.Mode)).Attrs
	if done.Changes = changed(a.Name, a.Source); a.Preserve {
		// As in Salt, the copy itself belongs to whoever makes it; so it must not run as them.
		if top = (files.Attrs{Mode: want.Mode}); info.Is(files.Regular) && (info.UID != os.Geteuid() || info.GID != os.Getegid()) {
			top = top.WithMode(info.Mode &^ 0o6000)
		}
	} else {
		want.Describe(done.Changes, &files.Info{Kind: info.Kind, Mode: info.Mode, UID: os.Geteuid(), GID: os.Getegid()})
	}
	return c.Change(state.Change{
		Comment: fmt.Sprintf(`File "%s" is set to be copied to "%s"`, a.Source, a.Name),
		Expect: func(f *system.Forecast) {
			files.ExpectCopy(f, from, a.Name)
			files.ExpectAttrs(f, a.Name, top)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := a.prepare(w, folderAttrs); err != nil {
				return done, err
			}
			if !info.Is(files.Folder) {
				return done, a.copyFile(w, from, info, top)
			}
			return done, files.CopyOver(w, from, a.Name, func(original *files.Info) files.Attrs {
				if original.SameFile(info) {
					return top
				}
				if original.Is(files.Regular) { // A change of owner ends setuid and setgid.
					return want.WithMode(original.Mode &^ 0o6000)
				}
				return want.WithMode(original.Mode)
			})
		},
	})
}

func (a *copyArgs) copyFile(w system.Writer, from string, info *files.Info, attrs files.Attrs) error {
	var inTheWay []string
	if target, _ := files.Lstat(w.Host(), a.Name); target.Is(files.Folder) || files.Exists(w.Host(), files.Supplanted(a.Name)) {
		inTheWay = []string{a.Name}
	}
	return files.Supplant(w, inTheWay, func() error {
		return files.WriteWith(w, a.Name, files.ContentOf(w.Host(), from, info), files.Options{Attrs: attrs, Fresh: true})
	})
}
