package services

import (
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
)

// image is the units of a root file system in a folder, seen through this host's systemctl.
type image struct{ root string }

func isImage(root string) bool { return root != "" && root != "/" }

func (i image) status(h *system.Host, s *Service) (Status, error) {
	// For a unit with no file, an older systemctl prints nothing.
	result, err := systemctl(h, "--root="+i.root, "is-enabled", "--", unitName(s.Name))
	state := strings.TrimSpace(result.Stdout)
	return Status{Exists: state != "" && state != "not-found", Enabled: countsAsEnabled(state)}, err
}

func (image) control(w system.Writer, s *Service, action Action) error {
	return unitFiles{}.control(w, s, action)
}

func (i image) setEnabled(w system.Writer, name string, enabled bool) error {
	return process.Do(w, offlineSystemctl("--root="+i.root, choose(enabled, "enable", "disable"), "--", unitName(name)))
}

func (i image) list() []string { return withUnits(nil, i.root) }
