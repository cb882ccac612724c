package nixsls

import (
	"io/fs"
	"strings"
	"sync/atomic"

	"pinch/internal/system"
	"pinch/internal/system/nixstore"
	"pinch/nix/eval"
	"pinch/nix/store"
)

const dummyStore = "dummy://"

// localStore is an eval_store on disk.
type localStore struct {
	host *system.Host
	*nixstore.Store
	closed atomic.Bool
}

// isClosed reports whether the run that opened a store has ended.
func isClosed(s store.Store) bool {
	local, ok := s.(*localStore)
	return ok && local.closed.Load()
}

// openStore returns the store that eval_store names, and the disk as it shows
// it. No collector takes what the evaluation adds until the run ends.
func openStore(r *Request) (store.Store, disk, error) {
	options, err := ParseOptions(r.Options)
	if err != nil || options.EvalStore == dummyStore {
		return store.Dummy{}, disk{}, err
	}
	local, err := nixstore.Open(r.Host, options.EvalStore, r.Opts, nil, options.NixSettings)
	if err != nil {
		return nil, disk{}, err
	}
	l := &localStore{host: r.Host, Store: local}
	r.Host.AtExit(func() error {
		l.closed.Store(true)
		return l.Close()
	})
	return l, disk{root: local.Root}, nil
}

// Add implements store.Store. It writes in a dry run too, as Nix does: the evaluation may read the path.
func (l *localStore) Add(object *store.Object) error {
	_, err := system.Write(l.host, func(w system.Writer) (any, error) { return nil, l.Store.Add(w, object) })
	return err
}

// Ensure implements store.Store.
func (l *localStore) Ensure(path string) error {
	_, err := system.Write(l.host, func(w system.Writer) ([]string, error) { return l.Realise(w, path) })
	return err
}

// disk is the host's files, with a store under another root in place of /nix/store.
type disk struct {
	eval.Disk
	root string
}

func (d disk) real(path string) string {
	if d.root != "" && d.root != "/" && strings.HasPrefix(path, store.Dir+"/") {
		if _, err := d.Disk.Lstat(d.root + store.Holder(path)); err == nil {
			return d.root + path
		}
	}
	return path
}

func (d disk) Lstat(path string) (fs.FileMode, error)     { return d.Disk.Lstat(d.real(path)) }
func (d disk) Stat(path string) (fs.FileMode, error)      { return d.Disk.Stat(d.real(path)) }
func (d disk) Readlink(path string) (string, error)       { return d.Disk.Readlink(d.real(path)) }
func (d disk) ReadFile(path string) (string, error)       { return d.Disk.ReadFile(d.real(path)) }
func (d disk) ReadDir(path string) ([]store.Entry, error) { return d.Disk.ReadDir(d.real(path)) }
