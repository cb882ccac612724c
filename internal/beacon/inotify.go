package beacon

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// changeNames are in the order of their bits.
func changeNames() []string {
	return strings.Fields("access modify attrib close_write close_nowrite open moved_from moved_to create delete delete_self move_self - unmount q_overflow ignored")
}

// watchedPath is one entry of "files".
type watchedPath struct {
	Mask    []string      `arg:"mask=None"`
	Recurse bool          `arg:"recurse=False"`
	AutoAdd bool          `arg:"auto_add=False"`
	Exclude []value.Value `arg:"exclude=None"`

	path    string
	bits    uint32
	watched bool
}

type watch struct {
	*watchedPath
	at string
}

type notifier struct {
	fd       int
	file     *os.File
	paths    []*watchedPath
	watches  map[int32]watch
	coalesce bool
	buffer   []byte
}

type inotifyArgs struct {
	Files    *value.Dict `arg:"files"`
	Coalesce bool        `arg:"coalesce=False"`
}

func inotify(c *minion.Context, a *inotifyArgs) (_ look, err error) {
	n := &notifier{watches: map[int32]watch{}, coalesce: a.Coalesce, buffer: make([]byte, 64<<10)}
	for path, written := range a.Files.All() {
		p, err := call.Bind[watchedPath](value.Str(path), call.Mixed(written))
		if err != nil {
			return nil, err
		}
		if p.path, n.paths = filepath.Clean(value.Str(path)), append(n.paths, p); p.Mask == nil {
			p.Mask = []string{"create", "delete", "modify"}
		}
		for _, name := range p.Mask {
			bit := slices.Index(changeNames(), name)
			if bit < 0 {
				return nil, fmt.Errorf("%s: there is no mask '%s'", p.path, name)
			}
			p.bits |= 1 << bit
		}
	}
	if n.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return nil, err
	}
	n.file = os.NewFile(uintptr(n.fd), "inotify")
	c.Host.AtExit(n.file.Close)
	return n.look, n.addMissing()
}

// addMissing watches the paths that have appeared, or that a new file has replaced.
func (n *notifier) addMissing() (faults error) {
	for _, p := range n.paths {
		if !p.watched {
			err := n.add(p, p.path)
			if p.watched = err == nil; !errors.Is(err, fs.ErrNotExist) {
				faults = errors.Join(faults, err)
			}
		}
	}
	return faults
}

func (n *notifier) add(p *watchedPath, at string) error {
	number, err := unix.InotifyAddWatch(n.fd, at, p.bits|unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_MOVE_SELF)
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", at, err)
	}
	n.watches[int32(number)] = watch{p, at}
	if p.Recurse {
		children, _ := os.ReadDir(at) // It may be a file.
		for _, child := range children {
			if below := filepath.Join(at, child.Name()); child.IsDir() && !p.excludes(below) {
				if err := n.add(p, below); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
	}
	return nil
}

// excludes reads a prefix, a glob, or "PATTERN: {regex: True}".
func (p *watchedPath) excludes(path string) bool {
	return slices.ContainsFunc(p.Exclude, func(rule value.Value) bool {
		if entry, ok := rule.(*value.Dict); ok && entry.Len() > 0 {
			pattern, err := pyre.Compile(value.Str(entry.Keys()[0]), 0)
			if err != nil {
				return false
			}
			found, _ := pattern.Search(path) // A path is too short to time a search out.
			return found != nil
		}
		return strings.HasPrefix(path, value.Str(rule)) || glob.Match(value.Str(rule), path)
	})
}

func (n *notifier) look(*minion.Context) (events []*value.Dict, faults error) {
	_ = n.file.SetReadDeadline(time.Now().Add(time.Second)) // Read reports a closed file.
	size, err := n.file.Read(n.buffer)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, err
	}
	for rest := n.buffer[:size]; len(rest) > 0; {
		number, bits := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
		data, err := n.note(number, bits, unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:end]))
		isRepeat := n.coalesce && slices.ContainsFunc(events, func(other *value.Dict) bool { return value.Equal(other, data) })
		if faults, rest = errors.Join(faults, err), rest[end:]; data != nil && !isRepeat {
			events = append(events, data)
		}
	}
	return events, errors.Join(faults, n.addMissing())
}

// note keeps the watches current, and returns the event's data if it was asked for.
func (n *notifier) note(number int32, bits uint32, name string) (_ *value.Dict, err error) {
	w, known := n.watches[number]
	if !known {
		if bits&unix.IN_Q_OVERFLOW != 0 {
			err = errors.New("the kernel dropped events")
		}
		return nil, err
	}
	path, isTop := filepath.Join(w.at, name), w.at == w.path
	switch {
	case bits&unix.IN_IGNORED != 0:
		delete(n.watches, number)
		w.watched = w.watched && !isTop
	case bits&unix.IN_MOVE_SELF != 0 && isTop: // The path counts, not the file that had it.
		_, _ = unix.InotifyRmWatch(n.fd, uint32(number))
	case bits&unix.IN_ISDIR != 0 && bits&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 && w.AutoAdd && !w.excludes(path):
		if err = n.add(w.watchedPath, path); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	// A file that is saved by a rename, as most are, shows only as the end of its watch.
	if bits&w.bits == 0 && (bits&unix.IN_IGNORED == 0 || !isTop) || w.excludes(path) {
		return nil, err
	}
	var change []string
	for bit, name := range changeNames() {
		if bits&(1<<bit) != 0 {
			change = append(change, "IN_"+strings.ToUpper(name))
		}
	}
	if bits&unix.IN_ISDIR != 0 {
		change = append(change, "IN_ISDIR")
	}
	return value.NewDict().Set("tag", value.String(w.at)).Set("path", value.String(path)).Set("change", value.String(strings.Join(change, "|"))), err
}
