package files

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"pinch/internal/cores"
	"pinch/internal/system"
)

// Update is one change of owner or mode.
type Update struct {
	Path string
	Attrs
	// Follow changes the target of a symlink, not the link.
	Follow bool
	// Lacked, if set, receives those of Attrs that the file lacked. It is for a file that nobody has examined.
	Lacked *Attrs
}

// changes reports whether the file lacks anything, and notes what.
func (u *Update) changes(info *Info) bool {
	unmet := u.Unmet(info)
	if u.Lacked != nil && !unmet.IsZero() {
		*u.Lacked = unmet
	}
	return !unmet.IsZero()
}

// ApplyUpdates makes many changes, given in the order of Walk. A folder gets
// its new owner only after its content, and what has vanished is passed over.
func ApplyUpdates(w system.Writer, updates []Update) error {
	// A batch has neighbours in one folder, which is opened once for them all.
	var batches [][]Update
	var singles []Update
	start := 0
	for i, u := range updates {
		var next Update
		if i+1 < len(updates) {
			next = updates[i+1]
		}
		folder, name := filepath.Split(u.Path)
		nextFolder, _ := filepath.Split(next.Path)
		switch {
		case u.Follow || name == "" || Within(u.Path, next.Path):
			batches, singles, start = append(batches, updates[start:i]), append(singles, u), i+1
		case folder != nextFolder:
			batches, start = append(batches, updates[start:i+1]), i+1
		}
	}
	batches = append(batches, updates[start:])
	failures := make([]error, len(batches))
	cores.Each(len(batches), func(i int) { failures[i] = applyBatch(w.Host(), batches[i]) })
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	for _, u := range slices.Backward(singles) {
		if err := unlessAbsent(at(setAttrsAction, u.Path, u.Follow, func(p *place) error {
			if p.info == nil || !u.changes(p.info) {
				return nil
			}
			return p.setAttrs(u.Attrs)
		})); err != nil {
			return err
		}
	}
	return nil
}

func applyBatch(h *system.Host, batch []Update) error {
	if err := interrupted(h); err != nil || len(batch) == 0 {
		return err
	}
	p, err := locate(batch[0].Path, false)
	if err != nil {
		return unlessAbsent(failed(setAttrsAction, batch[0].Path, err))
	}
	defer p.close()
	home, _ := statAt(p.folder, "")
	// In a folder that no other user can write to, nothing is planted or swapped.
	closed := home != nil && trusted(home.UID) && home.Mode&0o022 == 0
	for _, u := range batch {
		p.name, p.path = filepath.Base(u.Path), u.Path
		switch {
		case u.Mode != nil:
			err = p.update(&u)
		case closed:
			err = p.chownByName(&u)
		default:
			if err = p.chownSoleName(&u); errors.Is(err, unix.EMLINK) || errors.Is(err, unix.EINTR) {
				err = p.update(&u)
			}
		}
		if err = unlessAbsent(err); err != nil {
			return failed(setAttrsAction, u.Path, err)
		}
	}
	return nil
}

// update is setAttrs for a place that has not been described yet.
func (p *place) update(u *Update) error {
	fd, err := unix.Openat(p.folder, p.name, pathOnly, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if p.info, err = statAt(fd, ""); p.info == nil || !u.changes(p.info) {
		return err
	}
	return p.setAttrsOf(fd, u.Attrs)
}
