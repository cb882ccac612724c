package cli

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/diag"
)

// screen keeps questions, results and the status line from running into each other.
type screen struct {
	sync.Mutex
	statusShown bool
	// unattended says that standard input has nothing more to say.
	unattended bool
}

// status shows a line that the next output replaces, or in a pipe follows.
func (s *screen) status(line string) {
	if s.statusShown = isTerminal(os.Stderr); !s.statusShown {
		line += "\n"
	} else {
		line += "\r"
	}
	_, _ = os.Stderr.WriteString(line) // The run matters more than its progress.
}

func (s *screen) clear() {
	if s.statusShown {
		s.statusShown = false
		_, _ = os.Stderr.WriteString("\x1b[K") // The run matters more than its progress.
	}
}

// ask puts a question that the user did not expect. A pipe that holds no answer is not waited for.
func (s *screen) ask(question string, secret bool) (string, error) {
	s.Lock()
	defer s.Unlock()
	if !s.unattended && !isTerminal(os.Stdin) {
		const patience = 500 // milliseconds
		input := []unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}
		_, err := unix.Poll(input, patience)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(input, patience)
		}
		var stdin, null unix.Stat_t
		s.unattended = input[0].Revents&unix.POLLIN == 0 || unix.Fstat(unix.Stdin, &stdin) == nil && unix.Stat(os.DevNull, &null) == nil && stdin.Rdev == null.Rdev
	}
	if s.unattended {
		return "", io.EOF
	}
	s.clear()
	answer, err := prompt(question, secret)
	s.unattended = err != nil
	return answer, err
}

// prompt reads one line of standard input, and no more.
func prompt(question string, secret bool) (string, error) {
	terminal, notTerminal := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if secret && notTerminal == nil {
		quiet := *terminal
		quiet.Lflag &^= unix.ECHO
		if err := unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, &quiet); err != nil {
			return "", err
		}
		defer unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, terminal) //nolint:errcheck // It has just worked.
	}
	_, _ = os.Stderr.WriteString(diag.Printable(question)) // The answer may come all the same.
	if secret || notTerminal != nil {
		defer os.Stderr.WriteString("\n")
	}
	lines, stops := make(chan string, 1), make(chan os.Signal, 1)
	signal.Notify(stops, unix.SIGINT, unix.SIGTERM)
	defer signal.Stop(stops)
	go func() { lines <- readLine() }()
	select {
	case line := <-lines:
		if line != "" {
			return strings.TrimRight(line, "\r\n"), nil
		}
	case <-stops:
	}
	return "", errors.New("there was no answer")
}

func readLine() (line string) {
	for next := make([]byte, 1); !strings.HasSuffix(line, "\n"); line += string(next) {
		if _, err := os.Stdin.Read(next); err != nil {
			break
		}
	}
	return line
}
