package fileserver

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// readDisk takes four system calls. os.ReadFile takes ten, and a tree has thousands of small files.
func readDisk(path string, size int64) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	for data := make([]byte, 0, size+1); ; data = slices.Grow(data, 1) {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		case n == 0:
			return data, nil
		default:
			data = data[:len(data)+n]
		}
	}
}

// OnDisk returns a server of the roots of one environment that are plain
// folders. Reading from it costs no network, and cannot fail s.
func (s *Server) OnDisk(env string) *Server {
	var folders []Root
	for _, backend := range s.backends {
		if mounts, ok := backend.(*Mounts); ok {
			roots, _ := mounts.Roots(env) // It never fails.
			folders = append(folders, roots...)
		}
	}
	local := Of(env, slices.DeleteFunc(folders, func(root Root) bool { return !root.OnDisk })...)
	local.Ignore = s.Ignore
	return local
}

// Version differs whenever a file on disk has been changed or replaced, even by one with its size and time.
type Version struct {
	size    int64
	inode   uint64
	changed syscall.Timespec
}

// Version returns that of the file when it was found.
func (f *File) Version() Version {
	if stat, ok := f.Info.Sys().(*syscall.Stat_t); ok {
		return Version{stat.Size, stat.Ino, stat.Ctim}
	}
	return Version{size: f.Info.Size()}
}
