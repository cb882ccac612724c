package files

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Rename moves a file, a symlink or a folder, also to another file system. It
// replaces a file at to.
func Rename(w system.Writer, from, to string) error {
	return move(w, from, to, RenameAtOnce, RenameAtOnce)
}

// MoveOver is Rename, but replaces whatever is at to.
func MoveOver(w system.Writer, from, to string) error {
	if err := CheckApart(w.Host(), from, to); err != nil {
		return err
	}
	source, _ := Lstat(w.Host(), from)
	target, _ := Lstat(w.Host(), to)
	if same, err := oneEntry(from, to); err == nil && !same && source.Is(Regular) && source.Links > 1 && source.SameFile(target) {
		return Remove(w, from) // A rename leaves both of two hard links.
	}
	return move(w, from, to, renameOver, swapOver)
}

// MakeWay is MoveOver, for create to make from anew. If that fails, the old one moves back.
func MakeWay(w system.Writer, from, to string, create func() error) error {
	if err := MoveOver(w, from, to); err != nil {
		return err
	}
	if err := create(); err != nil {
		return errors.Join(err, Rename(w, to, from))
	}
	return nil
}

// FinishMoveOver removes what was at to, if a MoveOver was killed after it had replaced that.
func FinishMoveOver(w system.Writer, to string) error {
	if moved, _ := Lstat(w.Host(), to); moved == nil {
		return nil
	}
	return discard(Supplanted(to))
}

// CopyOver is CopyTree, but wholly or not at all, and in place of whatever is at to.
func CopyOver(w system.Writer, from, to string, attrs func(*Info) Attrs) error {
	if err := CheckCopy(w.Host(), from, to); err != nil {
		return err
	}
	if isChild(w.Host(), from, to) {
		return copyWhole(w, from, to, attrs, swapOver, filepath.Base(to), filepath.Base(stagedCopy(to)), filepath.Base(Supplanted(to)))
	}
	return copyWhole(w, from, to, attrs, swapOver)
}

// CheckCopy is CheckApart, but a folder's copy may be a folder right inside it.
func CheckCopy(h *system.Host, from, to string) error {
	target, err := Lstat(h, to)
	if IsDir(h, from) && (target == nil || target.Is(Folder)) && isChild(h, from, to) {
		return err
	}
	return CheckApart(h, from, to)
}

func isChild(h *system.Host, folder, path string) bool {
	parent, entry := LeadsTo(h, folder), LeadsTo(h, path)
	return entry != parent && filepath.Dir(entry) == parent && entry == entryOf(h, path)
}

// CheckApart refuses to put a folder inside itself, to replace one with what
// lies in it or round it, and to replace a file with a link to it.
func CheckApart(h *system.Host, from, to string) error {
	source, _ := Lstat(h, from)
	target, err := Lstat(h, to)
	realFrom, realTo := LeadsTo(h, from), LeadsTo(h, to)
	switch {
	case source.Is(Folder) && !target.Is(Folder) && Within(realFrom, entryOf(h, to)):
		return system.InTheWay("cannot put %s inside itself, as %s", from, to)
	case source.Is(Link) && (target.Is(Folder) || target.Is(Regular)) && realFrom == realTo:
		return system.InTheWay("cannot replace %s with %s, which is a link to it", to, from)
	case target.Is(Folder) && (Within(realTo, realFrom) || Within(realTo, entryOf(h, from)) || Within(realFrom, realTo)):
		return system.InTheWay("cannot replace %s with %s, as one holds the other", to, from)
	}
	return err
}

type renamer func(w system.Writer, from, to string) error

// RenameAtOnce is Rename, but fails where that would copy.
func RenameAtOnce(w system.Writer, from, to string) error {
	return renameBy(w, from, to, unix.Renameat)
}

func renameBy(w system.Writer, from, to string, call func(int, string, int, string) error) error {
	return at("move", from, false, func(source *place) error {
		return at("create", to, false, func(p *place) error {
			flushLater(w.Host(), p, 0)
			return call(source.folder, source.name, p.folder, p.name)
		})
	})
}

func renameOver(w system.Writer, from, to string) error {
	rename := func() error { return RenameAtOnce(w, from, to) }
	err := rename()
	for _, inTheWay := range []error{unix.ENOTEMPTY, unix.EEXIST, unix.EISDIR, unix.ENOTDIR} {
		if errors.Is(err, inTheWay) {
			return Supplant(w, []string{to}, rename)
		}
	}
	if err != nil {
		return err
	}
	return discard(Supplanted(to))
}

// swapOver is renameOver for a hidden copy. Where the file system can, to is never absent.
func swapOver(w system.Writer, staged, to string) error {
	exchange := func(folder int, name string, otherFolder int, other string) error {
		return unix.Renameat2(folder, name, otherFolder, other, unix.RENAME_EXCHANGE)
	}
	if err := refuseMounts(w.Host(), to); err != nil {
		return fmt.Errorf("cannot remove %s: %w", to, err)
	}
	if renameBy(w, staged, to, exchange) != nil {
		return renameOver(w, staged, to)
	}
	if err := unflushedOf(w.Host()).flush(); err != nil {
		return err
	}
	return discardOld(to, staged)
}

// move tries rename, and across file systems has settle put a copy in place.
func move(w system.Writer, from, to string, rename, settle renamer) error {
	// New files are remembered by their paths, which are about to change.
	if err := unflushedOf(w.Host()).flush(); err != nil {
		return err
	}
	if same, err := oneEntry(from, to); same || err != nil {
		return err
	}
	if err := rename(w, from, to); !errors.Is(err, unix.EXDEV) {
		return err
	}
	if err := refuseMounts(w.Host(), from); err != nil {
		return fmt.Errorf("cannot move %s: %w", from, err)
	}
	if err := copyWhole(w, from, to, keptAttrs(w.Host(), to), settle); err != nil {
		return err
	}
	if err := unflushedOf(w.Host()).flush(); err != nil {
		return err
	}
	// The original goes in one step, or a later run could move what is left of it over the copy.
	if err := Supplant(w, []string{from}, func() error { return nil }); err != nil {
		return fmt.Errorf("%s was copied to %s, but: %w", from, to, err)
	}
	return nil
}

// oneEntry reports whether two paths are one name in one folder, as through a bind
// mount. A move from one to the other would remove its own copy.
func oneEntry(from, to string) (same bool, err error) {
	err = at("move", from, false, func(source *place) error {
		return at("create", to, false, func(p *place) error {
			home, _ := statAt(source.folder, "")
			other, _ := statAt(p.folder, "")
			same = source.info != nil && source.name == p.name && home.SameFile(other)
			return nil
		})
	})
	return same, err
}

func stagedCopy(to string) string { return hiddenBeside(to, "-new") }

func copyWhole(w system.Writer, from, to string, attrs func(*Info) Attrs, settle renamer, leftOut ...string) error {
	staged := stagedCopy(to)
	err := discard(staged)
	if err == nil && labelsByName() && IsDir(w.Host(), from) && !IsLink(w.Host(), from) {
		err = labelledFolder(w, staged, to)
	}
	if err == nil {
		err = copyTreeBut(w, from, staged, attrs, leftOut...)
	}
	if err == nil {
		err = unflushedOf(w.Host()).flush()
	}
	if err == nil {
		err = settle(w, staged, to)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot copy %s to %s: %w", from, to, err), discard(staged))
	}
	return nil
}

// labelledFolder makes a folder with the SELinux label that one named like has, or would get.
func labelledFolder(w system.Writer, path, like string) error {
	private := Attrs{}.WithMode(0o700)
	switch taken, err := Lstat(w.Host(), like); {
	case err != nil:
		return err
	case taken == nil:
		if err := MakeDirs(w, like, private); err != nil {
			return err
		}
		return RenameAtOnce(w, like, path)
	case !taken.Is(Folder):
		return nil
	}
	label, err := Label(w.Host(), like)
	if label == "" {
		return err
	}
	return errors.Join(MakeDirs(w, path, private), SetLabel(w, path, label))
}
