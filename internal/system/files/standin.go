package files

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// ResistsRenaming reports whether a program that renames a new file over this one would
// fail, as at a bind mount, or lose something, such as an ACL. Programs see to SELinux's label.
func ResistsRenaming(path string) bool {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &st) == nil && st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return true
	}
	return slices.ContainsFunc(xattrNames(path), func(name string) bool { return !strings.HasPrefix(name, "security.") })
}

func xattrNames(path string) []string {
	buffer := make([]byte, mostXattrBytes)
	n, _ := unix.Llistxattr(path, buffer)
	return strings.FieldsFunc(string(buffer[:max(n, 0)]), func(r rune) bool { return r == 0 })
}

// WithStandIns lets a program work on copies of some regular files under root, laid out alike in a
// private folder. Then it makes each of the program's changes under root, as Write would.
func WithStandIns(w system.Writer, root string, names []string, work func(folder string) error) error {
	// The temporary file's lock covers the folder, so the next run can clear what a killed one left.
	return WithTemp(w, "", ".copies", Content{}, Attrs{}, func(lock string) (err error) {
		folder := lock + ".d"
		if err := cmp.Or(RemoveAll(w, folder), os.Mkdir(folder, 0o700)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, RemoveAll(w, folder)) }()
		copies := map[string]*Info{}
		for _, name := range names {
			if copies[name], err = standIn(w, filepath.Join(root, name), filepath.Join(folder, name)); err != nil {
				return err
			}
		}
		if err := work(folder); err != nil {
			return err
		}
		return adopt(w, root, folder, copies)
	})
}

func standIn(w system.Writer, from, to string) (*Info, error) {
	if err := MakeDirs(w, filepath.Dir(to), Attrs{}); err != nil {
		return nil, err
	}
	err := CopyTree(w, from, to, func(info *Info) Attrs {
		attrs := keptAttrs(w.Host(), to)(info)
		if slices.Contains(xattrNames(from), aclXattr) { // Without the ACL, its mask would open a file made from this one to the group.
			return attrs.WithMode(info.Mode &^ 0o070)
		}
		return attrs
	})
	if err != nil {
		return nil, err
	}
	return Lstat(w.Host(), to)
}

// adopt takes the copies as they were made, by name.
func adopt(w system.Writer, root, folder string, copies map[string]*Info) error {
	h := w.Host()
	var failure error
	err := Walk(h, folder, func(e Entry, _ int) bool {
		name := strings.TrimPrefix(e.Path, folder+"/")
		was := copies[name]
		delete(copies, name)
		switch to := filepath.Join(root, name); {
		case failure != nil:
		case e.Kind == Folder:
			failure = MakeDirs(w, to, Attrs{})
		case was != nil && e.Kind == Regular:
			failure = adoptFile(w, was, e, to)
		default:
			failure = CopyTree(w, e.Path, to, keptAttrs(h, to))
		}
		return true
	})
	for name := range copies {
		if err == nil && failure == nil {
			failure = Remove(w, filepath.Join(root, name))
		}
	}
	return cmp.Or(failure, err)
}

// adoptFile spares the original of an untouched copy, since another program may have written to it meanwhile.
func adoptFile(w system.Writer, was *Info, is Entry, to string) error {
	attrs := Attrs{}
	if is.Mode != was.Mode {
		attrs = attrs.WithMode(is.Mode)
	} else if was.SameFile(is.Info) && was.Modified.Equal(is.Modified) {
		return nil
	}
	return Write(w, to, OnDisk(is.Path, is.Size), attrs)
}
