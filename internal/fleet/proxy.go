package fleet

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"pinch/internal/sshclient"
)

// startProxy runs a ProxyCommand, whose input and output are the connection.
func (r *route) startProxy(command string, line *connection) (net.Conn, error) {
	command = strings.NewReplacer("%%", "%", "%h", r.Host, "%p", strconv.Itoa(r.Port), "%r", sshclient.Quote(r.User)).Replace(command)
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "proxy"), os.NewFile(uintptr(pair[1]), "proxy")
	defer ours.Close()
	child := exec.Command("/bin/sh", "-c", "exec "+command) //nolint:noctx // The connection ends it.
	child.Stdin, child.Stdout, child.Stderr = theirs, theirs, os.Stderr
	if err := errors.Join(child.Start(), theirs.Close()); err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	line.own(proxy{child})
	return net.FileConn(ours)
}

type proxy struct{ *exec.Cmd }

func (p proxy) Close() error { return errors.Join(p.Process.Kill(), p.Wait()) }
