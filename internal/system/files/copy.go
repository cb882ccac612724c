package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// CopyTree copies a file, a symlink as it is written, or a folder with all
// under it. Each copy keeps its time and its extended attributes, and gets the attrs for its original.
func CopyTree(w system.Writer, from, to string, attrs func(*Info) Attrs) error {
	return copyTreeBut(w, from, to, attrs)
}

// copyTreeBut leaves out some of the names right inside from. One of them may be to.
func copyTreeBut(w system.Writer, from, to string, attrs func(*Info) Attrs, leftOut ...string) error {
	info, err := Lstat(w.Host(), from)
	if info == nil {
		return errors.Join(err, failed("copy", from, unix.ENOENT))
	}
	if info.Is(Folder) && !slices.Contains(leftOut, filepath.Base(to)) {
		realFrom, _ := Resolve(w.Host(), from)
		if realTo, _ := Resolve(w.Host(), to); realFrom != "" && Within(realFrom, realTo) {
			return fmt.Errorf("cannot copy %s into itself", from)
		}
	}
	return copyEntry(w, Entry{Path: from, Info: info}, to, attrs, leftOut...)
}

func copyEntry(w system.Writer, from Entry, to string, attrs func(*Info) Attrs, leftOut ...string) error {
	h := w.Host()
	switch from.Kind {
	case Regular:
		return copyFile(w, from, to, Options{Attrs: attrs(from.Info)})
	case Link:
		target, err := Readlink(h, from.Path)
		if err != nil {
			return err
		}
		return Symlink(w, target, to, attrs(from.Info))
	case Folder:
		entries, err := ReadDir(h, from.Path)
		if err != nil {
			return err
		}
		merges := IsDir(h, to)
		if err := MakeDirs(w, to, Attrs{}.WithMode(0o700)); err != nil {
			return err
		}
		for _, e := range slices.DeleteFunc(entries, func(e Entry) bool { return slices.Contains(leftOut, e.Name) }) {
			if err := copyEntry(w, e, filepath.Join(to, e.Name), attrs); err != nil {
				return err
			}
		}
		if !merges {
			err = at("copy", from.Path, false, func(original *place) error {
				return openedFor(unix.O_RDONLY, "create", to, func(fd int) error { return carryXattrs(original, fd, false) })
			})
		}
		return errors.Join(err, SetTimes(w, to, from.Accessed, from.Modified), SetAttrs(w, to, attrs(from.Info).Or(Attrs{Mode: &from.Mode})))
	default:
		return MakeNode(w, to, from.Kind, from.Special, attrs(from.Info))
	}
}

// Backup copies a regular file, with its owner, mode and time, over whatever is at to.
func Backup(w system.Writer, path, to string) error {
	info, err := Stat(w.Host(), path)
	if info == nil {
		return err
	}
	actual, err := Resolve(w.Host(), path)
	if err != nil {
		return err
	}
	return copyFile(w, Entry{Path: actual, Info: info}, to, Options{Attrs: keptAttrs(w.Host(), to)(info), ownACL: true})
}

// copyFile takes the ACL along too: without it, the mode would open the file to its whole group.
func copyFile(w system.Writer, from Entry, to string, o Options) error {
	original, err := locate(from.Path, false)
	if err != nil {
		return failed("copy", from.Path, err)
	}
	defer original.close()
	o.Fresh, o.Modified, o.original = true, from.Modified, original
	return WriteWith(w, to, ContentOf(w.Host(), from.Path, from.Info), o)
}

// keptAttrs gives a copy at to the attrs of its original, as far as this user can.
func keptAttrs(h *system.Host, to string) func(*Info) Attrs {
	if os.Geteuid() == 0 {
		return (*Info).Attrs
	}
	groups, _ := os.Getgroups()
	groups = append(groups, os.Getegid())
	if home, _ := Stat(h, filepath.Dir(to)); home != nil && home.Mode&unix.S_ISGID != 0 {
		groups = append(groups, home.GID)
	}
	return func(info *Info) Attrs {
		attrs := info.Attrs()
		if info.UID != os.Geteuid() {
			attrs = Attrs{GID: attrs.GID}.WithMode(*attrs.Mode &^ unix.S_ISUID)
		}
		if mode := *attrs.Mode; !slices.Contains(groups, info.GID) { // Another group gets no more than all others had.
			attrs = Attrs{UID: attrs.UID}.WithMode(mode&^(unix.S_ISGID|0o070) | mode&(mode<<3)&0o070)
		}
		return attrs
	}
}
