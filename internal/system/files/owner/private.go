package owner

import (
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Private gives the attributes of a file that only one user may read. "" is the one that runs pinch.
func Private(h *system.Host, user string) (attrs files.Attrs, err error) {
	attrs = attrs.WithMode(0o600)
	if user != "" {
		attrs.UID, err = UID(h, value.String(user))
	}
	return attrs, err
}
