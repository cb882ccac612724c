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
	"pinch/internal/value"
)

type symlinkArgs struct {
	Name   string `arg:"name" doc:"The symlink."`
	Target string `arg:"target" doc:"Where it points."`
	ownerArgs
	Inherit     bool         `arg:"inherit_user_and_group=False" doc:"By default, keep the owner of an existing symlink."`
	Force       bool         `arg:"force=False" doc:"Replace a file that is in the way, and an existing backup."`
	Atomic      bool         `arg:"atomic=False" doc:"Like force. A symlink is always replaced in one step."`
	Backupname  string       `arg:"backupname=None" doc:"Where to move a file or folder that is in the way."`
	NoCopy      bool         `arg:"disallow_copy_and_unlink=False" doc:"Fail if the backup would go to another file system."`
	Makedirs    bool         `arg:"makedirs=False" doc:"Create missing folders."`
	Mode        *files.Mode  `arg:"mode=None" doc:"The mode of the folders that makedirs creates."`
	windowsArgs              //nolint:unused // Binding reads its tags.
	_           call.Ignored `arg:"follow_symlinks=True"`
	_           call.Strays  `arg:"**kwargs"`
}

func symlink(c *state.Context, a *symlinkArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	info, err := files.Lstat(c.Host, a.path())
	if err != nil {
		return result, err
	}
	if a.Inherit && info.Is(files.Link) {
		present := owner.Of(c.Host, info)
		if value.IsNone(a.user()) {
			a.User = present.User
		}
		if value.IsNone(a.Group) {
			a.Group = present.Group
		}
	}
	want, err := a.resolveWhole(c)
	switch {
	case err != nil:
		return result, err
	case info == nil:
		return a.link(c, want, "", fmt.Sprintf("Symlink %s to %s is set for creation", a.Name, a.Target), changed("new", a.Name))
	case !info.Is(files.Link):
		return a.displace(c, want, info)
	}
	target, err := files.Readlink(c.Host, a.path())
	if err != nil {
		return result, err
	}
	if filepath.Clean(target) != filepath.Clean(a.Target) {
		return a.link(c, want, "", fmt.Sprintf("Link %s target is set to be changed to %s", a.Name, a.Target), changed("change", a.Name))
	}
	return a.own(c, want, info)
}

func (a *symlinkArgs) path() string { return strings.TrimRight(a.Name, "/") }

func (a *symlinkArgs) backupPath() string {
	if a.Backupname == "" || strings.Contains(a.Backupname, "/") {
		return a.Backupname
	}
	return filepath.Join(filepath.Dir(a.path()), a.Backupname)
}

func ownership(o owner.Owner) string { return value.Str(o.User) + ":" + value.Str(o.Group) }

func (a *symlinkArgs) own(c *state.Context, want owner.Owner, info *files.Info) (state.Result, error) {
	if want.Unmet(info).IsZero() {
		return c.Unchanged("Symlink %s is present and owned by %s", "The symlink %[1]s is present", a.Name, ownership(want)), nil
	}
	present, update := ownership(owner.Of(c.Host, info)), []files.Update{{Path: a.path(), Attrs: want.Attrs}}
	return c.Change(state.Change{
		Comment: fmt.Sprintf("The symlink %s is present, but the ownership of the symlink would be changed from %s to %s", a.Name, present, ownership(want)),
		Changes: changed("ownership", present),
		Expect:  func(f *system.Forecast) { files.ExpectUpdates(f, update) },
		Apply: func(w system.Writer) (state.Result, error) {
			done := state.Done("Set ownership of symlink %s to %s", a.Name, ownership(want))
			return done.With(changed("ownership", ownership(want))), files.ApplyUpdates(w, update)
		},
	})
}

func (a *symlinkArgs) displace(c *state.Context, want owner.Owner, info *files.Info) (state.Result, error) {
	backup := a.backupPath()
	switch {
	case backup == "" && info.Is(files.Folder):
		return state.Result{}, system.InTheWay("Directory exists where the symlink %s should be; backupname would move it away", a.Name)
	case backup == "" && !a.Force && !a.Atomic:
		return state.Result{}, system.InTheWay("File exists where the symlink %s should be", a.Name)
	case backup != "" && !filepath.IsAbs(backup):
		return state.Fail("Backupname must be an absolute path or a file name: %s", backup), nil
	}
	if backup != "" {
		if taken, err := files.Lstat(c.Host, backup); err != nil || taken != nil && !a.Force {
			return state.Result{}, cmp.Or(err, system.InTheWay("Symlink & backup dest exists and Force not set. %s -> %s - backup: %s", a.Name, a.Target, backup))
		}
		if home, _ := files.Stat(c.Host, filepath.Dir(backup)); a.NoCopy && home != nil && home.Device != info.Device {
			return state.Fail("Unable to rename %s to backup %s, which is on another file system", a.Name, backup), nil
		}
	}
	return a.link(c, want, backup, fmt.Sprintf("The file or directory %s is set for removal to make way for a new symlink targeting %s", a.Name, a.Target), nil)
}

func (a *symlinkArgs) link(c *state.Context, want owner.Owner, backup, dryComment string, predicted *value.Dict) (state.Result, error) {
	path, folderAttrs := a.path(), want.Moded(a.Mode).Attrs
	folder, lacksFolder := foldersFor(c, path)
	if lacksFolder && a.Makedirs {
		dryComment += "\n" + folder + " will be created"
	} else if lacksFolder {
		dryComment += "\nDirectory " + folder + " for symlink is not present"
	}
	return c.Change(state.Change{
		Comment: dryComment,
		Changes: predicted,
		Expect: func(f *system.Forecast) {
			if files.ExpectDirs(f, folder, folderAttrs); backup != "" {
				files.ExpectRename(f, path, backup)
			}
			files.ExpectSymlink(f, a.Target, path, want.Attrs)
		},
		Apply: func(w system.Writer) (done state.Result, err error) {
			done = state.Done("Created new symlink %s -> %s", a.Name, a.Target).With(changed("new", a.Name))
			create := func() error { return files.Symlink(w, a.Target, path, want.Attrs) }
			switch {
			case lacksFolder && !a.Makedirs:
				return state.Fail("Directory %s for symlink is not present", folder), nil
			case lacksFolder:
				err = files.MakeDirs(w, folder, folderAttrs)
			case backup != "":
				return done, moveToBackup(w, path, backup, create)
			case a.Force && filepath.IsAbs(a.backupPath()):
				err = files.FinishMoveOver(w, a.backupPath())
			}
			if err == nil {
				err = create()
			}
			return done, err
		},
	})
}

func moveToBackup(w system.Writer, path, backup string, create func() error) error {
	if files.IsDir(w.Host(), path) && !files.Within(path, filepath.Clean(backup)) { // Salt makes the parents of a folder's backup, and not of a file's.
		if err := files.MakeDirs(w, filepath.Dir(backup), files.Attrs{}); err != nil {
			return err
		}
	}
	return files.MakeWay(w, path, backup, create)
}
