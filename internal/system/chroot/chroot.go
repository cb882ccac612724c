// Package chroot runs a program in a root file system that is not booted.
//
// The program gets namespaces of its own for mounts, processes and the host
// name. So when it ends, however it ends, the kernel takes away its mounts and
// every daemon that it left. That guards against accidents, not against a
// hostile image.
package chroot

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Image is a root file system that this process has to itself.
type Image struct {
	Dir  string
	lock *os.File
}

// Open checks that a folder is a root file system, and keeps other runs out of it until Close.
func Open(dir string) (*Image, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := check(folder); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return &Image{dir, folder}, nil
}

func check(folder *os.File) error {
	holds := func(name string) bool {
		fd, err := unix.Openat2(int(folder.Fd()), name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT})
		if errors.Is(err, unix.ENOSYS) { // Before Linux 5.6.
			_, err := os.Lstat(filepath.Join(folder.Name(), name))
			return err == nil
		}
		return err == nil && unix.Close(fd) == nil
	}
	ours, _ := os.Stat("/")
	theirs, err := folder.Stat()
	switch {
	case err != nil:
		return err
	case os.SameFile(ours, theirs):
		return fmt.Errorf("%s is this host's own root", folder.Name())
	case !holds("etc/") || !slices.ContainsFunc([]string{"bin/sh", "etc/os-release", "usr/lib/os-release"}, holds):
		return fmt.Errorf("%s is no root file system: it needs /etc, and /bin/sh or an os-release file", folder.Name())
	case os.Geteuid() != 0:
		return errors.New("only root can enter another root file system")
	case unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil:
		return fmt.Errorf("another run is at work in %s", folder.Name())
	}
	return nil
}

// Close lets other runs in.
func (i *Image) Close() error { return i.lock.Close() }

// Command returns this program with other arguments, in the new namespaces.
// That process must call Supervise. The kernel kills it when the thread that
// started it ends, so this ties the calling goroutine to its thread.
func (i *Image) Command(args ...string) *exec.Cmd {
	runtime.LockOSThread()
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{"pinch"}, args...), Env: environment(), Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
			Pdeathsig:  syscall.SIGKILL, Setsid: true,
		},
	}
}

// environment leaves out what names the outer host's files and locales.
func environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc([]string{"PATH=", "HOME=", "SHELL=", "PWD=", "TMPDIR=", "LANG", "LC_", "LD_", "XDG_", "SALT_", "DBUS_", "PYTHON"},
			func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
	return append(kept, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8")
}
