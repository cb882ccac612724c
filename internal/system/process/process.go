// Package process runs child processes. Each gets a process group of its own,
// so that an interrupt or a time-out ends all that it started.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Command describes a child process. No shell reads Argv.
type Command struct {
	Argv []string
	Dir  string
	// Env holds NAME=value settings on top of pinch's own environment, in
	// which the locale is C unless KeepLocale is set.
	Env        []string
	CleanEnv   bool
	KeepLocale bool
	// User and Group, if set, are who it runs as.
	User, Group string
	// Umask is the host's unless set.
	Umask *fs.FileMode
	Stdin io.Reader
	// Stdout, if set, takes the output in place of Result.Stdout.
	Stdout io.Writer
	// OnLine, if set, also gets each line of both streams as it arrives.
	OnLine func(line string)
	// MergeStderr sends both streams to standard output.
	MergeStderr bool
	Timeout     time.Duration
	// Background starts it and does not wait.
	Background bool
}

// Result is how a child ended.
type Result struct {
	PID int
	// Code is the exit status, or minus the signal that ended it.
	Code           int
	Stdout, Stderr string
	TimedOut       bool

	program string
}

// Failure returns nil if the child succeeded, and else an error with its
// output. It leaves out the arguments, which may hold secrets.
func (r Result) Failure() error {
	if r.TimedOut {
		return fmt.Errorf("%s timed out", r.program)
	}
	if r.Code == 0 {
		return nil
	}
	output := strings.TrimSpace(r.Stderr)
	if output == "" {
		output = strings.TrimSpace(r.Stdout)
	}
	if output != "" {
		output = ": " + output
	}
	if name := unix.SignalName(syscall.Signal(-r.Code)); name != "" {
		return fmt.Errorf("%s was killed by %s%s", r.program, name, output)
	}
	return fmt.Errorf("%s exited with status %d%s", r.program, r.Code, output)
}

// Output turns the results of Query or Run into standard output, or an error
// if the child failed: process.Output(process.Run(w, command)).
func Output(r Result, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return r.Stdout, r.Failure()
}

// Run runs a command that may change the machine. See Query.
func Run(w system.Writer, c Command) (Result, error) {
	defer w.Changed()
	return Query(w.Host(), c)
}

// Do is Run for a command that must succeed, and whose output is of no use.
func Do(w system.Writer, c Command) error {
	_, err := Output(Run(w, c))
	return err
}

// Query runs a command that only observes. The error is for a child that did
// not start or was interrupted; its exit status is in the Result.
func Query(h *system.Host, c Command) (Result, error) {
	if err := context.Cause(h.Context); err != nil {
		return Result{}, err
	}
	child, err := prepare(h, c)
	if err != nil {
		return Result{}, err
	}
	result := Result{program: c.Argv[0]}
	h.Log.Debugf("Running %s", result.program)
	if h.OnCommand != nil {
		h.OnCommand(c.Argv)
	}
	output, err := captureOutput(child, c)
	if err != nil {
		return result, err
	}
	if err := child.Start(); err != nil {
		output.close()
		return result, fmt.Errorf("cannot run %s: %w", result.program, cause(err))
	}
	result.PID = child.Process.Pid
	if c.Background {
		return result, child.Process.Release()
	}
	output.closeWriteEnds()
	deadline := time.Now().Add(c.Timeout)
	result.TimedOut, err = supervise(h.Context, result.PID, c.Timeout, func() {
		output.collectUntil(func() bool { return hasExited(result.PID) })
		_ = child.Wait() // The status is read below; a child need not read its input.
	})
	if output.isOpen() && !result.TimedOut && err == nil {
		if c.Timeout > 0 {
			c.Timeout = max(time.Until(deadline), time.Nanosecond)
		}
		result.TimedOut, err = awaitJobs(h, result, output, c.Timeout)
	}
	output.finish()
	result.Stdout, result.Stderr = output.stdout.String(), output.stderr.String()
	if child.ProcessState != nil {
		status, _ := child.ProcessState.Sys().(syscall.WaitStatus)
		if result.Code = status.ExitStatus(); status.Signaled() {
			result.Code = -int(status.Signal())
		}
	}
	return result, errors.Join(err, output.failure())
}

func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
