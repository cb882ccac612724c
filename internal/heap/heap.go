// Package heap sets Go's collector for a run, which is short, and most of
// whose memory lives to its end.
package heap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const (
	// The first collection waits until the heap has this size: all that a tree
	// of some hundred states allocates, or of some thousand, and of its templates.
	smallRoom, largeRoom, roomPerSLS, largestRoom = 14 << 20, 30 << 20, 64 << 10, 44 << 20
	// laterPercent is GOGC from then on.
	laterPercent = 100
	// Go never collects a heap smaller than this, times GOGC.
	smallestHeap = 4 << 20
)

type tuner struct {
	once sync.Once
	room atomic.Int64
}

type tunerKey struct{}

// ForRun puts off the first collection, unless GOGC is set.
func ForRun(ctx context.Context) context.Context {
	if os.Getenv("GOGC") != "" {
		return ctx
	}
	t := &tuner{}
	t.putOff(smallRoom)
	runtime.AddCleanup(new(*byte), func(t *tuner) {
		t.once.Do(func() {})
		t.room.Store(0)
		debug.SetGCPercent(laterPercent)
		keepBelowCeiling()
	}, t)
	go t.prefault()
	return context.WithValue(ctx, tunerKey{}, t)
}

// ExpectGrowth says that the run is a large one. It has an effect only under
// ForRun, and before the first collection.
func ExpectGrowth(ctx context.Context, slsFiles int) {
	if t, ok := ctx.Value(tunerKey{}).(*tuner); ok {
		t.once.Do(func() { t.putOff(min(largeRoom+slsFiles*roomPerSLS, largestRoom)) })
	}
}

// putOff makes the first collection wait until the room is used.
func (t *tuner) putOff(room int) {
	t.room.Store(int64(room))
	debug.SetGCPercent(100 * room / smallestHeap)
}
