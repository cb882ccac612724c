package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// mostEditBytes bounds a file that is edited, which happens in memory.
const mostEditBytes = 256 << 20

// ReadForEdit is ReadText for a file that may be too large to edit.
func ReadForEdit(h *system.Host, path string) (string, *Info, error) {
	r, info, err := open(h, path)
	if err != nil {
		return "", nil, failed("read", path, unlessAbsent(err))
	}
	defer r.Close()
	if info.Size > mostEditBytes {
		return "", nil, fmt.Errorf("cannot edit %s: it is larger than %d MiB", path, mostEditBytes>>20)
	}
	data, err := readAll(r, info.Size)
	return string(data), info, failed("read", path, err)
}

// Rewrite writes an edited file. Unless suffix is "", it copies the old one to its real path
// with that suffix, as late as it can, so that an edit that fails spares the previous copy.
func Rewrite(w system.Writer, path, text, suffix string) error {
	if suffix == "" {
		return Write(w, path, Text(text), Attrs{})
	}
	actual, err := Resolve(w.Host(), path)
	if err != nil {
		return err
	}
	if err := checkUnlocked(actual); err != nil {
		return failed("write", path, err)
	}
	var unkept error
	keep := sync.OnceValue(func() error {
		unkept = Backup(w, actual, actual+suffix)
		return unkept
	})
	err = WriteWith(w, path, Text(text), Options{lastly: keep})
	return cmp.Or(unkept, err)
}

// checkUnlocked finds what would stop even root, and only at the last step of a write.
func checkUnlocked(path string) error {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, 0, &st) == nil && st.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0 {
		return unix.EPERM
	}
	if err := unix.Access(path, unix.W_OK); errors.Is(err, unix.EPERM) || errors.Is(err, unix.EROFS) {
		return err
	}
	return nil
}

// ExpectRewrite is the dry run's twin of Rewrite.
func ExpectRewrite(f *system.Forecast, path, text, suffix string) {
	if suffix != "" {
		ExpectCopy(f, path, path+suffix)
	}
	ExpectFile(f, path, Text(text), Attrs{})
}

// WriteAt writes over part of a file, in place.
func WriteAt(_ system.Writer, path, data string, offset int64) error {
	return openedFor(unix.O_WRONLY, "write", path, func(fd int) error {
		if _, err := unix.Seek(fd, offset, io.SeekStart); err != nil {
			return err
		}
		_, err := descriptor(fd).Write([]byte(data))
		return err
	})
}

// Truncate sets the length of a file, in place.
func Truncate(_ system.Writer, path string, length int64) error {
	return openedFor(unix.O_WRONLY, "truncate", path, func(fd int) error { return unix.Ftruncate(fd, length) })
}
