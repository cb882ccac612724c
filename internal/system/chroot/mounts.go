package chroot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const harmless = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("cannot mount %s: %w", target, err)
	}
	return nil
}

// mountAll gives the image the file systems that programs expect.
func mountAll(dir string) error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// Some package managers need / to be a mount point.
	if err := mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	for _, step := range []struct {
		name  string
		mount func(at string) error
	}{{"proc", mountProc}, {"sys", mountSys}, {"dev", mountDev}, {"run", mountRun}} {
		at := filepath.Join(dir, step.name)
		if err := os.Mkdir(at, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if info, err := os.Lstat(at); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is no folder", at)
		}
		if err := step.mount(at); err != nil {
			return err
		}
	}
	return nil
}

func mountProc(at string) error {
	if err := mount("proc", at, "proc", harmless, ""); err != nil {
		return err
	}
	settings := filepath.Join(at, "sys")
	return errors.Join(mount(settings, settings, "", unix.MS_BIND, ""), mount("", settings, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|harmless, ""))
}

func mountSys(at string) error { return mount("sysfs", at, "sysfs", unix.MS_RDONLY|harmless, "") }

func mountRun(at string) error {
	if err := mount("tmpfs", at, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	lock := filepath.Join(at, "lock")
	return errors.Join(os.Mkdir(lock, 0o755), unix.Chmod(lock, 0o1777))
}

// mountDev shows no disk, unless the user has mounted the outer /dev there for a boot loader.
func mountDev(at string) error {
	ours, _ := os.Stat("/dev")
	if theirs, _ := os.Stat(at); os.SameFile(ours, theirs) {
		return nil
	}
	if err := mount("tmpfs", at, "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
		return err
	}
	var faults []error
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if _, err := os.Stat("/dev/" + name); err == nil {
			faults = append(faults, os.WriteFile(filepath.Join(at, name), nil, 0o600), mount("/dev/"+name, filepath.Join(at, name), "", unix.MS_BIND, ""))
		}
	}
	for name, target := range map[string]string{"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx"} {
		faults = append(faults, os.Symlink(target, filepath.Join(at, name)))
	}
	shared, terminals := filepath.Join(at, "shm"), filepath.Join(at, "pts")
	return errors.Join(append(faults, os.Mkdir(shared, 0o755), unix.Chmod(shared, 0o1777), os.Mkdir(terminals, 0o755),
		mount("devpts", terminals, "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666"))...)
}
