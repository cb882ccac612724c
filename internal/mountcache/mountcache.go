// Package mountcache remembers how the states mounted each file system. The
// kernel adds options of its own, so only this tells that a tree has dropped one.
// The file and its format are Salt's, so what Salt has noted still counts.
package mountcache

import (
	"path/filepath"
	"sync"

	"pinch/internal/config"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/yaml"
)

func file(c *config.Config) string { return filepath.Join(c.CacheDir, "mounts") }

func readAll(c *config.Config) (*value.Dict, error) {
	stored, _, err := config.ReadDict(file(c), nil)
	return stored.Dict("mounts").Clone(), err
}

// Entry describes a mount.
func Entry(device, kind string, makePoint bool, options value.Value) *value.Dict {
	return value.NewDict().Set("device", value.String(device)).Set("fstype", value.String(kind)).Set("mkmnt", value.Bool(makePoint)).Set("opts", options)
}

// Read returns the entry of a mount point, which may be empty.
func Read(c *config.Config, point string) (*value.Dict, error) {
	all, err := readAll(c)
	return all.Dict(point).Clone(), err
}

// turn keeps parallel states from losing each other's entries.
type turn struct{ sync.Mutex }

// Write stores the entry of a mount point, and for nil removes it.
func Write(w system.Writer, c *config.Config, point string, entry *value.Dict) error {
	t := system.Shared(w.Host(), func() *turn { return &turn{} })
	t.Lock()
	defer t.Unlock()
	all, err := readAll(c)
	if err != nil || entry == nil && !all.Has(point) {
		return err
	}
	if all.Set(point, entry); entry == nil {
		all.Delete(point)
	}
	text, err := yaml.Dump(value.NewDict().Set("mounts", all), yaml.DumpOptions{NoAliases: true})
	if err == nil {
		err = files.MakeDirs(w, c.CacheDir, files.Attrs{})
	}
	if err != nil {
		return err
	}
	return files.Write(w, file(c), files.Text(text), files.Attrs{}.WithMode(0o600)) // Options may hold a password.
}
