package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// repository is one remote, with its cache. Its methods need mu.
type repository struct {
	*Client
	at     *address
	access *access

	mu    sync.Mutex
	store *store

	asked  bool
	origin origin
	listed refs
	// offline is why the origin could not be reached. Then listed holds only
	// the names that it had when it last answered.
	offline, refusal error
}

var errNoSuchRef = errors.New("no such ref")

func (r *repository) path(name string) string {
	return filepath.Join(r.CacheDir, "git", fmt.Sprintf("%.16x", sha256.Sum256([]byte(r.at.shown))), name)
}

func (r *repository) cached() *store {
	if r.store == nil {
		var err error
		if r.store, err = openStore(r.path("objects")); err != nil {
			r.warnOfDamage(err)
		}
	}
	return r.store
}

func (r *repository) warnOfDamage(damage error) {
	r.Log.Warnf("Git remote %s: %v; fetching it again", r.at.shown, damage)
}

func (r *repository) connect() (origin, error) {
	switch r.at.scheme {
	case "file":
		return openOnDisk(r.at.path)
	case "http", "https":
		t, err := newHTTPTransport(r.Context, r.Opts, r.at, r.access)
		return &serverOrigin{transport: t}, err
	}
	return &serverOrigin{transport: &streamTransport{r.Context, r.at, r.access}}, nil
}

// list asks the origin for its refs once, so that a run sees one moment of it.
func (r *repository) list() error {
	if r.asked {
		return r.refusal
	}
	r.asked = true
	var err error
	if r.origin, err = r.connect(); err == nil {
		r.listed, err = r.origin.list()
	}
	_, unreachable := errors.AsType[unreachableError](err)
	switch {
	case r.Context.Err() != nil:
		r.refusal = context.Cause(r.Context)
	case err == nil:
		r.rememberNames()
	case !unreachable:
		r.refusal = err
	default:
		if r.offline = fmt.Errorf("cannot reach it: %w", err); !r.recallNames() {
			r.refusal = r.offline
		}
	}
	return r.refusal
}

const namesMagic, namesEnd = "pinch-git-refs 1\n", "end\n"

// rememberNames lets a later run that is offline tell a ref which the origin
// does not have from one which was never fetched.
func (r *repository) rememberNames() {
	text := namesMagic + strings.Join(append(slices.Sorted(maps.Keys(r.listed)), namesEnd), "\n")
	if old, _ := os.ReadFile(r.path("refs")); string(old) == text {
		return
	}
	err := r.locked(func() error {
		if err := os.WriteFile(r.path("refs.new"), []byte(text), 0o600); err != nil {
			return err
		}
		return os.Rename(r.path("refs.new"), r.path("refs"))
	})
	if err != nil {
		r.Log.Warnf("Cannot write the cache of %s: %v", r.at.shown, err)
	}
}

func (r *repository) recallNames() bool {
	text, _ := os.ReadFile(r.path("refs"))
	r.listed = refs{}
	for name := range strings.FieldsSeq(string(text)) {
		r.listed.add(name, objectID{})
	}
	return strings.HasPrefix(string(text), namesMagic) && strings.HasSuffix(string(text), "\n"+namesEnd)
}

func (r *repository) locked(work func() error) error {
	// The folders above the cache are not pinch's to close.
	if err := errors.Join(os.MkdirAll(filepath.Dir(r.CacheDir), 0o755), os.MkdirAll(r.path(""), 0o700)); err != nil {
		return err
	}
	lock, err := lockFolder(r.Context, r.path(""))
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// hold makes the store hold objects under their keys. An item with no ID is an
// abbreviated commit, and gets one. With again, what the store has is not trusted.
func (r *repository) hold(items []held, again bool) error {
	isHeld := func(h held) bool { return slices.Contains(r.cached().held, h) }
	if !again && all(items, isHeld) {
		return nil
	}
	return r.locked(func() error {
		// Another run may have fetched them while this one waited.
		if r.store, _ = openStore(r.path("objects")); !again && all(items, isHeld) {
			return nil
		}
		err := r.rewrite(items, again)
		if errors.Is(err, errDamaged) && !again {
			r.warnOfDamage(err)
			err = r.rewrite(items, true)
		}
		if err == nil {
			r.store, err = openStore(r.path("objects"))
		}
		return err
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (r *repository) rewrite(items []held, again bool) error {
	var wants []objectID
	for _, h := range items {
		if (again || !r.store.has(h.id)) && !slices.Contains(wants, h.id) {
			wants = append(wants, h.id)
		}
	}
	from := objects(r.store.get)
	if len(wants) > 0 {
		if slices.Contains(wants, objectID{}) {
			wants = nil
		}
		defer os.Remove(r.path("pack.new"))
		pack, err := r.origin.fetch(wants, r.path("pack.new"))
		if err != nil {
			return err
		}
		defer pack.Close()
		for i, h := range items {
			if digits, ok := strings.CutPrefix(h.key, commitKey); ok && (h.id.IsZero() || !exists(pack, h.id)) {
				if items[i].id, err = pack.expand(digits); err != nil {
					return err
				}
			}
		}
		from = from.orElse(pack.get)
	}
	return r.write(items, from)
}

func exists(pack *fetched, id objectID) bool {
	_, err := pack.get(id)
	return err == nil
}

func (r *repository) write(items []held, from objects) error {
	w, err := newStoreWriter(r.path("objects"))
	if err != nil {
		return err
	}
	defer w.close()
	_ = os.Remove(r.path("refs.new")) // A killed run may have left it.
	for _, h := range r.worthKeeping(items) {
		_ = w.hold(r.Context, from, h) // What is damaged is dropped, and fetched by the run that needs it.
	}
	for _, h := range items {
		if err := w.hold(r.Context, from, h); err != nil {
			return err
		}
	}
	return w.commit(r.path("objects"))
}

// mostOldCommits bounds the pins and commits that the store keeps for other
// configurations, and for going back.
const mostOldCommits = 8

func (r *repository) worthKeeping(newer []held) (kept []held) {
	commits := 0
	for _, h := range slices.Backward(r.store.held) {
		_, keep := r.listed[h.key]
		if !strings.HasPrefix(h.key, "refs/") {
			commits++
			keep = commits <= mostOldCommits
		}
		if keep && !slices.ContainsFunc(newer, func(other held) bool { return other.key == h.key }) {
			kept = append(kept, h)
		}
	}
	slices.Reverse(kept)
	return kept
}
