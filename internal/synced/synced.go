// Package synced tells which of a tree's Python files have changed since the
// last sync. It keeps their digests and no copies: a run reads the tree itself.
package synced

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Kinds are the kinds of module, as saltutil names and orders them.
func Kinds() []string {
	return strings.Fields("tops clouds beacons modules states sdb grains renderers returners output utils log_handlers " +
		"executors proxymodules engines thorium serializers matchers resources pillar wrapper")
}

// folderOf returns a kind's folder, less the underscore.
func folderOf(kind string) string {
	if kind == "proxymodules" {
		return "proxy"
	}
	return kind
}

const formatVersion = 1

// record is the stored form: the SHA-256 of each file, by folder and path.
type record struct {
	Version int                          `json:"version"`
	Digests map[string]map[string]string `json:"digests"`
}

// comparison is that of the tree with the record.
type comparison struct {
	// changed holds, for each kind, the modules that are new or different, as "modules.name".
	changed *value.Dict

	record
	path  string
	dirty bool
}

// compare reads the folders of some kinds. A later environment wins. filters
// may hold extmod_whitelist and extmod_blacklist.
func compare(c *minion.Context, kinds, envs []string, filters *value.Dict) (*comparison, error) {
	s := &comparison{changed: value.NewDict(), path: source.InCache(c, "synced.json")}
	data, err := files.ReadFile(c.Host, s.path)
	if err != nil && !files.IsAbsent(err) {
		return nil, err
	}
	// A record that cannot be read costs only a longer report.
	if json.Unmarshal(data, &s.record) != nil || s.Version != formatVersion || s.Digests == nil {
		s.record = record{formatVersion, map[string]map[string]string{}}
	}
	for _, kind := range kinds {
		folder := folderOf(kind)
		now, err := digests(c, folder, envs, filters)
		if err != nil {
			return nil, err
		}
		var changed []string
		for name, digest := range now {
			if s.Digests[folder][name] != digest {
				changed = append(changed, folder+"."+strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "/", "."))
			}
		}
		slices.Sort(changed)
		s.changed.Set(kind, value.StringList(slices.Compact(changed)...))
		if !maps.Equal(s.Digests[folder], now) {
			s.Digests[folder], s.dirty = now, true
		}
	}
	return s, nil
}

func digests(c *minion.Context, folder string, envs []string, filters *value.Dict) (map[string]string, error) {
	found := map[string]string{}
	for _, env := range envs {
		entries, err := c.Files.List(env, "_"+folder, true)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := strings.TrimPrefix(entry.Path, "_"+folder+"/")
			if !entry.IsFile() || path.Ext(name) != ".py" || !Admitted(filters, folder, name) {
				continue
			}
			data, err := entry.ReadAll()
			if err != nil {
				return nil, fmt.Errorf("in %s: %w", entry.Root.Name, err)
			}
			digest := sha256.Sum256(data)
			found[name] = hex.EncodeToString(digest[:])
		}
	}
	return found, nil
}

// Admitted reports whether extmod_whitelist and extmod_blacklist, among
// options, let in a file of a folder such as "modules".
func Admitted(options *value.Dict, folder, name string) bool {
	listed := func(option string) (applies, names bool) {
		list := options.Get(option)
		if byFolder, ok := list.(*value.Dict); ok {
			list = byFolder.Get(folder)
		}
		stems := strings.Split(strings.Join(value.Strings(list), ","), ",")
		return !value.IsNone(list), slices.Contains(stems, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	limited, allowed := listed("extmod_whitelist")
	_, barred := listed("extmod_blacklist")
	return (allowed || !limited) && !barred
}

// save stores the record, if it has changed.
func (s *comparison) save(c *minion.Context) error {
	if !s.dirty {
		return nil
	}
	data, err := json.Marshal(s.record)
	if err != nil {
		return err
	}
	return source.Store(c, s.path, files.Text(string(data)+"\n"))
}

// Names lists the modules of each folder, as of the last sync.
func Names(c *minion.Context) (*value.Dict, error) {
	last, err := compare(c, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, folder := range slices.Sorted(maps.Keys(last.Digests)) {
		var names []string
		for file := range last.Digests[folder] {
			names = append(names, strings.TrimSuffix(path.Base(file), ".py"))
		}
		if slices.Sort(names); len(names) > 0 {
			all.Set(folder, value.StringList(slices.Compact(names)...))
		}
	}
	return all, nil
}
