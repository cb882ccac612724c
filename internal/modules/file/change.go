package file

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

func changeFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("file.touch", "Creates an empty file, or sets the times of one.", touch),
		call.Declare("file.set_mode", "Sets a file's permissions.", setMode),
		chowner("file.chown", "Sets a file's owner and group.", true),
		chowner("file.lchown", "Sets the owner and group of a file, or of a symlink itself.", false),
		call.Declare("file.chgrp", "Sets a file's group.", chgrp),
		call.Declare("file.chattr", "Adds or removes attributes of files.", chattr),
		call.Declare("file.mkdir", "Creates a folder and its parents.", mkdir),
		call.Declare("file.makedirs", "Creates the folders above a path.", makedirs),
		call.Declare("file.makedirs_perms", "Creates a folder and its parents, by default with mode 0755.", makedirsPerms),
		call.Declare("file.mknod", "Creates a device file or a named pipe.", mknod),
		call.Declare("file.mknod_chrdev", "Creates a character device.", mknodDevice("c")),
		call.Declare("file.mknod_blkdev", "Creates a block device.", mknodDevice("b")),
		call.Declare("file.mknod_fifo", "Creates a named pipe.", mknodPipe),
		call.Declare("file.restorecon", "Gives a path the SELinux labels that the policy has for it.", restorecon),
		call.Declare("file.set_selinux_context", "Sets parts of a file's SELinux context, and gives the whole.", setContext),
		call.Declare("file.symlink", "Creates a symlink.", symlink),
		call.Declare("file.link", "Creates a hard link.", link),
		call.Declare("file.rename", "Gives a file or a folder another path.", rename),
		call.Declare("file.move", "Moves a file or a folder, also into a folder.", move),
		call.Declare("file.copy", "Copies a file or a folder, with its owner and mode.", copyPath),
		call.Declare("file.remove", "Removes a path with all under it, and says whether it was there.", remove),
		call.Declare("file.rmdir", "Removes a folder if it is empty.", rmdir),
	}
}

func touch(c *minion.Context, a *struct {
	nodeArgs
	Atime *float64 `arg:"atime=None" doc:"The time of access, in seconds since 1970. By default, now."`
	Mtime *float64 `arg:"mtime=None" doc:"The time of modification. By default, now."`
},
) (value.Value, error) {
	return c.Answer(func(w system.Writer) error { return files.Touch(w, owner.ExpandHome(c.Host, a.Name), a.Atime, a.Mtime) }, value.True)
}

func setMode(c *minion.Context, a *struct {
	pathArgs
	Mode files.Mode `arg:"mode" doc:"The permissions, such as '0644'."`
},
) (value.Value, error) {
	return c.Answer(func(w system.Writer) error { return files.SetAttrs(w, a.path(c), files.Attrs{Mode: &a.Mode}) }, value.String(a.Mode.String()))
}

func chown(c *minion.Context, path string, user, group value.Value, follow bool) (value.Value, error) {
	want, err := owner.Resolve(c.Host, user, group)
	if err != nil {
		return nil, err
	}
	if info, err := files.Lstat(c.Host, path); info == nil {
		return nil, cmp.Or(err, system.Missing("File not found: %s", path))
	}
	update := files.Update{Path: path, Attrs: want.Attrs, Follow: follow && files.Exists(c.Host, path)}
	return c.Answer(func(w system.Writer) error { return files.ApplyUpdates(w, []files.Update{update}) }, nil)
}

func chowner(name, doc string, follow bool) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *struct {
		pathArgs
		User  value.Value `arg:"user" doc:"The owner."`
		Group value.Value `arg:"group" doc:"The group."`
	},
	) (value.Value, error) {
		return chown(c, a.path(c), a.User, a.Group, follow)
	})
}

func chgrp(c *minion.Context, a *struct {
	pathArgs
	Group value.Value `arg:"group" doc:"The group."`
},
) (value.Value, error) {
	return chown(c, a.path(c), nil, a.Group, true)
}

func remove(c *minion.Context, a *struct {
	pathArgs
	_ call.Ignored `arg:"force=False"`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	path = strings.TrimRight(path, "/")
	if info, err := files.Lstat(c.Host, path); info == nil {
		return value.False, err
	}
	return c.Answer(func(w system.Writer) error { return files.RemoveAll(w, path) }, value.True)
}

func rmdir(c *minion.Context, a *struct {
	pathArgs
	Recurse   bool `arg:"recurse=False" doc:"Remove the empty folders inside first."`
	Verbose   bool `arg:"verbose=False" doc:"Return what was removed, and what was not."`
	OlderThan int  `arg:"older_than=None" doc:"Only folders last modified more than this many days ago."`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	empty, left, err := files.EmptyFolders(c.Host, path, a.Recurse, a.OlderThan)
	if err != nil {
		return nil, err
	}
	var result value.Value = value.Bool(len(left) == 0)
	if a.Verbose {
		failures := value.NewList()
		for _, folder := range left {
			failures.Append(value.StringList(folder, "[Errno 39] Directory not empty: "+value.Repr(value.String(folder))))
		}
		result = value.NewDict().Set("deleted", value.StringList(empty...)).Set("errors", failures).Set("result", result)
	}
	return c.Answer(func(w system.Writer) error { return files.RemoveEach(w, empty) }, result)
}
