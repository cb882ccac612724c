package files

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Open opens a regular file for reading. What is read may be written back, so
// it refuses a planted link as a change would. A missing file gives an
// fs.ErrNotExist.
func Open(h *system.Host, path string) (io.ReadCloser, error) {
	r, _, err := open(h, path)
	if err != nil {
		return nil, failed("read", path, err)
	}
	return r, nil
}

// ReadFile returns all that Open would read.
func ReadFile(h *system.Host, path string) ([]byte, error) {
	data, _, err := readFile(h, path)
	return data, err
}

// ReadText returns a file's bytes as they are, and its description. A missing
// file is no error: it is empty, and its Info is nil.
func ReadText(h *system.Host, path string) (string, *Info, error) {
	data, info, err := readFile(h, path)
	if IsAbsent(err) {
		err = nil
	}
	return string(data), info, err
}

func readFile(h *system.Host, path string) ([]byte, *Info, error) {
	r, info, err := open(h, path)
	if err != nil {
		return nil, nil, failed("read", path, err)
	}
	defer r.Close()
	data, err := readAll(r, info.Size)
	return data, info, failed("read", path, err)
}

// open also returns the Info of what it refuses for not being a regular file.
func open(h *system.Host, path string) (io.ReadCloser, *Info, error) {
	disk, fact := foresee(h.Forecast, path, true)
	if fact == nil {
		return openDisk(disk)
	}
	info := fact.describe(h)
	if err := needRegular(info); err != nil {
		return nil, info, err
	}
	if fact.disk != "" {
		r, _, err := openDisk(fact.disk)
		return r, info, err
	}
	r, err := fact.content.Open()
	return r, info, err
}

func needRegular(info *Info) error {
	switch {
	case info == nil:
		return unix.ENOENT
	case info.Kind == Folder:
		return unix.EISDIR
	case info.Kind != Regular:
		return errNotRegular
	}
	return nil
}

func openDisk(path string) (io.ReadCloser, *Info, error) {
	fd, decided, err := openDirect(path, readOnly)
	if decided && err != nil {
		return nil, nil, err
	}
	if decided {
		var st unix.Stat_t
		if unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFREG && st.Nlink == 1 {
			return descriptor(fd), infoOf(&st), nil
		}
		_ = unix.Close(fd)
	}
	p, err := locate(path, true)
	if err != nil {
		return nil, nil, err
	}
	defer p.close()
	if err := needRegular(p.info); err != nil {
		return nil, p.info, err
	}
	if err := p.checkHardLink(); err != nil {
		return nil, nil, err
	}
	if fd, err = p.openSame(readOnly); err != nil {
		return nil, nil, err
	}
	return descriptor(fd), p.info, nil
}

// Compare describes what a path leads to, and reports whether it is a regular
// file that holds exactly want.
func Compare(h *system.Host, path string, want Content) (info *Info, same bool, err error) {
	r, info, err := open(h, path)
	if err != nil {
		if IsAbsent(err) || info != nil && info.Kind != Regular {
			return info, false, nil
		}
		return nil, false, failed("read", path, err)
	}
	defer r.Close()
	if info.Size != want.size {
		// Files under /proc claim to be empty, and those under /sys to fill a page.
		if want.size > smallFile || info.Size != 0 && info.Size != int64(os.Getpagesize()) {
			return info, false, nil
		}
		have, _ := io.ReadAll(io.LimitReader(r, smallFile+1)) // What cannot be read differs.
		text, err := want.ReadAll()
		return info, string(have) == text, err
	}
	if fd, ok := r.(descriptor); ok && want.size <= smallFile && want.open == nil {
		same, err = sameSmall(fd, want)
	} else {
		same, err = sameStream(h, r, want)
	}
	return info, same, failed("read", path, err)
}

// smallFile is the size up to which a comparison allocates nothing.
const smallFile = 8 << 10

var smallBuffers = sync.Pool{New: func() any { return new([2][smallFile]byte) }}

func sameSmall(have descriptor, want Content) (bool, error) {
	buffers := smallBuffers.Get().(*[2][smallFile]byte)
	defer smallBuffers.Put(buffers)
	ours, theirs := &buffers[0], &buffers[1]
	n, err := have.fill(ours[:want.size])
	if err != nil || want.inMemory() {
		return string(ours[:n]) == want.text, err
	}
	r, err := want.Open()
	if err != nil {
		return false, err
	}
	defer r.Close()
	m, err := r.(descriptor).fill(theirs[:want.size])
	return bytes.Equal(ours[:n], theirs[:m]), err
}

func sameStream(h *system.Host, have io.Reader, want Content) (bool, error) {
	r, err := want.Open()
	if err != nil {
		return false, err
	}
	defer r.Close()
	size := min(want.size, chunkSize)
	buffer := make([]byte, 2*size)
	for left := want.size; left > 0; left -= size {
		ours, theirs := buffer[:min(size, left)], buffer[size:][:min(size, left)]
		_, ourErr := io.ReadFull(have, ours)
		_, theirErr := io.ReadFull(r, theirs)
		err := errors.Join(ourErr, theirErr, interrupted(h))
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return false, nil
		}
		if err != nil || !bytes.Equal(ours, theirs) {
			return false, err
		}
	}
	return true, nil
}
