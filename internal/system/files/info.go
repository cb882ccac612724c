// Package files observes and changes the file system.
//
// Observers take a *system.Host, and in a dry run see what earlier states
// would have left. Changers take a system.Writer, and each has an Expect twin
// for the dry run. Every write is all or nothing. Paths are resolved by
// descriptor, so a link that another user planted never redirects a change.
package files

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// Kind is the type of a file.
type Kind uint32

// The kinds of file.
const (
	Regular     Kind = unix.S_IFREG
	Folder      Kind = unix.S_IFDIR
	Link        Kind = unix.S_IFLNK
	Pipe        Kind = unix.S_IFIFO
	Socket      Kind = unix.S_IFSOCK
	BlockDevice Kind = unix.S_IFBLK
	CharDevice  Kind = unix.S_IFCHR
)

// Info describes a file. A nil *Info is a file that does not exist.
type Info struct {
	Kind     Kind
	Mode     Mode
	UID, GID int
	Size     int64
	// Inode is 0 for a file that only a dry run's forecast holds.
	Device, Inode uint64
	// Links counts the hard links, and Special is the number of a device file.
	Links, Special              uint64
	Accessed, Modified, Changed time.Time
}

//nolint:unconvert // The widths differ between architectures.
func infoOf(st *unix.Stat_t) *Info {
	return &Info{
		Kind: Kind(st.Mode & unix.S_IFMT), Mode: Mode(st.Mode) & allModeBits,
		UID: int(st.Uid), GID: int(st.Gid), Size: st.Size,
		Device: uint64(st.Dev), Inode: st.Ino, Links: uint64(st.Nlink), Special: uint64(st.Rdev),
		Accessed: time.Unix(st.Atim.Unix()), Modified: time.Unix(st.Mtim.Unix()), Changed: time.Unix(st.Ctim.Unix()),
	}
}

// Is reports whether the file exists and is of this kind.
func (i *Info) Is(kind Kind) bool { return i != nil && i.Kind == kind }

// SameFile reports whether both are names of one file.
func (i *Info) SameFile(other *Info) bool {
	return i != nil && other != nil && i.Inode != 0 && i.Device == other.Device && i.Inode == other.Inode
}

// Attrs returns the file's owner and mode, to give to another file.
func (i *Info) Attrs() Attrs { return Attrs{UID: &i.UID, GID: &i.GID, Mode: &i.Mode} }

// Attrs are the owner and mode to give a file. A nil field keeps what the file
// has; a new file then gets the system's default.
type Attrs struct {
	UID, GID *int
	Mode     *Mode
}

// WithMode returns a with this mode.
func (a Attrs) WithMode(mode Mode) Attrs {
	a.Mode = &mode
	return a
}

// Or fills the nil fields of a from defaults.
func (a Attrs) Or(defaults Attrs) Attrs {
	if a.UID == nil {
		a.UID = defaults.UID
	}
	if a.GID == nil {
		a.GID = defaults.GID
	}
	if a.Mode == nil {
		a.Mode = defaults.Mode
	}
	return a
}

// Unmet returns those of a that the file lacks. A symlink has no mode.
func (a Attrs) Unmet(info *Info) Attrs {
	if info == nil {
		return a
	}
	if a.UID != nil && *a.UID == info.UID {
		a.UID = nil
	}
	if a.GID != nil && *a.GID == info.GID {
		a.GID = nil
	}
	if a.Mode != nil && (*a.Mode == info.Mode || info.Kind == Link) {
		a.Mode = nil
	}
	return a
}

// IsZero reports whether a asks for nothing.
func (a Attrs) IsZero() bool { return a == Attrs{} }

func (a Attrs) changesOwner() bool { return a.UID != nil || a.GID != nil }

// ids returns the arguments of chown, for which -1 keeps the present one.
func (a Attrs) ids() (uid, gid int) {
	uid, gid = -1, -1
	if a.UID != nil {
		uid = *a.UID
	}
	if a.GID != nil {
		gid = *a.GID
	}
	return uid, gid
}

// IsAbsent reports whether err says that a path leads to nothing.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)
}

// failed names the action and the path, unless err is nil.
func failed(action, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "cannot " + action, Path: path, Err: err}
}
