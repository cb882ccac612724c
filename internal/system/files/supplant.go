package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// A folder cannot be renamed over another, nor written in one step. So a new one
// is made under a hidden name, and the old one stays under another until the end.

func hiddenBeside(path, role string) string {
	path = filepath.Clean(path)
	return filepath.Join(filepath.Dir(path), tempName(filepath.Base(path), role))
}

// Supplanted is where a killed run can leave what was at a path.
func Supplanted(path string) string { return hiddenBeside(path, "-old") }

// Supplant has create make some paths anew. What was there comes back if that fails.
func Supplant(w system.Writer, paths []string, create func() error) error {
	if len(paths) == 0 {
		return create()
	}
	path := filepath.Clean(paths[0])
	return withHidingPlace(w, path, func(aside string) error {
		return setAside(w, path, aside, func() error { return Supplant(w, paths[1:], create) })
	})
}

// SupplantIn is Supplant for a program that fills a folder, and needs it empty of
// the clutter. If create fails and says that it left its work half done, that goes too.
func SupplantIn(w system.Writer, folder string, clutter []string, create func() (halfDone bool, err error)) error {
	fill := func() error { return undoOnFailure(w, folder, create) }
	if len(clutter) == 0 {
		return fill()
	}
	folder, err := Resolve(w.Host(), folder)
	if err != nil {
		return err
	}
	return withHidingPlace(w, folder, func(aside string) error {
		if MakeDirs(w, aside, Attrs{}.WithMode(0o700)) != nil { // Only the folder itself is this user's.
			aside = ""
		}
		for _, path := range clutter {
			rest, hidden := fill, ""
			if aside != "" {
				hidden = filepath.Join(aside, filepath.Base(path))
			}
			fill = func() error { return setAside(w, path, hidden, rest) }
		}
		return errors.Join(fill(), Remove(w, aside))
	})
}

func undoOnFailure(w system.Writer, folder string, create func() (bool, error)) error {
	existing, _ := Lstat(w.Host(), folder)
	before, _ := ReadDir(w.Host(), folder)
	halfDone, err := create()
	if !halfDone || len(before) > 0 { // What another wrote there is not ours to remove.
		return err
	}
	if existing == nil {
		return errors.Join(err, discard(folder))
	}
	after, _ := ReadDir(w.Host(), folder)
	for _, e := range after {
		err = errors.Join(err, discard(e.Path))
	}
	return err
}

// withHidingPlace hands use a free name beside path. What a killed run hid
// may be the only whole copy, so it stays until use succeeds.
func withHidingPlace(w system.Writer, path string, use func(aside string) error) error {
	first, second := Supplanted(path), hiddenBeside(path, "-old2")
	if taken, _ := Lstat(w.Host(), first); taken == nil {
		return use(first)
	}
	err := discard(second)
	if err == nil {
		err = use(second)
	}
	if err != nil {
		return fmt.Errorf("%w; what an earlier run moved away from %s is still in %s", err, path, first)
	}
	return discard(first)
}

// setAside keeps path under another name while create runs. Where it cannot, it removes it.
func setAside(w system.Writer, path, aside string, create func() error) error {
	err := refuseMounts(w.Host(), path)
	if err == nil && aside != "" {
		err = RenameAtOnce(w, path, aside)
	}
	kept := err == nil && aside != ""
	if errors.Is(err, unix.EXDEV) || err == nil && !kept { // overlayfs cannot rename a folder of a lower layer.
		err = RemoveAll(w, path)
	} else if errors.Is(err, unix.EACCES) && Remove(w, path) == nil { // Another user's folder cannot move, but can go if it is empty.
		err = nil
	}
	if unlessAbsent(err) != nil {
		return fmt.Errorf("cannot remove %s: %w", path, err)
	}
	if err = create(); !kept {
		return err
	}
	if err == nil {
		err = unflushedOf(w.Host()).flush() // The new must be on disk before the old goes.
	}
	if err != nil {
		return errors.Join(err, discard(path), RenameAtOnce(w, aside, path))
	}
	return discardOld(path, aside)
}

func discardOld(path, aside string) error {
	if err := discard(aside); err != nil {
		return fmt.Errorf("%s was changed as asked, but the old one is left: %w", path, err)
	}
	return nil
}

// discard removes what is of no more use, in spite of an interrupt and of read-only folders.
func discard(path string) error {
	return unlessAbsent(at("remove", path, false, func(p *place) error {
		if p.info == nil {
			return nil
		}
		return p.removeAll(func(folder *place) error {
			if os.Geteuid() != 0 {
				_ = folder.setAttrs(Attrs{}.WithMode(0o700)) // The removal reports what is amiss.
			}
			return nil
		})
	}))
}
