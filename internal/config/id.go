package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system/network"
	"pinch/internal/value"
)

// ID returns the host's ID.
func (c *Config) ID() string { return c.Opts.Text("id") }

// IDFile is where Salt stores an ID that it has made up.
func (c *Config) IDFile() string { return filepath.Join(c.RootDir(), DefaultDir, "minion_id") }

// resolveID takes "id", else an existing minion_id, else the host's name. It
// never asks DNS.
func (c *Config) resolveID() error {
	id := c.ID()
	if id == "" && c.Given.Get("minion_id_caching") != value.Value(value.False) {
		for _, path := range []string{c.IDFile(), filepath.Join(c.Dir, "minion_id")} {
			stored, err := readID(path)
			if err != nil {
				return err
			}
			if id == "" && stored != "localhost" {
				id = stored
			}
		}
	}
	if id == "" {
		id = c.shapeID(network.FQDN())
	}
	c.Opts.Set("id", value.String(id))
	return nil
}

func readID(path string) (string, error) {
	source, err := diag.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(source.Text), "\n")
	return strings.TrimSpace(first), nil
}

func (c *Config) shapeID(name string) string {
	if value.Truth(c.Opts.Get("minion_id_lowercase")) {
		name = strings.ToLower(name)
	}
	switch domain := c.Opts.Get("minion_id_remove_domain"); {
	case domain == value.Value(value.True):
		name, _, _ = strings.Cut(name, ".")
	case value.Truth(domain):
		name = strings.TrimSuffix(name, "."+value.Str(domain))
	}
	if domain := c.Opts.Text("append_domain"); domain != "" {
		name += "." + domain
	}
	return name
}
