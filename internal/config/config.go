// Package config reads Salt's minion configuration.
package config

import (
	"pinch/internal/value"
)

// Config is the configuration of this host.
type Config struct {
	// Opts holds every option, with defaults filled in.
	Opts *value.Dict
	// Dir is the configuration folder.
	Dir string
	// CacheDir is where all stored state lives. It may not exist yet: whoever
	// first needs it creates it, private to the user.
	CacheDir string
}

// ID returns the host's ID.
func (c *Config) ID() string { return c.Opts.Text("id") }

// Saltenv returns the environment of a salt:// URL that names none.
func (c *Config) Saltenv() string {
	if env := c.Opts.Text("saltenv"); env != "" {
		return env
	}
	return "base"
}
