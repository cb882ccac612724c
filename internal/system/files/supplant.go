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
	path, aside := filepath.Clean(paths[0]), Supplanted(paths[0])
	if err := discard(aside); err != nil {
		return err
	}
	err := RenameAtOnce(w, path, aside)
	kept := err == nil
	if errors.Is(err, unix.EXDEV) { // overlayfs cannot rename a folder of a lower layer.
		err = RemoveAll(w, path)
	}
	if unlessAbsent(err) != nil {
		return fmt.Errorf("cannot replace %s: %w", path, err)
	}
	if err = Supplant(w, paths[1:], create); !kept {
		return err
	}
	if err == nil {
		err = unflushedOf(w.Host()).flush() // The new must be on disk before the old goes.
	}
	if err != nil {
		return errors.Join(err, discard(path), RenameAtOnce(w, aside, path))
	}
	return discard(aside)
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
