// Package heap sets Go's collector for a run, which is short, and most of
// whose memory lives to its end.
package heap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

const (
	// The first collection waits until the heap has this size: all that a tree
	// of some hundred states allocates, or of some thousand, and of its templates.
	smallRoom, largeRoom, roomPerSLS, largestRoom = 14 << 20, 30 << 20, 64 << 10, 44 << 20
	// laterPercent is GOGC from then on, unless the run is vast.
	laterPercent, vastPercent = 100, 200
	// vastRoom is the most that is prefaulted.
	vastRoom = 256 << 20
	// Go never collects a heap smaller than this, times GOGC.
	smallestHeap = 4 << 20
)

type tuner struct {
	prefaulter
	mu              sync.Mutex
	collected, vast bool
}

type tunerKey struct{}

// ForRun puts off the first collection, unless GOGC is set. The other functions have an effect only under it.
func ForRun(ctx context.Context) context.Context {
	if os.Getenv("GOGC") != "" {
		return ctx
	}
	t := &tuner{}
	t.putOff(smallRoom)
	ctx = context.WithValue(ctx, tunerKey{}, t)
	runtime.AddCleanup(new(*byte), func(ctx context.Context) {
		tune(ctx, func(t *tuner) {
			t.collected = true
			t.settle()
		})
		keepBelowCeiling()
	}, ctx)
	return ctx
}

func tune(ctx context.Context, change func(*tuner)) {
	if t, ok := ctx.Value(tunerKey{}).(*tuner); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		change(t)
	}
}

// Prefault says that the run is long enough to repay a thread that prepares its memory.
func Prefault(ctx context.Context) { tune(ctx, (*tuner).start) }

// ExpectGrowth says that the run is a large one. Only the first call counts, and none after a collection.
func ExpectGrowth(ctx context.Context, slsFiles int) {
	tune(ctx, func(t *tuner) {
		if !t.collected && t.room.Load() == smallRoom {
			t.putOff(min(largeRoom+slsFiles*roomPerSLS, largestRoom))
			t.start()
		}
	})
}

// ExpectVastGrowth says that the run has so many states that a collection visits much and frees little.
func ExpectVastGrowth(ctx context.Context) {
	tune(ctx, func(t *tuner) {
		t.vast = true
		t.settle()
		t.start()
	})
}

// putOff makes the first collection wait until the room is used.
func (t *tuner) putOff(room int) {
	t.room.Store(int64(room))
	debug.SetGCPercent(100 * room / smallestHeap)
}

func (t *tuner) settle() {
	percent, room := laterPercent, 0
	if t.vast {
		percent, room = vastPercent, vastRoom
	}
	if t.room.Store(int64(room)); t.collected {
		debug.SetGCPercent(percent)
	}
}
