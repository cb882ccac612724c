package mine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/target"
	"pinch/internal/value"
)

// Mine is one run's view of the store. It fetches each folder once, and sees its own writes.
type Mine struct {
	mu    sync.Mutex
	store store
	// folders holds the entries by host.
	folders map[string]map[string]Entry
	// written is what this run has set, or with nil deleted, by key.
	written map[string][]byte
}

// Open returns the run's mine. It reaches for the store only when that is needed.
func Open(c *minion.Context) (_ *Mine, err error) {
	m := system.Shared(c.Host, func() *Mine { return &Mine{folders: map[string]map[string]Entry{}, written: map[string][]byte{}} })
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.store == nil {
		m.store, err = openStore(c)
	}
	return m, err
}

func (m *Mine) failure(err error) error {
	if err != nil {
		return fmt.Errorf("the mine in %v failed: %w", m.store, err)
	}
	return nil
}

func (m *Mine) read(c *minion.Context, folder string) (map[string]Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entries, known := m.folders[folder]; known {
		return entries, nil
	}
	found, err := m.store.all(c, folder)
	if err != nil {
		return nil, m.failure(err)
	}
	maps.Copy(found, m.written)
	entries := map[string]Entry{}
	for key, data := range found {
		if host := hostOf(folder, key); host != "" && data != nil {
			if entry, err := decode(data); err != nil {
				c.Log.Warnf("Skipping the mine's entry %s: %v", key, err)
				entries[host] = Entry{damaged: true}
			} else if entry.isLive() {
				entries[host] = entry
			}
		}
	}
	m.folders[folder] = entries
	return entries, nil
}

// Get returns a fact of the hosts that a target matches, by ID. This host is
// matched by what it is now, and the others by the grains that they published.
func (m *Mine) Get(c *minion.Context, kind string, wanted value.Value, fact string) (*value.Dict, error) {
	self, err := c.Target()
	if err != nil {
		return nil, err
	}
	if _, err := self.MatchValue(kind, wanted); err != nil {
		return nil, err // An empty mine must not hide a malformed target.
	}
	entries, err := m.read(c, factFolder(fact))
	if err != nil {
		return nil, err
	}
	found := value.NewDict()
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		host, unread, damaged := self, error(nil), entries[id].damaged
		if id != self.ID {
			host = target.Host{ID: id, Nodegroups: self.Nodegroups, Fetch: func(source, name string) (value.Value, error) {
				grain, err := m.grain(c, id, source, name)
				unread, damaged = cmp.Or(unread, err), damaged || grain.damaged
				return grain.Value, err
			}}
		}
		matched, err := host.MatchValue(kind, wanted)
		if err := cmp.Or(unread, err); err != nil {
			return nil, err
		}
		if matched && !damaged && entries[id].allows(self) {
			found.Set(id, value.DeepCopy(entries[id].Value))
		}
	}
	return found, nil
}

func (m *Mine) grain(c *minion.Context, id, source, name string) (Entry, error) {
	switch {
	case source == "pillar":
		return Entry{}, errors.New("no host publishes its pillar, so the mine cannot target other hosts by it; use a grain")
	case name == "*":
		return Entry{}, errors.New("a target in the mine must name its grain")
	}
	entries, err := m.read(c, grainFolder(name))
	return entries[id], err
}
