// Package system is what the typed packages below it (files, accounts,
// packages, services, processes) share: the Host through which they observe,
// the Writer that they demand for every change, and a dry run's Forecast.
package system

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"pinch/internal/diag"
	"pinch/internal/limit"
	"pinch/internal/value"
)

// Host is one call's read-only view of the machine. Copy it to change a field
// for one call; all copies share what Shared and AtExit hold.
type Host struct {
	// Context ends when the run is interrupted.
	Context context.Context
	Log     *diag.Log
	Limits  *limit.Set
	// Grain returns one of the host's facts, such as "os_family", or nil.
	Grain func(name string) value.Value
	// Forecast is what earlier states of a dry run would have changed.
	// Observers consult it before the machine. It is nil in a real run.
	Forecast *Forecast
	// Umask applies to new files and to child processes.
	Umask fs.FileMode
	// Runas is the user for commands that name none, or "".
	Runas string
	// Discreet says that the pillar must stay off this host's disks, as over ssh.
	Discreet bool
	// Env holds NAME=value settings for every child process.
	Env []string
	// Unbooted says that the running kernel is not this host's, as under
	// --chroot. Its settings are then only written down for the boot.
	Unbooted bool
	// Root is the folder whose accounts, units and packages a call with the
	// argument root concerns, or "". With "/", only the accounts in /etc count.
	Root string
	// OnCommand, if set, hears of each child process before it starts.
	OnCommand func(argv []string)

	*shared
}

type shared struct {
	generation atomic.Uint64
	singletons sync.Map

	mu     sync.Mutex
	atExit []func() error
}

// processUmask is read once, before any goroutine starts: the only portable way is to set it.
var processUmask = sync.OnceValue(func() fs.FileMode {
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)
	return fs.FileMode(umask)
})

// NewHost returns the view of a real run.
func NewHost(ctx context.Context, log *diag.Log) *Host {
	return &Host{Context: ctx, Log: log, Limits: limit.Default(), Grain: func(string) value.Value { return nil }, Umask: processUmask(), shared: &shared{}}
}

// Fresh returns the view of another run in the same process. It has observed nothing yet, and is closed apart.
func (h *Host) Fresh(ctx context.Context) *Host {
	fresh := *h
	fresh.Context, fresh.shared = ctx, &shared{}
	return &fresh
}

// Shared returns the run's one T, such as the package database, and makes
// it on first use. A T must be safe for concurrent use. It must not keep a
// *Host, which belongs to one call.
func Shared[T any](h *Host, create func() T) T {
	key := reflect.TypeFor[T]()
	get, ok := h.singletons.Load(key)
	if !ok {
		get, _ = h.singletons.LoadOrStore(key, sync.OnceValue(create))
	}
	return get.(func() T)()
}

// InheritsUmask reports whether Umask is the process's own.
func (h *Host) InheritsUmask() bool { return h.Umask == processUmask() }

// Generation grows whenever pinch may have changed the machine. What was
// observed in an earlier generation must be observed again.
func (h *Host) Generation() uint64 { return h.generation.Load() }

// Doubt starts a new generation after work that should change nothing, but might, such as a guard's command.
func (h *Host) Doubt() { h.generation.Add(1) }

// Sleep waits, and returns the cause if the run is interrupted first. It starts a
// new generation, since one waits for the machine to change by itself.
func (h *Host) Sleep(duration time.Duration) error {
	defer h.Doubt()
	select {
	case <-time.After(duration):
	case <-h.Context.Done():
	}
	return context.Cause(h.Context)
}

// AtExit leaves work, such as flushing new files, for the end of the process.
func (h *Host) AtExit(finish func() error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.atExit = append(h.atExit, finish)
}

// Close does the work left with AtExit, last first.
func (h *Host) Close() error {
	h.mu.Lock()
	pending := h.atExit
	h.atExit = nil
	h.mu.Unlock()
	var failures []error
	for _, finish := range slices.Backward(pending) {
		failures = append(failures, finish())
	}
	return errors.Join(failures...)
}

// Writer is the right to change the machine. Every function under
// internal/system that changes anything takes one.
type Writer struct{ host *Host }

// Host returns the view through which the writer observes.
func (w Writer) Host() *Host { return w.host }

// Changed starts a new generation, for work that observes between its steps.
func (w Writer) Changed() { w.host.generation.Add(1) }

// Write runs change with the right to change the machine. The state engine
// and execution functions call it. States never do, and a test holds them to that.
func Write[R any](h *Host, change func(Writer) (R, error)) (R, error) {
	actual := *h
	actual.Forecast = nil
	w := Writer{&actual}
	w.Changed()
	defer w.Changed()
	return change(w)
}
