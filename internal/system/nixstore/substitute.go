package nixstore

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"pinch/fileserver/nixcache"
	"pinch/internal/system"
	"pinch/nix/store"
)

// Substitution is what the store lacks of a path's closure, and where it can be had.
type Substitution struct {
	s      *Store
	path   string
	offers map[string]*nixcache.Offer
	// present are the valid paths that it builds on.
	present []string
}

// Plan asks the caches for all that the store lacks of a closure. For a valid
// path it uses no network.
func (s *Store) Plan(h *system.Host, path string) (*Substitution, error) {
	p := &Substitution{s: s, path: path, offers: map[string]*nixcache.Offer{}}
	if err := store.CheckPath(path); err != nil {
		return nil, err
	}
	valid, err := s.Has(h, path)
	if valid || err != nil {
		p.present = []string{path}
		return p, err
	}
	if s.caches == nil {
		if s.caches, err = nixcache.Open(h, s.opts, s.Settings); err != nil {
			return nil, err
		}
	}
	if err := p.explore(h); err != nil {
		return nil, err
	}
	return p, p.refuseCycles()
}

// explore asks about each reference as soon as it is known, since a closure is deep.
func (p *Substitution) explore(h *system.Host) (failure error) {
	type answer struct {
		path, referrer string
		offer          *nixcache.Offer
		err            error
	}
	ctx, cancel := context.WithCancel(h.Context)
	defer cancel()
	answers, seen := make(chan answer), map[string]bool{p.path: true}
	for queue, asked := []answer{{path: p.path}}, 0; asked > 0 || len(queue) > 0 && failure == nil; asked-- {
		for ; len(queue) > 0 && failure == nil && asked < p.s.caches.Connections; queue, asked = queue[1:], asked+1 {
			go func(a answer) {
				a.offer, a.err = p.s.caches.Find(ctx, a.path)
				answers <- a
			}(queue[0])
		}
		a := <-answers
		if a.err != nil {
			if a.referrer != "" {
				a.path += ", which " + a.referrer + " needs"
			}
			failure = cmp.Or(failure, context.Cause(h.Context), system.Missing("cannot substitute %s:\n%v", a.path, a.err))
			cancel()
			continue
		}
		p.offers[a.path] = a.offer
		for _, reference := range a.offer.References {
			if seen[reference] {
				continue
			}
			seen[reference] = true
			valid, err := p.s.Has(h, reference)
			if failure = cmp.Or(failure, err); valid {
				p.present = append(p.present, reference)
			} else {
				queue = append(queue, answer{path: reference, referrer: a.path})
			}
		}
	}
	return failure
}

// refuseCycles keeps out paths that refer to each other, which no collector could delete.
func (p *Substitution) refuseCycles() error {
	finished := map[string]bool{}
	var visit func(path string) error
	visit = func(path string) error {
		if done, seen := finished[path]; done || p.offers[path] == nil {
			return nil
		} else if seen {
			return fmt.Errorf("cannot substitute %s: the references of %s lead back to it", p.path, path)
		}
		finished[path] = false
		for _, reference := range p.offers[path].References {
			if reference == path {
				continue
			}
			if err := visit(reference); err != nil {
				return err
			}
		}
		finished[path] = true
		return nil
	}
	return visit(p.path)
}

// Paths returns what is missing, sorted.
func (p *Substitution) Paths() []string { return slices.Sorted(maps.Keys(p.offers)) }

// Expect is the dry run's twin of Apply.
func (p *Substitution) Expect(f *system.Forecast) {
	for path, offer := range p.offers {
		system.Expect(f, p.s.Real(path), foreseen{offer.References})
	}
	f.ExpectAnything()
}

// Apply makes the whole closure valid, or changes nothing. It returns the
// paths that it substituted.
func (p *Substitution) Apply(w system.Writer) ([]string, error) {
	if err := p.s.protect(w, append(p.Paths(), p.present...)...); err != nil {
		return nil, err
	}
	for _, path := range p.present {
		if valid, err := p.s.isValid(path); err != nil {
			return nil, err
		} else if !valid { // A collector took it since the plan was made.
			return p.s.Realise(w, p.path)
		}
	}
	if len(p.offers) == 0 {
		return nil, nil
	}
	return p.s.install(w, p.Paths(), func(missing []string) ([]*store.Info, error) { return p.fetch(w.Host(), missing) })
}

// Realise is Plan and Apply.
func (s *Store) Realise(w system.Writer, path string) ([]string, error) {
	plan, err := s.Plan(w.Host(), path)
	if err != nil {
		return nil, err
	}
	return plan.Apply(w)
}

const (
	// A decompressor remembers up to this much of an archive, at Nix's default levels.
	usualWindow = 8 << 20
	// Large archives keep a core busy, so more of them at once would only cost memory.
	largeJobsPerCore, mostLargeJobs = 2, 8
)

// fetch unpacks the largest first, so that none of them is left to run alone at the end.
func (p *Substitution) fetch(h *system.Host, missing []string) ([]*store.Info, error) {
	// The heap is now mostly windows, which cost the collector nothing to scan, and which a run's usual setting would multiply.
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	queue := slices.SortedFunc(slices.Values(missing), func(a, b string) int { return cmp.Compare(p.offers[b].Size, p.offers[a].Size) })
	infos := make([]*store.Info, len(queue))
	ctx, cancel := context.WithCancelCause(h.Context)
	defer cancel(nil)
	jobs := max(1, p.s.Settings.Int("max-substitution-jobs"))
	largeJobs := min(jobs, largeJobsPerCore*runtime.GOMAXPROCS(0), mostLargeJobs)
	firstSmall, _ := slices.BinarySearchFunc(queue, int64(usualWindow/8), func(path string, size int64) int { return cmp.Compare(size, p.offers[path].Size) })
	var nextLarge, nextSmall atomic.Int64
	nextSmall.Store(int64(firstSmall))
	var workers sync.WaitGroup
	for job := range min(jobs, len(queue)) {
		workers.Go(func() {
			sink := newUnpacker()
			drain := func(next *atomic.Int64, end int) {
				for i := int(next.Add(1) - 1); i < end && ctx.Err() == nil; i = int(next.Add(1) - 1) {
					path := queue[i]
					h.Log.Infof("substituting %s", path)
					offer, err := p.s.caches.Fetch(ctx, p.offers[path], func(archive io.Reader) error { return p.s.unpack(path, archive, sink) })
					if err != nil {
						cancel(fmt.Errorf("cannot substitute %s:\n%w", path, err))
						return
					}
					infos[i] = &offer.Info
				}
			}
			if job < largeJobs {
				drain(&nextLarge, firstSmall)
			}
			drain(&nextSmall, len(queue))
		})
	}
	workers.Wait()
	return infos, context.Cause(ctx)
}
