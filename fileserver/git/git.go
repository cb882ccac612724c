// Package git serves states and pillar from Git, with no git program. It
// fetches the commits that a run needs into a cache, holds them to a pin and
// to trusted keys, and reads files straight from that cache.
package git

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"pinch/internal/diag"
	"pinch/internal/value"
)

// Client is what the remotes of one run share. It asks each remote once, so a
// process that wants to see new commits makes a new Client.
type Client struct {
	Context  context.Context
	Log      *diag.Log
	Opts     *value.Dict
	CacheDir string
	// OnSecret is told each password, so that output can be masked.
	OnSecret func(string)

	repositories sync.Map
	pillars      sync.Map
	logged       sync.Map
	// broken is the first damage to a cache that could not be repaired.
	broken atomic.Pointer[error]
}

// repository returns the same one for entries that differ only in what they serve.
func (c *Client) repository(at *address, a *access) *repository {
	secrets := []string{at.password, a.password, a.passphrase}
	if at.scheme != "ssh" && at.password+a.password == "" {
		secrets = append(secrets, at.user) // It is a token.
	}
	for _, secret := range secrets {
		c.OnSecret(secret)
	}
	r, _ := c.repositories.LoadOrStore(fmt.Sprint(*at, *a), &repository{Client: c, at: at, access: a})
	return r.(*repository)
}

// announce logs once what a run is built on.
func (c *Client) announce(what string, s *snapshot) {
	line := what + ": " + s.revision.String()
	if _, repeated := c.logged.LoadOrStore(line, true); !repeated {
		c.Log.Infof("%s", line)
	}
}

// Err returns damage that was met while reading files, and not repaired.
func (c *Client) Err() error {
	if err := c.broken.Load(); err != nil {
		return *err
	}
	return nil
}
