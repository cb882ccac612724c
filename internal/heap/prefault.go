package heap

import (
	"os"
	"runtime"
	"runtime/metrics"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prefault has the kernel fill in the pages that the heap will grow into, since
// faulting them in one by one takes a sixth of a run. Huge pages would be
// worse: a virtual machine hands its free ones back to the hypervisor.
func (t *tuner) prefault() {
	if runtime.GOMAXPROCS(0) == 1 {
		return
	}
	const step, smallestRun = 256 << 10, 512 << 10
	// The heap grows upwards, and a large object comes from its top.
	top := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, 16*os.Getpagesize()+1)))) //nolint:gosec // Only the kernel gets the address.
	before := inUse()
	for ready, end := 0, time.Now().Add(time.Second); before+ready < int(t.room.Load()) && time.Now().Before(end); {
		// The lead grows with the run, so that a small one stays small.
		if ready < 2*(inUse()-before)-smallestRun && populate(top+uintptr(ready), step) {
			ready += step
		} else {
			time.Sleep(time.Millisecond)
		}
	}
}

// populate changes no content. It fails where Go has yet to map memory, and on an old kernel.
func populate(address, length uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MADVISE, address, length, unix.MADV_POPULATE_WRITE)
	return errno == 0
}

func inUse() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
