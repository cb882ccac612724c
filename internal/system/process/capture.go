package process

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// MaxOutput is how much of each stream is kept. The rest is read and counted.
const MaxOutput = 64 << 20

// mostControls bounds the line ends and other control characters among what is
// kept. Indented or escaped in a report, each takes many times its byte.
const mostControls = 4 << 20

// capture reads a child's output. It stops when the child exits, not when the
// pipes close, because a daemon that the child left may hold them for ever.
type capture struct {
	stdout, stderr limitedBuffer
	streams        []*stream
	reading        sync.WaitGroup
}

type stream struct {
	read, write *os.File
	to          io.Writer
	err         error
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
			out.finish()
			return nil, err
		}
	}
	return out, nil
}

func (c *capture) pipeTo(to io.Writer, onLine func(string)) (*os.File, error) {
	if onLine != nil {
		to = io.MultiWriter(to, &lineWriter{onLine: onLine})
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &stream{read: read, write: write, to: to}
	c.streams = append(c.streams, s)
	c.reading.Go(s.copy)
	return write, nil
}

func (s *stream) copy() {
	defer s.read.Close()
	_, err := io.CopyBuffer(struct{ io.Writer }{s.to}, struct{ io.Reader }{s.read}, make([]byte, 16<<10))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = s.drain()
	}
	s.err = err
}

// drain takes what the child wrote before it exited, and no more.
func (s *stream) drain() error {
	var waiting int
	raw, err := s.read.SyscallConn()
	if err != nil {
		return err
	}
	if err := raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), syscall.TIOCINQ) }); err != nil {
		return err
	}
	if err := s.read.SetReadDeadline(time.Time{}); err != nil {
		return err
	}
	_, err = io.CopyN(s.to, s.read, int64(waiting))
	return err
}

// finish must be called once, after the child has exited.
func (c *capture) finish() (stdout, stderr string) {
	for _, s := range c.streams {
		_ = s.write.Close()
		_ = s.read.SetReadDeadline(time.Now()) // It fails only if the reader has finished.
	}
	c.reading.Wait()
	return c.stdout.String(), c.stderr.String()
}

func (c *capture) failure() error {
	var failures []error
	for _, s := range c.streams {
		failures = append(failures, s.err)
	}
	return errors.Join(failures...)
}

type limitedBuffer struct {
	kept     []byte
	controls int
	dropped  int64
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	room := min(len(data), MaxOutput-len(b.kept))
	for i, c := range data[:room] {
		if c < ' ' {
			b.controls++
		}
		if b.controls > mostControls {
			room = i
			break
		}
	}
	b.kept = append(b.kept, data[:room]...)
	b.dropped += int64(len(data) - room)
	return len(data), nil
}

func (b *limitedBuffer) String() string {
	if b.dropped > 0 {
		return fmt.Sprintf("%s\n[%d more bytes were not kept]", b.kept, b.dropped)
	}
	return string(b.kept)
}

// lineWriter hands on whole lines, and cuts one that has no end in sight.
type lineWriter struct {
	onLine  func(string)
	partial []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	const longest = 4096
	for piece := range bytes.Lines(data) {
		w.partial = append(w.partial, piece...)
		if line, whole := bytes.CutSuffix(w.partial, []byte("\n")); whole || len(line) > longest {
			w.onLine(string(line))
			w.partial = w.partial[:0]
		}
	}
	return len(data), nil
}
