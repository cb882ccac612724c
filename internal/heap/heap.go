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
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	usualPercent = 200
	// room is what a tree of some thousand states allocates in all.
	room = 36 << 20
	// Go never collects a heap smaller than this, times the percentage.
	smallestHeap = 4 << 20
	hugePage     = 2 << 20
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
	start := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, room)))) //nolint:gosec // Only the kernel gets the address.
	advise(start, room, unix.MADV_HUGEPAGE)
	runtime.GC()
	live := inUse()
	debug.SetGCPercent(max(usualPercent, 100*room/max(smallestHeap, live)-100))
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
	// The heap fills from below. Clearing a page takes up to a millisecond, which this core can spare.
	for ready, end := 0, time.Now().Add(time.Second); ready < room && time.Now().Before(end); {
		if inUse()-live+hugePage < ready {
			time.Sleep(2 * time.Millisecond)
			continue
		}
		advise(start+uintptr(ready), hugePage, unix.MADV_POPULATE_WRITE)
		ready += hugePage
	}
}

// advise changes no content, and a kernel that lacks the advice ignores it.
func advise(address, length, advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, address, length, advice)
}

func inUse() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
