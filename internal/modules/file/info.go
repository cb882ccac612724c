package file

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

func infoFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("file.open_files", "Lists the processes that have each open file.", openFiles),
		isKind("file.file_exists", "a regular file", files.Regular),
		isKind("file.directory_exists", "a folder", files.Folder),
		isNode("file.is_chrdev", "a character device", files.CharDevice),
		isNode("file.is_blkdev", "a block device", files.BlockDevice),
		isNode("file.is_fifo", "a named pipe", files.Pipe),
		call.Declare("file.is_link", "Says whether a path is a symlink.", isLink),
		call.Declare("file.is_hardlink", "Says whether a file has more than one name.", isHardlink),
		call.Declare("file.access", "Says whether a path exists (f), or may be read (r), written (w) or run (x).", access),
		call.Declare("file.stats", "Describes a file.", stats),
		call.Declare("file.lstat", "Returns the numbers of lstat(2), or nothing.", lstat),
		call.Declare("file.statvfs", "Returns the numbers of statvfs(3) for a file system.", statvfs),
		call.Declare("file.get_devmm", "Returns a device's major and minor number.", deviceNumbers),
		oneStat("uid", "the ID of a file's owner"),
		oneStat("gid", "the ID of a file's group"),
		oneStat("user", "the name of a file's owner"),
		oneStat("group", "the name of a file's group"),
		oneStat("mode", "a file's permissions"),
		call.Declare("file.user_to_uid", "Returns a user's ID, or ''.", userToUID),
		call.Declare("file.group_to_gid", "Returns a group's ID, or ''.", groupToGID),
		call.Declare("file.uid_to_user", "Returns a user's name, or the ID if it has none.", uidToUser),
		call.Declare("file.gid_to_group", "Returns a group's name, or the ID if it has none.", gidToGroup),
		call.Declare("file.readlink", "Returns where a symlink points.", readlink),
		call.Declare("file.lsattr", "Returns a file's attributes, in the letters of lsattr.", lsattr),
		call.Declare("file.get_selinux_context", "Returns a file's SELinux context.", selinuxContext),
	}
}

type nodeArgs struct {
	Name string `arg:"name" doc:"The path."`
}

func isKind(name, what string, kind files.Kind) *minion.Function {
	return call.Declare(name, "Says whether a path leads to "+what+".", func(c *minion.Context, a *pathArgs) (value.Value, error) {
		info, _ := files.Stat(c.Host, a.path(c))
		return value.Bool(info.Is(kind)), nil
	})
}

func isNode(name, what string, kind files.Kind) *minion.Function {
	return call.Declare(name, "Says whether a path leads to "+what+".", func(c *minion.Context, a *nodeArgs) (value.Value, error) {
		info, err := files.Stat(c.Host, owner.ExpandHome(c.Host, a.Name))
		return value.Bool(info.Is(kind)), err
	})
}

func isLink(c *minion.Context, a *struct {
	pathArgs
	_ call.Ignored `arg:"nostat=False"`
},
) (value.Value, error) {
	return value.Bool(files.IsLink(c.Host, a.path(c))), nil
}

func isHardlink(c *minion.Context, a *pathArgs) (value.Value, error) {
	info, _ := files.Lstat(c.Host, a.path(c))
	return value.Bool(info != nil && info.Links > 1), nil
}

func access(c *minion.Context, a *struct {
	pathArgs
	Mode string `arg:"mode" doc:"f, r, w or x."`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	bits, ok := map[string]uint32{"f": 0, "0": 0, "r": 4, "4": 4, "w": 2, "2": 2, "x": 1, "1": 1}[a.Mode]
	if !ok {
		return nil, call.BadArgument("mode", "the mode must be f, r, w or x")
	}
	return value.Bool(unix.Access(path, bits) == nil), nil
}

func seconds(t time.Time) value.Value {
	return value.Float(float64(t.Unix()) + 1e-9*float64(t.Nanosecond()))
}

func number(n uint64) value.Value { return value.Int(n) } //nolint:gosec // No count of a file system needs the last bit.

// realPath follows every symlink that it can.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return path
}

func describe(c *minion.Context, path string, follow bool) (*value.Dict, error) {
	info, err := files.Lstat(c.Host, path)
	if info == nil {
		return nil, cmp.Or(err, system.Missing("Path not found: %s", path))
	}
	target, _ := filepath.Abs(path)
	if follow {
		followed, _ := files.Stat(c.Host, path)
		info, target = cmp.Or(followed, info), realPath(path)
	}
	kind := map[files.Kind]string{
		files.Folder: "dir", files.Link: "link", files.Pipe: "pipe", files.Socket: "socket", files.CharDevice: "char", files.BlockDevice: "block",
	}[info.Kind]
	return value.NewDict().Set("inode", number(info.Inode)).Set("uid", value.Int(info.UID)).Set("gid", value.Int(info.GID)).
		Set("group", owner.GroupName(c.Host, info.GID)).Set("user", owner.UserName(c.Host, info.UID)).
		Set("atime", seconds(info.Accessed)).Set("mtime", seconds(info.Modified)).Set("ctime", seconds(info.Changed)).
		Set("size", value.Int(info.Size)).Set("mode", value.String(info.Mode.String())).
		Set("type", value.String(cmp.Or(kind, "file"))).Set("target", value.String(target)), nil
}

type followArgs struct {
	Follow bool `arg:"follow_symlinks=True" doc:"Describe the target of a symlink."`
}

func stats(c *minion.Context, a *struct {
	pathArgs
	HashType string `arg:"hash_type=None" doc:"Also give this hash, as sum."`
	followArgs
},
) (value.Value, error) {
	found, err := describe(c, a.path(c), a.Follow)
	if err != nil || a.HashType == "" {
		return found, err
	}
	sum, err := hash(c, a.path(c), a.HashType)
	return found.Set("sum", sum), err
}

func oneStat(key, what string) *minion.Function {
	return call.Declare("file.get_"+key, "Returns "+what+".", func(c *minion.Context, a *struct {
		pathArgs
		followArgs
	},
	) (value.Value, error) {
		found, err := describe(c, a.path(c), a.Follow)
		return found.Get(key), err
	})
}

func lstat(c *minion.Context, a *pathArgs) (value.Value, error) {
	path, err := absolute(c, a.Path)
	info, _ := files.Lstat(c.Host, path)
	if info == nil {
		return value.NewDict(), err
	}
	return value.NewDict().Set("st_atime", seconds(info.Accessed)).Set("st_ctime", seconds(info.Changed)).Set("st_gid", value.Int(info.GID)).
		Set("st_mode", value.Int(info.Kind)|value.Int(info.Mode)).Set("st_mtime", seconds(info.Modified)).
		Set("st_nlink", number(info.Links)).Set("st_size", value.Int(info.Size)).Set("st_uid", value.Int(info.UID)), nil
}

func statvfs(c *minion.Context, a *pathArgs) (value.Value, error) {
	const validFlag = 0x20 // The kernel's mark that it filled in the flags.
	var st unix.Statfs_t
	if err := unix.Statfs(a.path(c), &st); err != nil {
		return nil, fmt.Errorf("cannot examine the file system of %s: %w", a.Path, err)
	}
	return value.NewDict().Set("f_bavail", number(st.Bavail)).Set("f_bfree", number(st.Bfree)).Set("f_blocks", number(st.Blocks)).
		Set("f_bsize", value.Int(st.Bsize)).Set("f_favail", number(st.Ffree)).Set("f_ffree", number(st.Ffree)).Set("f_files", number(st.Files)).
		Set("f_flag", value.Int(st.Flags&^validFlag)).Set("f_frsize", value.Int(st.Frsize)).Set("f_namemax", value.Int(st.Namelen)), nil
}

func deviceNumbers(c *minion.Context, a *nodeArgs) (value.Value, error) {
	info, err := files.Stat(c.Host, a.Name)
	device := cmp.Or(info, &files.Info{}).Special
	return value.Tuple{value.Int(unix.Major(device)), value.Int(unix.Minor(device))}, err
}

func readlink(c *minion.Context, a *struct {
	pathArgs
	Canonicalize bool `arg:"canonicalize=False" doc:"Follow every symlink on the way."`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	target, err := files.Readlink(c.Host, path)
	if a.Canonicalize {
		target = realPath(path)
	}
	return value.String(target), err
}

func lsattr(c *minion.Context, a *pathArgs) (value.Value, error) {
	flags, err := files.Flags(c.Host, a.path(c))
	return value.NewDict().Set(a.Path, value.NewList(slices.Collect(value.String(flags).Iterate())...)), err
}

func selinuxContext(c *minion.Context, a *pathArgs) (value.Value, error) {
	label, err := files.Label(c.Host, a.path(c))
	return value.String(cmp.Or(label, "No selinux context information is available for "+a.Path)), err
}
