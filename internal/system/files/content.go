package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Content is what a file holds or should hold. It can be read many times, and
// a big one is never in memory whole. The zero Content is empty.
type Content struct {
	text string
	disk string
	open func() (io.ReadCloser, error)
	size int64
}

// Text returns content that is in memory.
func Text(text string) Content { return Content{text: text, size: int64(len(text))} }

// OnDisk returns the content of a file whose path needs no guarding, such as
// one in a file root or in pinch's cache.
func OnDisk(path string, size int64) Content { return Content{disk: path, size: size} }

// Stream returns the content that open gives.
func Stream(size int64, open func() (io.ReadCloser, error)) Content {
	return Content{open: open, size: size}
}

// ContentOf returns the content of a file on the host, as Open reads it.
func ContentOf(h *system.Host, path string, info *Info) Content {
	if _, fact := foresee(h.Forecast, path, true); fact != nil && fact.info != nil && fact.disk == "" {
		return fact.content
	}
	return Stream(info.Size, func() (io.ReadCloser, error) { return Open(h, path) })
}

// Size is the length in bytes.
func (c Content) Size() int64 { return c.size }

// Open starts to read the content.
func (c Content) Open() (io.ReadCloser, error) {
	switch {
	case c.open != nil:
		return c.open()
	case c.disk != "":
		fd, err := unix.Open(c.disk, readOnly&^unix.O_NOFOLLOW, 0)
		if err != nil {
			return nil, failed("read", c.disk, err)
		}
		return descriptor(fd), nil
	}
	return io.NopCloser(strings.NewReader(c.text)), nil
}

// ReadAll returns the whole content.
func (c Content) ReadAll() (string, error) {
	if c.inMemory() {
		return c.text, nil
	}
	r, err := c.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := readAll(r, c.size)
	return string(data), err
}

func (c Content) inMemory() bool { return c.open == nil && c.disk == "" }

func readAll(r io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

const chunkSize = 256 << 10

// copyTo writes the content to fd, and stops when the run is interrupted.
func (c Content) copyTo(h *system.Host, fd descriptor) error {
	if c.inMemory() {
		_, err := fd.Write([]byte(c.text))
		return err
	}
	r, err := c.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	buffer := make([]byte, min(chunkSize, max(c.size+1, 2<<10)))
	for {
		n, err := r.Read(buffer)
		if _, failure := fd.Write(buffer[:n]); failure != nil {
			return failure
		}
		if err == io.EOF { //nolint:errorlint // A wrapped one is a failure.
			return nil
		}
		if err = errors.Join(err, interrupted(h)); err != nil {
			return err
		}
	}
}

func interrupted(h *system.Host) error { return context.Cause(h.Context) }

// descriptor is an open file without the cost of an os.File, which registers
// with the poller and the garbage collector.
type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	for {
		n, err := unix.Read(int(d), p)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// fill reads until p is full or the file ends.
func (d descriptor) fill(p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = d.Read(p[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return filled, err
}

func (d descriptor) Write(p []byte) (written int, err error) {
	for written < len(p) {
		n, err := unix.Write(int(d), p[written:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}

func (d descriptor) Close() error { return unix.Close(int(d)) }

func (d descriptor) ReadAt(p []byte, offset int64) (filled int, err error) {
	for filled < len(p) {
		n, err := unix.Pread(int(d), p[filled:], offset+int64(filled))
		if n == 0 && err == nil {
			return filled, io.EOF
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return filled, err
		}
		filled += max(n, 0)
	}
	return filled, nil
}
