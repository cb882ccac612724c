package heap

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prefaulter has the kernel fill in the pages that the heap will grow into, since
// faulting them in one by one takes a sixth of a run. Huge pages would be
// worse: a virtual machine hands its free ones back to the hypervisor.
type prefaulter struct {
	busy atomic.Bool
	// room is the most that it may fill.
	room atomic.Int64
	// It has filled so much from base on.
	base, filled uintptr
}

func (p *prefaulter) start() {
	if runtime.GOMAXPROCS(0) > 1 && p.busy.CompareAndSwap(false, true) {
		go p.follow()
	}
}

// follow fills what Go has mapped, which is at most 4 MiB more than it uses, until the heap stops growing.
func (p *prefaulter) follow() {
	defer p.busy.Store(false)
	const step, pause, patience = 256 << 10, time.Millisecond, 30
	if p.base == 0 {
		// The heap grows upwards, and a large object comes from its top.
		p.base = uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, 16*os.Getpagesize()+1)))) //nolint:gosec // Only the kernel gets the address.
	}
	for idle := 0; idle < patience && int64(p.filled) < p.room.Load(); {
		if populate(p.base+p.filled, step) {
			p.filled, idle = p.filled+step, 0
		} else {
			idle++
			time.Sleep(pause)
		}
	}
}

// populate changes no content. It fails where Go has yet to map memory, and on an old kernel.
func populate(address, length uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MADVISE, address, length, unix.MADV_POPULATE_WRITE)
	return errno == 0
}
