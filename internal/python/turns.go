package python

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// turns mirrors Python's stack of requests. Python takes a new request whenever
// it waits for an answer, from whichever goroutine, and takes that answer only
// once the requests above have ended. So a nested call needs no token, and a
// parallel state can run while another waits for its command.
type turns struct {
	mu      sync.Mutex
	changed sync.Cond
	stack   []*turn
}

type turn struct {
	// waiting says that Python waits for an answer.
	waiting bool
	// thread is set if only this turn's own goroutine may nest in it. That
	// goroutine is locked to the thread, so no other can have its ID.
	thread int
}

func newTurns() *turns {
	t := &turns{}
	t.changed.L = &t.mu
	return t
}

func (t *turns) take(alone bool) *turn {
	mine := &turn{}
	if alone {
		runtime.LockOSThread()
		mine.thread = unix.Gettid()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.isOpen() {
		t.changed.Wait()
	}
	t.stack = append(t.stack, mine)
	return mine
}

func (t *turns) isOpen() bool {
	return len(t.stack) == 0 || t.stack[len(t.stack)-1].waiting &&
		!slices.ContainsFunc(t.stack, func(below *turn) bool { return below.thread != 0 && below.thread != unix.Gettid() })
}

func (t *turns) pause(mine *turn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mine.waiting = true
	t.changed.Broadcast()
}

func (t *turns) resume(mine *turn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.stack[len(t.stack)-1] != mine {
		t.changed.Wait()
	}
	mine.waiting = false
}

func (t *turns) leave(mine *turn) {
	if mine.thread != 0 {
		runtime.UnlockOSThread()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stack = t.stack[:len(t.stack)-1]
	t.changed.Broadcast()
}
