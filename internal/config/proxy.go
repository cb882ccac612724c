package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// IsProxy reports whether the run is for a device, and not for this host.
func (c *Config) IsProxy() bool { return c.Opts.Text("__cli") == "salt-proxy" }

// LockRoot returns the folder under which runs keep each other out. Each device has its own.
func (c *Config) LockRoot() string {
	if c.IsProxy() {
		return filepath.Join(c.RootDir(), "run", "pinch-proxy", c.ID())
	}
	return c.RootDir()
}

// readProxy lays the file "proxy" and its includes over the host's options,
// less those that describe the host. It returns that file's path.
func (c *Config) readProxy(id string, log *diag.Log) (string, error) {
	if !filepath.IsLocal(id) || strings.Contains(id, "/") {
		return "", fmt.Errorf("%q cannot be the ID of a device", id)
	}
	for _, name := range []string{"grains", "startup_states", "minion_id_caching"} {
		c.Given.Delete(name)
	}
	main := filepath.Join(c.Dir, "proxy")
	for _, pattern := range []string{main, filepath.Join(c.Dir, "proxy.d", "*.conf"), filepath.Join(c.Dir, "proxy.d", id, "*.conf")} {
		for _, path := range expandGlob(pattern) {
			options, err := c.read(path, "", log, 1)
			if err != nil {
				return "", err
			}
			c.Given.Update(options)
		}
	}
	c.Given.Set("id", value.String(id)).Set("__cli", value.String("salt-proxy"))
	return main, nil
}
