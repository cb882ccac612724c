// Package cores shares numbered jobs among the processor's cores.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const most = 8

// Each does jobs 0 to count-1, which are each worth a core's while.
func Each(count int, job func(i int)) {
	While(count, 1, func(i int) bool {
		job(i)
		return true
	})
}

// While does jobs 0 to count-1 in batches, and starts no batch after a job has
// returned false. It returns how many, from the first on, returned true.
func While(count, batch int, job func(i int) bool) int {
	var next atomic.Int64
	var mu sync.Mutex
	good := count
	take := func() int { return int(next.Add(int64(batch))) - batch }
	work := func() {
		for first := take(); first < count; first = take() {
			for i := first; i < min(first+batch, count); i++ {
				if !job(i) {
					next.Store(int64(count))
					mu.Lock()
					good = min(good, i)
					mu.Unlock()
					return
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), most, count/batch) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return good
}
