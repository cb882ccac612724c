package nixstore

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/nix/store"
)

// collection knows which paths are alive. More come to life while it runs.
type collection struct {
	// mu is held while a path is deleted, so whoever claims it learns its fate.
	mu                sync.Mutex
	keeps, references map[string][]string
	alive             map[string]bool
	// digits are those of the roots. They also spare a lock file, or a path that is being made.
	digits map[string]bool
}

func (c *collection) addRoot(path string) {
	c.digits[store.HashPart(path)] = true
	c.keep(path)
}

func (c *collection) keep(path string) {
	if !c.alive[path] {
		c.alive[path] = true
		for _, kept := range c.keeps[path] {
			c.keep(kept)
		}
	}
}

func (c *collection) spares(path string) bool {
	_, valid := c.keeps[path]
	return valid && c.alive[path] || c.digits[store.HashPart(path)]
}

// survey finds what is alive, and returns all else in the store, valid or not.
func (s *Store) survey(h *system.Host) (c *collection, r *roots, dead []string, err error) {
	if r, err = s.findRoots(h); err != nil {
		return nil, nil, nil, err
	}
	c = &collection{alive: map[string]bool{}, digits: map[string]bool{}}
	if c.keeps, c.references, err = s.db.graph(s.Settings.Bool("keep-derivations"), s.Settings.Bool("keep-outputs")); err != nil {
		return nil, nil, nil, err
	}
	var foresee func(path string)
	foresee = func(path string) {
		if fact, ok := system.Expected[foreseen](h.Forecast, s.Real(path)); ok && c.keeps[path] == nil {
			c.keeps[path] = fact.references
			for _, reference := range fact.references {
				foresee(reference)
			}
		}
	}
	for _, root := range r.paths {
		foresee(root)
		c.addRoot(root)
	}
	entries, err := os.ReadDir(s.Real(store.Dir))
	for _, entry := range entries {
		dead = append(dead, store.Dir+"/"+entry.Name())
	}
	for path := range c.keeps {
		dead = append(dead, path)
	}
	dead = slices.DeleteFunc(dead, func(path string) bool { return store.Holder(path) == "" || c.spares(path) })
	slices.Sort(dead)
	return c, r, slices.Compact(dead), err
}

// Exists reports whether there is a store.
func (s *Store) Exists() (bool, error) {
	exists, err := s.checkSchema()
	return exists && err == nil, err
}

// Dead lists what Collect would delete.
func (s *Store) Dead(h *system.Host) ([]string, error) {
	if err := s.observe(); s.db == nil {
		return nil, err
	}
	_, _, dead, err := s.survey(h)
	return dead, err
}

// Garbage is what a collection deleted.
type Garbage struct {
	Paths []string
	Bytes int64
}

// Collect deletes all that no root reaches. Meanwhile Nix and pinch can go on
// adding paths, and tell it over a socket which ones they need.
func (s *Store) Collect(w system.Writer) (garbage Garbage, err error) {
	if exists, err := s.Exists(); !exists {
		return garbage, err
	}
	_ = os.Remove(s.state(reservedFile)) // Without it, the collection may still have room.
	defer s.reserve()
	if err := s.prepare(w); err != nil {
		return garbage, err
	}
	lock, err := openLock(s.state("gc.lock"))
	if err != nil {
		return garbage, err
	}
	defer lock.Close()
	if err := waitForLock(w.Host(), lock, unix.LOCK_EX); err != nil {
		return garbage, err
	}
	listener, err := s.listen(w)
	if err != nil {
		return garbage, err
	}
	defer listener.Close()
	c, r, dead, err := s.survey(w.Host())
	if err != nil {
		return garbage, err
	}
	ctx, stop := context.WithCancel(w.Host().Context)
	defer stop()
	go c.serve(ctx, listener)
	r.removeStale()
	for _, path := range c.referrersFirst(dead) {
		if err == nil {
			err = errors.Join(context.Cause(ctx), s.delete(c, path, &garbage))
		}
	}
	if slices.Sort(garbage.Paths); err == nil {
		err = s.deleteUnusedLinks(&garbage)
	}
	return garbage, err
}

func (c *collection) referrersFirst(dead []string) (order []string) {
	waiting := make(map[string]bool, len(dead))
	for _, path := range dead {
		waiting[path] = true
	}
	var visit func(path string)
	visit = func(path string) {
		if waiting[path] {
			waiting[path] = false
			for _, reference := range c.references[path] {
				visit(reference)
			}
			order = append(order, path)
		}
	}
	for _, path := range dead {
		visit(path)
	}
	slices.Reverse(order)
	return order
}

// delete takes a path out of the database first, so a crash leaves only more garbage.
func (s *Store) delete(c *collection, path string, garbage *Garbage) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spares(path) {
		return nil
	}
	if gone, err := s.db.invalidate(path); !gone {
		return err
	}
	freed, err := remove(s.writable(path))
	garbage.Paths, garbage.Bytes = append(garbage.Paths, path), garbage.Bytes+freed
	return err
}

// deleteUnusedLinks frees the files that "nix-store --optimise" shared between deleted paths.
func (s *Store) deleteUnusedLinks(garbage *Garbage) error {
	folder := s.writableDir + "/.links/"
	entries, err := os.ReadDir(folder)
	if err != nil && !files.IsAbsent(err) {
		return err
	}
	for _, entry := range entries {
		var info unix.Stat_t
		if unix.Lstat(folder+entry.Name(), &info) == nil && info.Nlink == 1 {
			freed, err := remove(folder + entry.Name())
			if garbage.Bytes += freed; err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) listen(w system.Writer) (listener *net.UnixListener, err error) {
	if err := files.MakeDirs(w, s.state("gc-socket"), folderAttrs()); err != nil {
		return nil, err
	}
	if err := files.Remove(w, s.state(collectorSocket)); err != nil {
		return nil, err
	}
	err = viaShortName(s.state(collectorSocket), func(name string) error {
		if listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name}); err == nil {
			listener.SetUnlinkOnClose(false) // Older versions of Nix retry a refused connection, but not a missing socket.
		}
		return err
	})
	return listener, err
}

// serve takes a path on each line, and answers "1" once it is safe.
func (c *collection) serve(ctx context.Context, listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { client.Close() })
		go func() {
			for lines := bufio.NewScanner(client); lines.Scan(); {
				if path := store.Holder(strings.TrimSpace(lines.Text())); path != "" {
					c.mu.Lock()
					c.addRoot(path)
					c.mu.Unlock()
				}
				if _, err := client.Write([]byte("1")); err != nil {
					break
				}
			}
			client.Close()
		}()
	}
}
