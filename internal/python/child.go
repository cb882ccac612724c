package python

import (
	"bufio"
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

//go:embed lib/*/*.py lib/*/*/*.py lib/*/*/*/*.py
var library embed.FS

// graceTime is how long Python has to wind up, after a signal or at the end.
const graceTime = 2 * time.Second

// child is one process.
type child struct {
	command *exec.Cmd
	socket  *os.File
	reader  *bufio.Reader
	// lastWords is where Python writes its stack as it dies.
	lastWords   *os.File
	ended       chan struct{}
	turns       *turns
	environment environment
	interrupted atomic.Bool
}

func start(h *system.Host, program string, threshold int64) (*child, error) {
	path := process.Which(program)
	if path == "" {
		return nil, &NoInterpreterError{program}
	}
	sources := embedded()
	boot, _ := sources.Delete("pinch_host/boot.py").(value.Bytes)
	h.Log.Debugf("Starting %s", path)
	c := &child{ended: make(chan struct{}), turns: newTurns()}
	c.environment.update()
	c.command = exec.Command(path, "-B", "-u", "-X", "utf8", "-c", string(boot), strconv.FormatInt(threshold, 10))
	if err := c.launch(); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", path, err)
	}
	defer c.interruptOn(h.Context)()
	message, _ := new(Session).Pack(sources) // Bytes always pack.
	if _, err := c.exchange(message[1:]); err != nil {
		c.close()
		return nil, fmt.Errorf("%s %s as it started; pinch needs Python 3.8 or later", path, c.fate())
	}
	return c, nil
}

func embedded() *value.Dict {
	sources := value.NewDict()
	_ = fs.WalkDir(library, "lib", func(name string, entry fs.DirEntry, _ error) error { // Embedded files cannot fail.
		if !entry.IsDir() {
			data, _ := library.ReadFile(name)
			sources.Set(strings.TrimPrefix(name, "lib/"), value.Bytes(data))
		}
		return nil
	})
	return sources
}

func (c *child) launch() error {
	// The socket blocks, which spares each round trip a visit to Go's poller.
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	theirs := os.NewFile(uintptr(ends[1]), "python")
	defer theirs.Close()
	c.socket = os.NewFile(uintptr(ends[0]), "python")
	c.reader = bufio.NewReader(c.socket)
	memory, err := unix.MemfdCreate("last words", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	c.lastWords = os.NewFile(uintptr(memory), "last words")
	// Standard output is for pinch's result alone.
	c.command.Stdout, c.command.Stderr, c.command.ExtraFiles = os.Stderr, os.Stderr, []*os.File{theirs, c.lastWords}
	c.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		// Pdeathsig follows the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.command.Start()
		if started <- err; err == nil {
			_ = c.command.Wait() // fate reads the status.
			close(c.ended)
			c.shutDown() // A process that it forked may hold the other end.
		}
	}()
	return <-started
}

func (c *child) shutDown() {
	if raw, err := c.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RDWR) }) // It fails only if it is shut already.
	}
}

func (c *child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// exchange sends a message, unless it is empty, and returns the next one.
func (c *child) exchange(message value.Bytes) ([]byte, error) {
	if message != "" {
		framed := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+len(message)), uint32(len(message)))
		if _, err := c.socket.Write(append(framed, message...)); err != nil {
			return nil, err
		}
	}
	var size [4]byte
	if _, err := io.ReadFull(c.reader, size[:]); err != nil {
		return nil, err
	}
	data := make([]byte, binary.LittleEndian.Uint32(size[:]))
	_, err := io.ReadFull(c.reader, data)
	return data, err
}

func (c *child) signal(number syscall.Signal) {
	if !c.hasEnded() {
		_ = syscall.Kill(-c.command.Process.Pid, number) // The group may be gone already.
	}
}

// interruptOn makes the end of ctx stop the work in hand and all that it
// started, until the returned function says that the work is over.
func (c *child) interruptOn(ctx context.Context) (over func()) {
	finished := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		c.interrupted.Store(true)
		c.signal(syscall.SIGTERM)
		c.killUnless(finished)
	})
	return func() {
		stop()
		close(finished)
	}
}

func (c *child) killUnless(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(graceTime):
		c.signal(syscall.SIGKILL)
		<-c.ended
	}
}

// close lets Python run its exit handlers and flush its files.
func (c *child) close() {
	running := !c.hasEnded()
	c.shutDown()
	if c.killUnless(c.ended); running && c.interrupted.Load() {
		_ = syscall.Kill(-c.command.Process.Pid, syscall.SIGKILL) // What it started may have ignored SIGTERM.
	}
	_ = errors.Join(c.socket.Close(), c.lastWords.Close()) // Nothing was buffered.
}

// fate says how a child that has ended did so.
func (c *child) fate() string {
	status, _ := c.command.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return "was ended by " + unix.SignalName(status.Signal())
	}
	return "exited with status " + strconv.Itoa(status.ExitStatus())
}

// environment is the variables as Python knows them.
type environment struct {
	sync.Mutex
	known []string
}

// update returns what has changed: NAME=value, or NAME alone for one that is gone.
func (e *environment) update() (changes []string) {
	before := e.known
	if e.known = os.Environ(); slices.Equal(before, e.known) {
		return nil
	}
	for _, setting := range before {
		name, _, _ := strings.Cut(setting, "=")
		if _, set := os.LookupEnv(name); !set {
			changes = append(changes, name)
		}
	}
	return append(changes, slices.DeleteFunc(slices.Clone(e.known), func(setting string) bool { return slices.Contains(before, setting) })...)
}
