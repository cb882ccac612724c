// Package cli is the command line. It wires the other packages together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/diag"
	"pinch/internal/heap"
	"pinch/internal/system/process"
)

// Exit codes, besides those that a function passes through.
const (
	exitOK       = 0
	exitFailure  = 1
	exitChanged  = 3
	exitUsage    = 64
	exitInternal = 70
	exitNoSuch   = 255
)

// exitError ends the program with a code, and a message unless err is nil.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }

func usageError(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the program and returns its exit code.
func Main(argv []string) (code int) {
	program := filepath.Base(argv[0])
	defer func() {
		if bug := recover(); bug != nil {
			fmt.Fprintf(os.Stderr, "%s: internal error; please report it: %v\n%s", program, bug, debug.Stack())
			code = exitInternal
		}
	}()
	chosen, words := chooseCommand(program, argv[1:])
	ctx := watchSignals(!chosen.daemon)
	if !chosen.daemon {
		ctx = heap.ForRun(ctx)
	}
	code = report(program, chosen.start(ctx, program, words))
	if stop, interrupted := errors.AsType[interruption](context.Cause(ctx)); interrupted && !chosen.daemon {
		return stop.exitCode()
	}
	return code
}

func report(program string, err error) int {
	code := exitOK
	if exit, ok := errors.AsType[*exitError](err); ok {
		code, err = exit.code, exit.err
	} else if err != nil {
		code = exitFailure
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, diag.Printable(err.Error()))
	}
	return code
}

// interruption is the cause of a run's end by a signal.
type interruption syscall.Signal

func (i interruption) Error() string { return "interrupted by " + unix.SignalName(syscall.Signal(i)) }
func (i interruption) exitCode() int { return 128 + int(i) }

// watchSignals returns a context that the first signal ends, so that the run
// can stop its children and report. A second one kills them, and exits.
func watchSignals(hangUpToo bool) context.Context {
	ctx, hurry := process.WithHurry(context.Background())
	ctx, cancel := context.WithCancelCause(ctx)
	stops := make(chan os.Signal, 2)
	signal.Notify(stops, syscall.SIGTERM, syscall.SIGINT)
	if hangUpToo && !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(stops, syscall.SIGHUP)
	}
	// A closed output pipe must not end a run half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		first := interruption((<-stops).(syscall.Signal))
		cancel(first)
		// timeout(1) signals the child and then its group, which is one signal sent twice.
		for echoes := time.Now().Add(200 * time.Millisecond); time.Now().Before(echoes); {
			<-stops
		}
		hurry()
		time.Sleep(50 * time.Millisecond) // For the children to be killed.
		os.Exit(first.exitCode())
	}()
	return ctx
}
