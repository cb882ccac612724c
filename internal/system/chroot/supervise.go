package chroot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Supervise is process 1 of the new namespaces. It prepares the image, runs
// this program in it with args, reaps orphans, and returns that program's exit code.
func Supervise(dir string, args ...string) (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("this is for --chroot to call")
	}
	runtime.LockOSThread() // The bounding set is the thread's.
	resolver, _ := os.ReadFile("/etc/resolv.conf")
	if err := mountAll(dir); err != nil {
		return 0, err
	}
	// From outside the image, this process makes its programs see that they are in a chroot.
	// It gives up the outer root, which /proc/1/root would lead to.
	if err := errors.Join(os.Chdir(dir), unix.Chroot("."), adoptNames(resolver), unix.Chroot("dev")); err != nil {
		return 0, err
	}
	// The kernel, the clock and the firewall are the outer host's.
	for _, capability := range []uintptr{unix.CAP_SYS_MODULE, unix.CAP_SYS_TIME, unix.CAP_SYS_BOOT, unix.CAP_NET_ADMIN} {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
			return 0, fmt.Errorf("cannot drop a capability: %w", err)
		}
	}
	child, err := syscall.ForkExec("/proc/self/exe", append([]string{"pinch"}, args...), &syscall.ProcAttr{
		Dir: "/", Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Chroot: "."},
	})
	for err == nil || errors.Is(err, unix.EINTR) {
		var status syscall.WaitStatus
		var ended int
		if ended, err = syscall.Wait4(-1, &status, 0, nil); ended == child {
			return status.ExitStatus(), nil
		}
	}
	return 0, fmt.Errorf("cannot run in %s: %w", dir, err)
}

// adoptNames takes the image's host name. Where its resolv.conf is one that a
// service would write under /run at boot, the outer host's stands in.
func adoptNames(resolver []byte) error {
	if target, err := os.Readlink("/etc/resolv.conf"); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join("/etc", target)
		}
		if _, err := os.Stat(target); err != nil && strings.HasPrefix(target, "/run/") {
			if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, resolver, 0o644)); err != nil {
				return err
			}
		}
	}
	written, _ := os.ReadFile("/etc/hostname")
	for line := range strings.Lines(string(written)) {
		if name := strings.TrimSpace(line); name != "" && name[0] != '#' {
			return unix.Sethostname([]byte(name[:min(len(name), 64)]))
		}
	}
	return unix.Sethostname([]byte("localhost"))
}
