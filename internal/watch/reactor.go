package watch

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/diag"
	"pinch/internal/event"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/value"
)

const (
	// longestChain is how many reactions may follow from one another.
	longestChain = 25
	// A reaction that sends two events would take for ever to reach that. So of
	// events that are deep in a chain, only mostDeep are taken without a pause.
	deep, mostDeep = 3, 500
	// echoTime is how long after a reaction's end a file's change may still be its work.
	echoTime = 200 * time.Millisecond
	// calmTime is the pause after which drops are logged, and memory goes back to the system.
	calmTime = 2 * time.Second
)

// rule is one entry of the option "reactor".
type rule struct {
	tags  string
	files []string
}

func (p *program) readRules() error {
	for _, entry := range value.Items(p.Base.Opts.Get("reactor")) {
		byTag, ok := entry.(*value.Dict)
		if !ok {
			return diag.Errorf(p.Base.Config.Pos("reactor"), "each item of reactor is written 'TAG: [SLS files]'")
		}
		for tags, files := range byTag.All() {
			p.rules = append(p.rules, rule{value.Str(tags), value.Strings(files)})
		}
	}
	return nil
}

// task is an event, and the files that say what to do about it.
type task struct {
	event.Event
	files []string
}

// reactor works through a bounded queue, several events at a time.
type reactor struct {
	*watcher
	queue chan task
	// dropped counts the events that found the queue full, and reported those of them that were logged.
	dropped, reported atomic.Int64
	calm              *time.Timer

	mu sync.Mutex
	// echoes holds the tags whose reactions run, or have just ended.
	echoes    map[string]*echo
	deepCount int
	lastDeep  time.Time
}

type echo struct{ depth, holders int }

func newReactor(w *watcher) *reactor {
	option := func(name string, usual int64) int64 {
		n, _ := value.AsInt(w.current.Load().Base.Opts.Get(name))
		return cmp.Or(max(n, 0), usual)
	}
	r := &reactor{watcher: w, queue: make(chan task, option("reactor_worker_hwm", 10_000)), echoes: map[string]*echo{}}
	r.calm = time.AfterFunc(calmTime, func() {
		r.reportDrops()
		debug.FreeOSMemory()
	})
	for range option("reactor_worker_threads", 10) {
		w.working.Go(r.serve)
	}
	return r
}

func (r *reactor) take(e event.Event) error {
	r.calm.Reset(calmTime)
	t := task{Event: e}
	for _, rule := range r.current.Load().rules {
		if glob.Match(rule.tags, e.Tag) {
			t.files = append(t.files, rule.files...)
		}
	}
	if len(t.files) == 0 {
		return nil
	}
	if r.feedsItself(e) {
		err := fmt.Errorf("no reaction to %s: %d reactions in a row led to it, so one seems to feed itself", e.Tag, e.Depth)
		r.log().Warnf("%v", err)
		return err
	}
	select {
	case r.queue <- t:
		return nil
	default:
	}
	if total := r.dropped.Add(1); total&(total-1) == 0 { // The 1st, 2nd, 4th and so on, so that the log is not flooded too.
		r.reportDrops()
	}
	return errors.New("its queue is full")
}

func (r *reactor) feedsItself(e event.Event) bool {
	if e.Depth < deep {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.lastDeep) > calmTime && len(r.queue) == 0 {
		r.deepCount = 0
	}
	r.lastDeep = time.Now()
	r.deepCount++
	return e.Depth >= longestChain || r.deepCount > mostDeep
}

func (r *reactor) reportDrops() {
	if total := r.dropped.Load(); r.reported.Swap(total) != total {
		r.log().Warnf("The reactor's queue was full; events dropped so far: %d", total)
	}
}

func (r *reactor) serve() {
	for {
		select {
		case <-r.ctx.Done():
			return
		case t := <-r.queue:
			release := r.holdEcho(t.Event)
			for _, file := range t.files {
				r.work("The reaction "+file+" to "+t.Tag, t.Depth+1, func(c *minion.Context) error { return react(c, file, t.Event) })
			}
			time.AfterFunc(echoTime, release)
			r.calm.Reset(calmTime)
		}
	}
}

func (r *reactor) holdEcho(e event.Event) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := cmp.Or(r.echoes[e.Tag], &echo{})
	r.echoes[e.Tag], held.depth = held, max(held.depth, e.Depth+1)
	held.holders++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if held.holders--; held.holders == 0 {
			delete(r.echoes, e.Tag)
		}
	}
}

// echoDepth takes an event that comes during the reaction to its own tag for that reaction's work.
func (r *reactor) echoDepth(tag string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.echoes[tag], &echo{}).depth
}
