package nixstore

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"pinch/internal/system/files"
)

// unpacker writes an archive as a store has it: read-only, and from the first second of 1970.
type unpacker struct{ buffer []byte }

func newUnpacker() unpacker { return unpacker{make([]byte, 128<<10)} }

func failed(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

func setTime(path string) error {
	times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Sec: 1}}
	return failed("set the time of", path, unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW))
}

// File implements store.Sink.
func (u unpacker) File(path string, executable bool, content io.Reader) error {
	mode := fs.FileMode(0o444)
	if executable {
		mode = 0o555
	}
	// os.OpenFile would spend five more system calls on offering the file to the poller.
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o400)
	if err != nil {
		return failed("create", path, err)
	}
	file := os.NewFile(uintptr(fd), path)
	if _, err = io.CopyBuffer(struct{ io.Writer }{file}, content, u.buffer); err == nil {
		err = file.Chmod(mode)
	}
	if closing := file.Close(); err == nil {
		err = closing
	}
	if err != nil {
		return err
	}
	return setTime(path)
}

// Link implements store.Sink.
func (unpacker) Link(path, target string) error {
	if err := os.Symlink(target, path); err != nil {
		return err
	}
	return setTime(path)
}

// Folder implements store.Sink. Other users can enter it only once all of it is there.
func (unpacker) Folder(path string, fill func() error) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	if err := os.Chmod(path, 0o555); err != nil {
		return err
	}
	return setTime(path)
}

// remove deletes a read-only tree, and returns how many bytes of files that frees.
func remove(path string) (freed int64, err error) {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); files.IsAbsent(err) {
		return 0, nil
	} else if err != nil {
		return 0, failed("examine", path, err)
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		if info.Nlink == 1 {
			freed = info.Size
		}
		return freed, failed("remove", path, unix.Unlink(path))
	}
	if err := os.Chmod(path, 0o700); err != nil {
		return 0, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil {
			var n int64
			n, err = remove(path + "/" + entry.Name())
			freed += n
		}
	}
	if err != nil {
		return freed, err
	}
	return freed, os.Remove(path)
}

// reservedFile takes up space, which a collector frees first: on a full disk, it needs room for the database's log.
const reservedFile = "db/reserved"

// reserve makes that file, as Nix does, if there is room for it.
func (s *Store) reserve() {
	file, err := os.OpenFile(s.state(reservedFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if unix.Fallocate(int(file.Fd()), 0, 0, int64(s.Settings.Int("gc-reserved-space"))) != nil {
		_ = os.Remove(file.Name()) // The next change of the store tries again.
	}
}

// Free returns how many bytes an ordinary user can still write to the store.
func (s *Store) Free() (int64, error) {
	var info unix.Statfs_t
	err := unix.Statfs(s.Real("/nix/store"), &info)
	return int64(info.Bavail) * int64(info.Bsize), failed("examine", s.Real("/nix/store"), err) //nolint:unconvert // Its type depends on the processor.
}

func syncFileSystem(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return failed("sync", path, unix.Syncfs(int(folder.Fd())))
}
