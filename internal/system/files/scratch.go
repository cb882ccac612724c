package files

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// WithTemp writes content to a new private file, whose name ends in suffix,
// hands its path to use, and removes it. An empty folder is the system's.
func WithTemp(w system.Writer, folder, suffix string, content Content, attrs Attrs, use func(path string) error) error {
	if folder == "" {
		folder = tempFolder(w.Host(), content)
	}
	named := func(unique string) string { return "pinch-temp-" + strconv.Itoa(os.Geteuid()) + unique + suffix }
	path := filepath.Join(folder, named(""))
	p, err := locate(path, false)
	if err != nil {
		return failed("write", path, err)
	}
	defer p.close()
	var file descriptor
	if file, p.name, p.info, err = createTemp(p.folder, named, 0o600); err != nil {
		return failed("write", path, err)
	}
	path = filepath.Join(folder, p.name)
	lock, err := p.fillAndHold(w.Host(), file, content, attrs)
	if err == nil {
		defer lock.Close()
		err = use(path)
	} else {
		err = failed("write", path, err)
	}
	return errors.Join(err, failed("remove", path, unlessAbsent(p.unlink())))
}

// fillAndHold closes file, since a program cannot run while it is open for
// writing, and returns another descriptor that holds its lock.
func (p *place) fillAndHold(h *system.Host, file descriptor, content Content, attrs Attrs) (descriptor, error) {
	fd, err := p.openSame(readOnly)
	if err != nil {
		return -1, errors.Join(err, file.Close())
	}
	_ = unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB) // Some file systems have no locks.
	if err = content.copyTo(h, file); err == nil {
		err = p.setAttrsOf(fd, attrs)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return descriptor(fd), nil
}

// tempFolder keeps what was rendered, which may hold a secret, off a discreet host's disks.
func tempFolder(h *system.Host, content Content) string {
	const shared = "/dev/shm"
	var memory unix.Statfs_t
	if h.Discreet && content.inMemory() && unix.Statfs(shared, &memory) == nil && memory.Type == unix.TMPFS_MAGIC && unix.Access(shared, unix.W_OK) == nil {
		return shared
	}
	return os.TempDir()
}
