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
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// The first collection waits until the heap has this size: all that a tree
	// of some hundred states allocates, or of some thousand.
	smallRoom, largeRoom = 14 << 20, 32 << 20
	// laterPercent is GOGC from then on.
	laterPercent = 100
	// Go never collects a heap smaller than this, times GOGC.
	smallestHeap = 4 << 20
	hugePage     = 2 << 20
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
	t.room.Store(smallRoom)
	t.putOff(0)
	return context.WithValue(ctx, tunerKey{}, t)
}

// ExpectGrowth says that the run is a large one. It has an effect once, and only under ForRun.
func ExpectGrowth(ctx context.Context) {
	if t, ok := ctx.Value(tunerKey{}).(*tuner); ok {
		t.once.Do(func() { go t.makeRoom() })
	}
}

// putOff makes the next collection wait until the room is used.
func (t *tuner) putOff(live int) {
	room := t.room.Load()
	percent := 100 * int(room) / smallestHeap
	if live > 0 {
		percent = min(percent, 100*(int(room)-live)/live)
	}
	debug.SetGCPercent(max(laterPercent, percent))
	runtime.AddCleanup(new(*byte), func(room int64) {
		if t.room.Load() == room {
			debug.SetGCPercent(laterPercent)
		}
	}, room)
}

// makeRoom asks for huge pages, since faulting in small ones takes a sixth of a
// large run. Go has no call for that, so this marks a block and hands it back.
func (t *tuner) makeRoom() {
	t.room.Store(largeRoom)
	debug.SetGCPercent(-1)
	start := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, largeRoom)))) //nolint:gosec // Only the kernel gets the address.
	advise(start, largeRoom, unix.MADV_HUGEPAGE)
	runtime.GC()
	live := inUse()
	t.putOff(live)
	// The heap fills from below. Clearing a page takes up to a millisecond, which this core can spare.
	for ready, end := 0, time.Now().Add(time.Second); ready < largeRoom-live && time.Now().Before(end); {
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
