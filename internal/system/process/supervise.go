package process

import (
	"context"
	"errors"
	"syscall"
	"time"

	"pinch/internal/system"
)

// graceTime is how long a child has between SIGTERM and SIGKILL, and its jobs after its end.
const graceTime = 2 * time.Second

type hurryKey struct{}

// WithHurry returns a function after which an interrupted child has no more time to end by itself.
func WithHurry(ctx context.Context) (_ context.Context, hurry func()) {
	now := make(chan struct{})
	return context.WithValue(ctx, hurryKey{}, now), func() { close(now) }
}

func hurried(ctx context.Context) <-chan struct{} {
	now, _ := ctx.Value(hurryKey{}).(chan struct{})
	return now
}

// supervise calls wait, and ends the child's whole group on a time-out or an interrupt.
func supervise(ctx context.Context, pid int, timeout time.Duration, wait func()) (timedOut bool, err error) {
	limited := ctx
	if timeout > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	emptied, ended := make(chan struct{}), make(chan struct{})
	spare := context.AfterFunc(limited, func() {
		defer close(ended)
		_ = syscall.Kill(-pid, syscall.SIGTERM) // The group may be gone already.
		select {
		case <-emptied:
			return
		case <-time.After(graceTime):
		case <-hurried(ctx):
		}
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	})
	if wait(); spare() {
		return false, nil
	}
	// A script may still be cleaning up, though the shell above it has died.
	awaitGroup(pid, ended)
	close(emptied)
	<-ended
	err = context.Cause(ctx)
	return err == nil, err
}

func awaitGroup(pid int, killed <-chan struct{}) {
	for !groupIsEmpty(pid) {
		select {
		case <-time.After(exitPollTime):
		case <-killed:
			return
		}
	}
}

// groupIsEmpty is for after the child's own wait. In a container pinch can be the parent of orphans, which count until they are reaped.
func groupIsEmpty(pid int) bool {
	for reaped := 1; reaped > 0; {
		reaped, _ = syscall.Wait4(-pid, nil, syscall.WNOHANG, nil)
	}
	return errors.Is(syscall.Kill(-pid, 0), syscall.ESRCH)
}

// awaitJobs gives what a child left in the background a moment to end, as the tee
// of "exec > >(tee log)" needs. A daemon has left the group, and is not waited for.
func awaitJobs(h *system.Host, r Result, output *capture, timeout time.Duration) (timedOut bool, err error) {
	end, late := time.Now().Add(graceTime), false
	timedOut, err = supervise(h.Context, r.PID, timeout, func() {
		output.collectUntil(func() bool {
			late = time.Now().After(end)
			return late || groupIsEmpty(r.PID)
		})
	})
	if late && !timedOut && err == nil {
		h.Log.Warnf("%s has ended, but a job that it started still runs and holds its output. The run goes on without it. "+
			"To wait for the job, end the command with 'wait'; to leave it in silence, redirect its output.", r.program)
	}
	return timedOut, err
}
