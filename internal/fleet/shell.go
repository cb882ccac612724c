package fleet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"
)

const (
	// mark starts each line that our scripts say, among those of a noisy profile.
	mark = "pinch-says:"
	// sudoPrompt is how sudo asks for the password.
	sudoPrompt = "pinch-sudo-prompt"
)

var errShellEnded = errors.New("the host's shell ended")

// shell is a Bourne shell on a host, which reads its commands from us. Each read and write has the host's time-out.
type shell struct {
	line    *connection
	session *ssh.Session
	input   io.WriteCloser
	output  *bufio.Reader
	stderr  *capped
	// ended is closed when all of stderr is in.
	ended chan struct{}
}

// shellCommand is all that the login shell sees, and means the same to sh, csh and fish.
func (m *Member) shellCommand() string {
	command := "/bin/sh -c 'echo " + mark + "ready; exec /bin/sh'"
	if !m.Sudo {
		return command
	}
	asking := "-n"
	if m.Password != "" {
		asking = "-S -p " + sudoPrompt
	}
	return fmt.Sprintf("sudo %s -H -u %s %s", asking, cmp.Or(m.SudoUser, "root"), command)
}

func (m *Member) openShell() (*shell, error) {
	session, err := m.line.newSession()
	if err != nil {
		return nil, cmp.Or(m.line.broken(), err)
	}
	sh := &shell{line: m.line, session: session, stderr: &capped{most: 64 << 10}, ended: make(chan struct{})}
	input, errInput := session.StdinPipe()
	output, errOutput := session.StdoutPipe()
	stderr, errStderr := session.StderrPipe()
	stop := m.line.deadline("the host did not start a shell")
	err = errors.Join(errInput, errOutput, errStderr, session.Start(m.shellCommand()))
	if stop(); err != nil {
		return nil, cmp.Or(m.line.broken(), err)
	}
	sh.input, sh.output = input, bufio.NewReader(timedReader{output, m.line})
	go sh.listen(stderr, m.Password)
	if _, err := sh.hear(); err != nil {
		defer sh.close()
		return nil, err
	}
	return sh, nil
}

// listen keeps what goes to standard error, and gives sudo the password once.
func (s *shell) listen(stderr io.Reader, password string) {
	defer close(s.ended)
	buffer, answered := make([]byte, 4096), false
	for {
		n, err := stderr.Read(buffer)
		_, _ = s.stderr.Write(buffer[:n])
		switch prompts := strings.Count(s.stderr.String(), sudoPrompt); {
		case err != nil:
			return
		case prompts > 1:
			s.line.close(errors.New("sudo refused the password"))
		case prompts == 1 && !answered:
			answered = true
			_, _ = io.WriteString(s.input, password+"\n") // The reader reports a lost connection.
		}
	}
}

type timedReader struct {
	io.Reader
	line *connection
}

func (r timedReader) Read(buffer []byte) (int, error) {
	defer r.line.deadline(silent)()
	return r.Reader.Read(buffer)
}

func (s *shell) Write(data []byte) (written int, err error) {
	const piece = 32 << 10
	for written < len(data) && err == nil {
		stop := s.line.deadline("the host took no data")
		var n int
		n, err = s.input.Write(data[written:min(len(data), written+piece)])
		stop()
		written += n
	}
	return written, err
}

// say sends commands as one group, so that the shell has read all of them before it runs any.
func (s *shell) say(commands string) error {
	if _, err := io.WriteString(s, "{\n"+commands+"\n}\n"); err != nil {
		return s.explain(err)
	}
	return nil
}

// hear returns the words of the next line that has our mark.
func (s *shell) hear() ([]string, error) {
	defer s.line.deadline(silent)()
	for {
		line, err := s.output.ReadSlice('\n')
		if _, said, found := strings.Cut(string(line), mark); found && err == nil {
			return strings.Fields(said), nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, s.explain(errShellEnded)
		}
	}
}

// ask is say and hear.
func (s *shell) ask(commands string) ([]string, error) {
	if err := s.say(commands); err != nil {
		return nil, err
	}
	return s.hear()
}

// await lets the shell finish.
func (s *shell) await() {
	defer s.line.deadline("the host's shell did not end")()
	_ = s.input.Close() // It may have ended already.
	<-s.ended
}

// explain ends the shell, and returns the best account of why it failed.
func (s *shell) explain(err error) error {
	if cause := s.line.broken(); cause != nil {
		return cause
	}
	_ = s.input.Close() // It may have ended already.
	stop := s.line.briefly()
	<-s.ended
	stop()
	switch said := lastLines(strings.ReplaceAll(s.stderr.String(), sudoPrompt, "")); {
	case said == "":
		return err
	case errors.Is(err, errShellEnded):
		return errors.New(said)
	default:
		return fmt.Errorf("%w: %s", err, said)
	}
}

func (s *shell) close() { _ = s.session.Close() } // It may have ended already.
