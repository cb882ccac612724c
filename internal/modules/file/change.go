package file

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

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
	return change(c, value.True, func(w system.Writer) error { return files.Touch(w, owner.ExpandHome(c.Host, a.Name), a.Atime, a.Mtime) })
}

func setMode(c *minion.Context, a *struct {
	pathArgs
	Mode files.Mode `arg:"mode" doc:"The permissions, such as '0644'."`
},
) (value.Value, error) {
	return change(c, value.String(a.Mode.String()), func(w system.Writer) error { return files.SetAttrs(w, a.path(c), files.Attrs{Mode: &a.Mode}) })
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
	return change(c, nil, func(w system.Writer) error { return files.ApplyUpdates(w, []files.Update{update}) })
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

func chattr(c *minion.Context, a *struct {
	Paths      []string         `arg:"*files" doc:"The files."`
	Operator   string           `arg:"operator" doc:"add or remove."`
	Attributes string           `arg:"attributes" doc:"The letters of chattr."`
	_          call.Unsupported `arg:"flags=None"`
	_          call.Unsupported `arg:"version=None"`
},
) (value.Value, error) {
	letters := map[string]string{a.Operator: a.Attributes}
	if a.Operator != "add" && a.Operator != "remove" {
		return nil, call.BadArgument("operator", "the operator must be add or remove")
	}
	return change(c, value.True, func(w system.Writer) error {
		for _, path := range a.Paths {
			if err := files.ChangeFlags(w, path, letters["add"], letters["remove"]); err != nil {
				return err
			}
		}
		return nil
	})
}

type attrsArgs struct {
	User  value.Value `arg:"user=None" doc:"The owner."`
	Group value.Value `arg:"group=None" doc:"The group."`
	Mode  *files.Mode `arg:"mode=None" doc:"The permissions."`
}

func (a *attrsArgs) makeDirs(c *minion.Context, folder string, result value.Value) (value.Value, error) {
	want, err := owner.Resolve(c.Host, a.User, a.Group)
	if err != nil {
		return nil, err
	}
	return change(c, result, func(w system.Writer) error {
		return files.MakeDirs(w, owner.ExpandHome(c.Host, folder), want.Moded(a.Mode).Attrs)
	})
}

func mkdir(c *minion.Context, a *struct {
	Path string `arg:"dir_path" doc:"The folder."`
	attrsArgs
},
) (value.Value, error) {
	return a.makeDirs(c, a.Path, value.True)
}

func makedirs(c *minion.Context, a *struct {
	pathArgs
	attrsArgs
},
) (value.Value, error) {
	folder := filepath.Dir(a.path(c))
	if files.IsDir(c.Host, folder) {
		return value.String("Directory '" + folder + "' already exists"), nil
	}
	return a.makeDirs(c, folder, nil)
}

func makedirsPerms(c *minion.Context, a *struct {
	nodeArgs
	attrsArgs
},
) (value.Value, error) {
	a.Mode = cmp.Or(a.Mode, new(files.Mode(0o755)))
	return a.makeDirs(c, a.Name, nil)
}

func mknod(c *minion.Context, a *struct {
	nodeArgs
	Type  string `arg:"ntype" doc:"c, b or p."`
	Major int    `arg:"major=0" doc:"The device's major number."`
	Minor int    `arg:"minor=0" doc:"The device's minor number."`
	attrsArgs
},
) (value.Value, error) {
	kind, title, kindErr := files.NodeKind(a.Type)
	want, err := owner.Resolve(c.Host, a.User, a.Group)
	if err = cmp.Or(kindErr, err); err != nil {
		return nil, err
	}
	result := value.NewDict().Set("name", value.String(a.Name)).Set("changes", value.NewDict().Set("new", value.String(title+" "+a.Name+" created."))).
		Set("comment", value.String("")).Set("result", value.True)
	return change(c, result, func(w system.Writer) error {
		if err := files.MakeDirs(w, filepath.Dir(a.Name), want.Attrs); err != nil {
			return err
		}
		device := unix.Mkdev(uint32(a.Major), uint32(a.Minor)) //nolint:gosec // The kernel checks them.
		return files.MakeNode(w, a.Name, kind, device, want.WithMode(*cmp.Or(a.Mode, new(files.Mode(0o600)))))
	})
}

type linkArgs struct {
	Target string `arg:"src" doc:"What the link leads to."`
	pathArgs
}

func symlink(c *minion.Context, a *struct {
	linkArgs
	Force  bool         `arg:"force=False" doc:"Replace a file or symlink."`
	Atomic bool         `arg:"atomic=False" doc:"Like force. It is always replaced in one step."`
	_      call.Ignored `arg:"follow_symlinks=True"`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	if target, err := files.Readlink(c.Host, path); err == nil && filepath.Clean(target) == filepath.Clean(a.Target) {
		return value.True, nil
	}
	if taken, _ := files.Lstat(c.Host, path); taken != nil && !a.Force && !a.Atomic {
		return nil, fmt.Errorf("%s exists; force=True would replace it", path)
	}
	return change(c, value.True, func(w system.Writer) error { return files.Symlink(w, a.Target, path, files.Attrs{}) })
}

func link(c *minion.Context, a *linkArgs) (value.Value, error) {
	if taken, _ := files.Lstat(c.Host, a.path(c)); taken != nil {
		return nil, fmt.Errorf("%s exists", a.Path)
	}
	return change(c, value.True, func(w system.Writer) error { return files.HardLink(w, owner.ExpandHome(c.Host, a.Target), a.path(c)) })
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
	return change(c, value.True, func(w system.Writer) error { return files.RemoveAll(w, path) })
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
	return change(c, result, func(w system.Writer) error { return files.RemoveEach(w, empty) })
}
