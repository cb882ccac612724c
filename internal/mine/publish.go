package mine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pinch/internal/mask"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Publish sets facts of this host, and renews the grains by which others target it.
// With clear, its other facts go.
func (m *Mine) Publish(c *minion.Context, facts map[string]Entry, clear bool) error {
	entries := map[string]Entry{}
	for name, entry := range facts {
		entries[factFolder(name)] = entry
	}
	for _, name := range sharedGrains(c) {
		entries[grainFolder(name)] = Entry{Value: mask.Entry(c.Grains, name)}
	}
	return m.write(c, entries, func(folder string) bool { return clear || strings.HasPrefix(folder, layout+"grain/") })
}

// Delete takes one of this host's facts away.
func (m *Mine) Delete(c *minion.Context, fact string) error {
	return m.write(c, nil, func(folder string) bool { return folder == factFolder(fact) })
}

// Flush takes all that this host published away.
func (m *Mine) Flush(c *minion.Context) error {
	return m.write(c, nil, func(string) bool { return true })
}

// Lacks reports whether the store answers, and has nothing of this host.
func (m *Mine) Lacks(c *minion.Context) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored, err := m.store.get(c, hostFolder+escape(c.Config.ID()))
	return err == nil && stored == nil
}

// Policy returns the store's access rules for this host, if it publishes these facts.
func (m *Mine) Policy(c *minion.Context, facts []string) string {
	host := escape(c.Config.ID())
	keys := []string{hostFolder + host}
	for _, name := range facts {
		keys = append(keys, factFolder(name)+host)
	}
	for _, name := range sharedGrains(c) {
		keys = append(keys, grainFolder(name)+host)
	}
	return m.store.policy(c, keys)
}

// sharedGrains leaves out those that ask DNS, and those of one process.
func sharedGrains(c *minion.Context) []string {
	names := value.Strings(value.Tuple(c.Grains.Keys()))
	if chosen := c.Opts.Get("mine_grains"); !value.IsNone(chosen) {
		return slices.DeleteFunc(value.Strings(chosen), func(name string) bool { return !c.Grains.Has(name) })
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "" || slices.Contains([]string{"fqdns", "fqdn_ip4", "fqdn_ip6", "pid", "cwd"}, name)
	})
}

// write sets entries by their folder, and deletes the host's others that are
// stale. The host's own key lists its folders, since no store can find them
// cheaply. That key changes last, so a write that is cut short can be repeated.
func (m *Mine) write(c *minion.Context, entries map[string]Entry, stale func(folder string) bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	host := escape(c.Config.ID())
	stored, err := m.store.get(c, hostFolder+host)
	if err != nil {
		return m.failure(err)
	}
	var changes []change
	own := value.NewList()
	listed, _ := decode(stored) // A damaged list only leaves old entries behind.
	for _, short := range value.Strings(listed.Value) {
		if _, renewed := entries[layout+short]; !renewed && stale(layout+short) {
			changes = append(changes, change{key: layout + short + host})
		} else if !renewed {
			own.Append(value.String(short))
		}
	}
	// In reverse the grains come first, so that no reader sees a fact of a host that it cannot yet target.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(entries))) {
		entry := entries[folder]
		if life := seconds(c.Opts, "mine_ttl", 0); life > 0 {
			entry.expires = time.Now().Add(life)
		}
		data, err := entry.encode()
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		changes = append(changes, change{folder + host, data})
		own.Append(value.String(strings.TrimPrefix(folder, layout)))
	}
	list := change{key: hostFolder + host}
	if own.Len() > 0 {
		list.data, _ = Entry{Value: own}.encode() // Text always encodes.
	}
	if err := m.store.apply(c, append(changes, list)); err != nil {
		return m.failure(err)
	}
	m.remember(c.Config.ID(), changes)
	return nil
}

func (m *Mine) remember(id string, changes []change) {
	for _, each := range changes {
		m.written[each.key] = each.data
		folder := strings.TrimSuffix(each.key, escape(id))
		if entries, known := m.folders[folder]; known {
			entries = maps.Clone(entries) // A reader may hold the old one.
			if entries[id], _ = decode(each.data); each.data == nil {
				delete(entries, id)
			}
			m.folders[folder] = entries
		}
	}
}
