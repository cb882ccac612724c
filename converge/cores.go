package converge

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// onAllCores shares jobs 0 to count-1 among workers, each of which calls jobs
// once. None starts after one has returned false. It returns how many, from the
// first on, returned true, or 0 if a worker returns false.
func onAllCores(count int, worker func(jobs func(job func(i int) bool)) bool) int {
	const batch, mostCores = 8, 8
	var next atomic.Int64
	var mu sync.Mutex
	good := count
	stopAt := func(i int) {
		next.Store(int64(count))
		mu.Lock()
		defer mu.Unlock()
		good = min(good, i)
	}
	jobs := func(job func(int) bool) {
		for first := int(next.Add(batch)) - batch; first < count; first = int(next.Add(batch)) - batch {
			for i := first; i < min(first+batch, count); i++ {
				if !job(i) {
					stopAt(i)
					return
				}
			}
		}
	}
	work := func() {
		if !worker(jobs) {
			stopAt(0)
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostCores, count/(2*batch)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return good
}
