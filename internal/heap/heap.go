// Package heap sets Go's collector for a run, which is short, and most of
// whose memory lives to its end.
package heap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	usualPercent = 200
	// room is what a tree of some thousand states allocates in all.
	room = 36 << 20
	// Go never collects a heap smaller than this, times the percentage.
	smallestHeap = 4 << 20
)

type growthKey struct{}

// ForRun lets the heap grow further between collections, unless GOGC is set.
func ForRun(ctx context.Context) context.Context {
	if os.Getenv("GOGC") != "" {
		return ctx
	}
	debug.SetGCPercent(usualPercent)
	return context.WithValue(ctx, growthKey{}, sync.OnceFunc(func() { go makeRoom() }))
}

// ExpectGrowth says that the run is no small one. It has an effect once, and only under ForRun.
func ExpectGrowth(ctx context.Context) {
	if grow, ok := ctx.Value(growthKey{}).(func()); ok {
		grow()
	}
}

// makeRoom asks for huge pages, since faulting in small ones takes a sixth of a
// large run, and puts off the next collection until the room is used. Go has no
// call for the first, so this marks a block and hands it back.
func makeRoom() {
	debug.SetGCPercent(-1)
	_ = unix.Madvise(make([]byte, room), unix.MADV_HUGEPAGE) // A kernel without them refuses.
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usualPercent, int(100*room/max(smallestHeap, live[0].Value.Uint64()))-100))
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
}
