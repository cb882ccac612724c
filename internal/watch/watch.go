// Package watch is the long-lived process: it runs the beacons and the
// schedule, and reacts to events.
package watch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"pinch/internal/beacon"
	"pinch/internal/diag"
	"pinch/internal/event"
	"pinch/internal/minion"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

// Setting is one reading of the configuration.
type Setting struct {
	// Base lives until the next reading. Beacons look through it.
	Base *minion.Context
	// Fresh returns the context of one job, which sees the tree, the pillar and the host as they are now.
	Fresh func() (*minion.Context, error)
	// Foreign finds a tree's own beacons.
	Foreign beacon.Foreign
}

// program is what a setting asks for.
type program struct {
	*Setting
	rules   []rule
	beacons []*beacon.Beacon
	jobs    []*schedule.Job
	// publishes says that there are mine_functions to keep current.
	publishes bool
}

type watcher struct {
	ctx     context.Context
	bus     *event.Bus
	current atomic.Pointer[program]
	reactor *reactor
	reloads chan struct{}
	// working counts the reactions and jobs, which outlast a reload.
	working sync.WaitGroup
	// flushed says that this host left the mine on purpose, so it stays out until the next mine_interval.
	flushed atomic.Bool
	// records holds a *jobRecord for the name of each job.
	records sync.Map
}

// Run watches until ctx ends. It reads the configuration again for each value from hangUps.
func Run[T any](ctx context.Context, read func() (*Setting, error), hangUps <-chan T) error {
	p, err := load(read)
	if err != nil {
		return err
	}
	w := &watcher{ctx: ctx, reloads: make(chan struct{}, 1)}
	w.current.Store(p)
	w.reactor = newReactor(w)
	if w.bus, err = event.Listen(p.Base.Opts.Text("sock_dir"), w.take); err != nil {
		return errors.Join(err, p.Base.Host.Close())
	}
	stop := w.start(p)
	for {
		select {
		case <-hangUps:
		case <-w.reloads:
		case <-ctx.Done():
			err := errors.Join(w.bus.Close(), stop())
			w.working.Wait()
			w.reactor.reportDrops()
			return err
		}
		if p, err = load(read); err != nil {
			w.log().Errorf("The old configuration stays, because the new one is faulty: %v", err)
			continue
		}
		if err := stop(); err != nil {
			p.Base.Log.Warnf("%v", err)
		}
		w.current.Store(p)
		stop = w.start(p)
	}
}

func (w *watcher) log() *diag.Log { return w.current.Load().Base.Log }

func (w *watcher) take(e event.Event) error {
	if e.Tag == event.MineFlushed {
		w.flushed.Store(true)
	}
	if e.Tag == event.Reload {
		select {
		case w.reloads <- struct{}{}:
		default:
		}
	}
	return w.reactor.take(e)
}

func load(read func() (*Setting, error)) (*program, error) {
	setting, err := read()
	if err != nil {
		return nil, err
	}
	p := &program{Setting: setting}
	if _, err = setting.Base.Pillar(); err == nil {
		facts, malformed := p.Base.Merged("mine_functions")
		p.publishes = facts.Len() > 0 && value.Truth(p.Base.Opts.Get("mine_enabled"))
		err = errors.Join(p.readRules(), p.readBeacons(), p.readJobs(), malformed)
	}
	if err != nil {
		return nil, errors.Join(err, setting.Base.Host.Close())
	}
	return p, nil
}

// eachEntry visits the entries of an option that the pillar may add to, unless it says "enabled: False".
func (p *program) eachEntry(option string, visit func(name string, entry value.Value) error) error {
	entries, err := p.Base.Merged(option)
	if entries.Delete("enabled") == value.Value(value.False) {
		return err
	}
	for name, entry := range entries.All() {
		err = errors.Join(err, diag.At(p.Base.Config.Pos(option, value.Str(name)), visit(value.Str(name), entry)))
	}
	return err
}

// start runs the beacons and the schedule, until stop is called.
func (w *watcher) start(p *program) (stop func() error) {
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	for _, b := range p.beacons {
		running.Go(func() { w.observe(ctx, p, b) })
	}
	for _, job := range p.jobs {
		running.Go(func() { w.keepTime(ctx, job) })
	}
	if p.publishes {
		running.Go(func() { w.keepMine(ctx, p) })
	}
	p.Base.Log.Infof("Watching, with %d beacons, %d reactor rules and %d scheduled jobs", len(p.beacons), len(p.rules), len(p.jobs))
	return func() error {
		cancel()
		running.Wait()
		return p.Base.Host.Close()
	}
}

// work runs one reaction or job in a context of its own. Nothing that goes wrong in it ends the process.
func (w *watcher) work(what string, depth int, do func(*minion.Context) error) {
	defer func() {
		if bug := recover(); bug != nil {
			w.log().Errorf("%s: internal error; please report it: %v\n%s", what, bug, debug.Stack())
		}
	}()
	c, err := w.current.Load().Fresh()
	if err == nil {
		c.Host.Env = []string{fmt.Sprintf("%s=%d", event.DepthVariable, depth)}
		c.Opts.Set("state_queue", value.True)
		err = errors.Join(do(c), c.Host.Close())
	}
	if err != nil && w.ctx.Err() == nil {
		w.log().Errorf("%s failed: %v", what, err)
	}
}
