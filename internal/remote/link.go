// Package remote runs a function in another pinch process, the agent, which
// has no tree of its own: one in a chroot, or on a host reached by ssh. The
// agent renders and applies, and asks its control for files and for its pillar
// as it needs them. Nothing that it is sent touches its disk.
//
// A message is a tuple that starts with its kind:
//
//	control to agent: job, stop, answer, failure, and grain (a question)
//	agent to control: log, progress, pulse, done, answer, and the questions
//	                  envs, roots, lookup, children, read and pillar
//
// The agent asks one question at a time. The control does not trust it.
package remote

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"sync"

	"pinch/internal/value"
	"pinch/internal/value/wire"
)

const (
	// greeting ends whatever a login shell printed first.
	greeting = "\x00pinch agent "
	// mostBytes is the size of the largest message.
	mostBytes = 256 << 20
	// mostFromAfar is that of a distant agent, of which a control serves many.
	mostFromAfar = 32 << 20
	// chunkSize is the most that one answer holds of a file.
	chunkSize = 1 << 20
	// smallFile is the size up to which a file comes along with its description.
	smallFile = 64 << 10
)

// message is a kind, and its fields. A field that is absent or of the wrong type reads as a zero.
type message value.Tuple

func (m message) kind() string { return m.text(0) }

func (m message) at(i int) value.Value {
	if i < len(m) {
		return m[i]
	}
	return value.None
}

func (m message) text(i int) string {
	text, _ := m.at(i).(value.String)
	return string(text)
}

func (m message) number(i int) int64 {
	n, _ := value.AsInt(m.at(i))
	return n
}

func (m message) dict(i int) *value.Dict {
	dict, _ := m.at(i).(*value.Dict)
	return dict
}

func asMessage(v value.Value) message {
	fields, _ := v.(value.Tuple)
	return message(fields)
}

// link is one end of the connection. Any goroutine may send.
type link struct {
	in     *bufio.Reader
	mostIn int64

	sending sync.Mutex
	out     io.Writer
}

func newLink(in io.Reader, out io.Writer) *link {
	return &link{in: bufio.NewReader(in), mostIn: mostBytes, out: out}
}

func (l *link) send(kind string, fields ...value.Value) error {
	data, err := wire.Append(make([]byte, 4, 256), append(value.Tuple{value.String(kind)}, fields...))
	if err != nil {
		return err
	}
	if len(data) > mostBytes {
		return fmt.Errorf("the data is larger than %d MiB", mostBytes>>20)
	}
	binary.BigEndian.PutUint32(data, uint32(len(data)-4))
	l.sending.Lock()
	defer l.sending.Unlock()
	_, err = l.out.Write(data)
	return err
}

func (l *link) receive() (message, error) {
	var header [4]byte
	if _, err := io.ReadFull(l.in, header[:]); err != nil {
		return nil, err
	}
	size := int64(binary.BigEndian.Uint32(header[:]))
	if size > l.mostIn {
		return nil, fmt.Errorf("a message is larger than %d MiB", l.mostIn>>20)
	}
	// The buffer grows with what arrives, not with what is announced.
	data, err := io.ReadAll(io.LimitReader(l.in, size))
	if err == nil && int64(len(data)) < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	v, err := wire.Read(data)
	return asMessage(v), err
}

// awaitGreeting returns the agent's version.
func (l *link) awaitGreeting() (string, error) {
	const mostNoise = 1 << 20
	for read := 0; read < mostNoise; {
		line, err := l.in.ReadSlice('\n')
		if _, version, found := strings.Cut(string(line), greeting); found && err == nil {
			return strings.TrimSpace(version), nil
		}
		if read += len(line); err != nil && len(line) == 0 {
			return "", err
		}
	}
	return "", fmt.Errorf("the first %d bytes hold no greeting", mostNoise)
}
