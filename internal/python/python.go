// Package python runs one python3 beside pinch, and calls it. The program
// that it runs is under lib, and goes to it over a socket, so no file is left
// on the host. Calls go both ways, nested to any depth.
package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Interpreter starts on the first call, and again on the first after a crash.
// It is safe for concurrent use.
type Interpreter struct {
	program string
	log     *diag.Log

	mu      sync.Mutex
	running *child
	starts  int
}

// New returns an interpreter that has not started. Records below the level of log are not sent.
func New(program string, log *diag.Log) *Interpreter { return &Interpreter{program: program, log: log} }

// Caller is the Go side of one call.
type Caller interface {
	// Setting returns the host as the call sees it, and its saltenv.
	Setting() (*system.Host, string)
	// Answer answers a question that Python asks during the call.
	Answer(s *Session, question string, arguments []value.Value) (value.Value, error)
	// ViewName names a dict that Python reads key by key, and is "" for one
	// that crosses whole. View is its inverse.
	ViewName(d *value.Dict) string
	View(name string) (*value.Dict, error)
	// Source returns one of the files that Python was given, or nil.
	Source(name string) *diag.Source
}

// Session is a caller's use of one process.
type Session struct {
	caller Caller
	child  *child
}

// Open returns a session, and starts the interpreter if need be.
func (p *Interpreter) Open(caller Caller) (*Session, error) {
	host, _ := caller.Setting()
	if err := context.Cause(host.Context); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil || p.running.hasEnded() {
		started, err := start(host, p.program, threshold(p.log))
		if err != nil {
			return nil, err
		}
		p.running = started
		p.starts++
	}
	return &Session{caller, p.running}, nil
}

// Life numbers the running process from 1, and is 0 if none runs. What Python
// held in one life, such as a connection, is gone in the next.
func (p *Interpreter) Life() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil || p.running.hasEnded() {
		return 0
	}
	return p.starts
}

// Close ends the interpreter, if it runs.
func (p *Interpreter) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		p.running.close()
		p.running = nil
	}
}

// Request has Python do one of the things in lib/pinch_host/requests.py.
func (s *Session) Request(name string, arguments ...value.Value) (value.Value, error) {
	return s.request(false, name, arguments)
}

// RequestAlone is Request for work that no other goroutine may see half done.
func (s *Session) RequestAlone(name string, arguments ...value.Value) (value.Value, error) {
	return s.request(true, name, arguments)
}

func (s *Session) request(alone bool, name string, arguments []value.Value) (value.Value, error) {
	host, saltenv := s.caller.Setting()
	mine := s.child.turns.take(alone)
	defer s.child.turns.leave(mine)
	if err := context.Cause(host.Context); err != nil {
		return nil, err
	}
	defer s.child.interruptOn(host.Context)()
	umask := value.Int(host.Umask)
	message, err := s.Pack(value.Tuple{value.String("request"), value.String(name), value.Tuple(arguments), value.String(saltenv), umask, s.Environment()})
	if err != nil {
		return nil, err
	}
	result, err := s.converse(mine, message)
	if cause := context.Cause(host.Context); err != nil && cause != nil {
		return nil, cause
	}
	return result, err
}

// converse sends a message, and answers questions until the result comes.
func (s *Session) converse(mine *turn, message value.Bytes) (value.Value, error) {
	host, _ := s.caller.Setting()
	for {
		data, err := s.child.exchange(message)
		if err != nil {
			return nil, s.crash()
		}
		decoded, err := s.unpack(data)
		kind, heard := kindOf(data), value.Items(decoded)
		switch {
		case kind == "ask":
			message = s.answer(mine, heard, err)
		case err != nil:
			return nil, err
		case kind == "log":
			number, _ := value.AsInt(heard[1])
			host.Log.Logf(level(number), "%s", value.Str(heard[2]))
			message = ""
		case kind == "failure":
			return nil, failure(heard[1:])
		default:
			return heard[1], nil
		}
	}
}

func (s *Session) answer(mine *turn, heard []value.Value, err error) value.Bytes {
	var answer value.Value
	if err == nil {
		answer, err = s.ask(mine, value.Str(heard[1]), value.Items(heard[2]))
	}
	var message value.Bytes
	if err == nil {
		message, err = s.Pack(value.Tuple{value.String("answer"), answer})
	}
	if err != nil {
		message, _ = s.Pack(value.Tuple{value.String("error"), value.String(exceptionFor(err)), value.String(err.Error())}) // Text always packs.
	}
	return message
}

func (s *Session) ask(mine *turn, question string, arguments []value.Value) (answer value.Value, err error) {
	if question == "environ" {
		return nil, s.takeEnvironment(arguments[0])
	}
	s.child.turns.pause(mine)
	defer s.child.turns.resume(mine)
	defer func() {
		// Python waits for an answer, whatever happens here.
		if bug := recover(); bug != nil {
			err = fmt.Errorf("internal error in answering '%s'; please report it: %v", question, bug)
		}
	}()
	return s.caller.Answer(s, question, arguments)
}

// Environment returns the variables that have changed since Python last heard,
// with None for one that is gone.
func (s *Session) Environment() *value.Dict {
	s.child.environment.Lock()
	defer s.child.environment.Unlock()
	changes := value.NewDict()
	for _, change := range s.child.environment.update() {
		if name, text, set := strings.Cut(change, "="); set {
			changes.Put(value.Bytes(name), value.Bytes(text))
		} else {
			changes.Put(value.Bytes(name), value.None)
		}
	}
	return changes
}

// takeEnvironment follows os.environ, since in Salt that is what commands inherit.
func (s *Session) takeEnvironment(v value.Value) (err error) {
	changes, _ := v.(*value.Dict)
	for key, setting := range changes.All() {
		name, _ := key.(value.Bytes)
		if text, set := setting.(value.Bytes); set {
			err = errors.Join(err, os.Setenv(string(name), string(text)))
		} else {
			err = errors.Join(err, os.Unsetenv(string(name)))
		}
	}
	return err
}
