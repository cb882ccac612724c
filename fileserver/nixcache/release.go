package nixcache

import (
	"fmt"
	"regexp"

	"pinch/fileserver/web"
	"pinch/internal/system"
	"pinch/internal/system/nixconf"
	"pinch/internal/value"
	"pinch/nix/store"
)

// Release returns the store path of a release of Nix for a platform. The list
// is only searched: evaluating it would let its server read this host's files.
func Release(h *system.Host, opts *value.Dict, settings nixconf.Settings, releases, version, platform string) (string, error) {
	address, err := ParseAddress(releases)
	if err != nil {
		return "", fmt.Errorf("cannot read releases from %s: %w", web.Redact(releases), err)
	}
	address = address.JoinPath("nix-"+version, "fallback-paths.nix")
	transfers, err := NewTransfers(h, opts, settings)
	if err != nil {
		return "", err
	}
	defer transfers.Close()
	name := web.Redact(address.String())
	text, err := transfers.Text(h.Context, address)
	if err != nil {
		return "", system.Missing("cannot read %s: %v", name, err)
	}
	found := regexp.MustCompile(`(?m)^(?:[^#\n]*[\s{;])?"?` + regexp.QuoteMeta(platform) + `"?\s*=\s*"([^"]*)"`).FindStringSubmatch(text)
	switch {
	case found == nil || store.CheckPath(found[1]) != nil:
		return "", fmt.Errorf("%s names no store path for %s", name, platform)
	case store.Name(found[1]) != "nix-"+version: // No signature covers the list, but one covers the name.
		return "", fmt.Errorf("%s names %s, which is not Nix %s", name, found[1], version)
	}
	return found[1], nil
}
