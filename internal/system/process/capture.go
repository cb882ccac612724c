package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// capture reads a child's output, on the caller's goroutine: waking others
// would cost a sixth of a short command's time.
type capture struct {
	stdout, stderr limitedBuffer
	streams        []*stream
}

type stream struct {
	// read is -1 once it is closed.
	read  int
	write *os.File
	to    io.Writer
	err   error
}

func captureOutput(child *exec.Cmd, c Command) (*capture, error) {
	out := &capture{}
	if c.Background {
		return out, nil
	}
	to := c.Stdout
	if to == nil {
		to = &out.stdout
	}
	var err error
	if child.Stdout, err = out.pipeTo(to, c.OnLine); err != nil {
		return nil, err
	}
	if child.Stderr = child.Stdout; !c.MergeStderr {
		if child.Stderr, err = out.pipeTo(&out.stderr, c.OnLine); err != nil {
			out.close()
			return nil, err
		}
	}
	return out, nil
}

func (c *capture) pipeTo(to io.Writer, onLine func(string)) (*os.File, error) {
	if onLine != nil {
		to = io.MultiWriter(to, &lineWriter{onLine: onLine})
	}
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe2", err)
	}
	s := &stream{read: ends[0], write: os.NewFile(uintptr(ends[1]), "pipe"), to: to}
	c.streams = append(c.streams, s)
	return s.write, nil
}

// exitPollTime is how long a child's exit can go unseen while something else holds its pipes.
const exitPollTime = 20 * time.Millisecond

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (c *capture) closeWriteEnds() {
	for _, s := range c.streams {
		_ = s.write.Close()
	}
}

func (c *capture) isOpen() bool { return slices.ContainsFunc(c.streams, (*stream).isOpen) }

// collectUntil reads until the pipes close or it is enough, since a daemon that
// the child left may hold them for ever.
func (c *capture) collectUntil(enough func() bool) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	polled := make([]unix.PollFd, len(c.streams))
	for looked := time.Now(); c.isOpen(); {
		if time.Since(looked) >= exitPollTime {
			if looked = time.Now(); enough() {
				for _, s := range c.streams {
					s.drain(buffer[:])
				}
				return
			}
		}
		for i, s := range c.streams {
			polled[i] = unix.PollFd{Fd: int32(s.read), Events: unix.POLLIN}
		}
		_, _ = unix.Poll(polled, int(exitPollTime.Milliseconds())) // After a signal, the loop comes round again.
		for i, s := range c.streams {
			if polled[i].Revents != 0 {
				s.copyOnce(buffer[:])
			}
		}
	}
}

// hasExited leaves the child's status for Wait.
func hasExited(pid int) bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return errors.Is(err, unix.ECHILD) || info.Signo != 0
}

func (s *stream) isOpen() bool { return s.read >= 0 }

func (s *stream) copyOnce(buffer []byte) int {
	n, err := unix.Read(s.read, buffer)
	if errors.Is(err, unix.EINTR) {
		return 0
	}
	if n > 0 {
		_, err = s.to.Write(buffer[:n])
	}
	if s.err = err; n <= 0 || err != nil {
		s.close()
	}
	return n
}

// drain takes what the child wrote before it exited, and no more.
func (s *stream) drain(buffer []byte) {
	if !s.isOpen() {
		return
	}
	var waiting int
	for waiting, s.err = unix.IoctlGetInt(s.read, unix.TIOCINQ); waiting > 0 && s.isOpen(); {
		waiting -= s.copyOnce(buffer[:min(waiting, len(buffer))])
	}
}

func (s *stream) close() {
	if s.isOpen() {
		_, _ = unix.Close(s.read), s.write.Close()
		s.read = -1
	}
}

func (c *capture) close() {
	for _, s := range c.streams {
		s.close()
	}
}

func (c *capture) failure() error {
	var failures []error
	for _, s := range c.streams {
		failures = append(failures, s.err)
	}
	return errors.Join(failures...)
}

// finish leaves a reader on each pipe that something still holds, which would else die of
// SIGPIPE at its next write. The reader outlives pinch, and ends with the pipe.
func (c *capture) finish() {
	for _, s := range c.streams {
		if !s.isOpen() {
			continue
		}
		pipe := os.NewFile(uintptr(s.read), "pipe")
		s.read = -1
		sink := &exec.Cmd{Path: Which("cat"), Args: []string{"cat"}, Env: []string{}, Dir: "/", Stdin: pipe, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
		started := sink.Start() == nil
		go func() {
			if !started {
				_, _ = io.Copy(io.Discard, pipe) // This lasts at least as long as the run.
			}
			_, _ = pipe.Close(), sink.Wait()
		}()
	}
}
