// Package services starts, stops and enables services under systemd, OpenRC or
// SysV init, and enables them where no init runs.
package services

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/nix/store"
)

// Status is the state of a service.
type Status struct {
	Exists, Running, Enabled bool
	// InTransit says that the service is on its way up or down, or waits to be restarted.
	InTransit bool
	// Queued says that systemd has yet to finish an action that it was asked for.
	Queued bool
	// Stale says that systemd has yet to read the service's present unit file.
	Stale bool
	// Foreseen says that Running is a dry run's forecast, and the opposite of the fact.
	Foreseen bool
}

// Is reports whether the service runs, or with false whether it is stopped and will stay so.
func (s Status) Is(running bool) bool {
	return s.Running == running && (running || !s.InTransit && !s.Queued)
}

// Action is something that a running init does to a service.
type Action string

// The actions.
const (
	Start       Action = "start"
	Stop        Action = "stop"
	Restart     Action = "restart"
	Reload      Action = "reload"
	ForceReload Action = "force-reload"
)

// initSystem is what differs between init systems.
type initSystem interface {
	status(h *system.Host, s *Service) (Status, error)
	control(w system.Writer, s *Service, action Action) error
	setEnabled(w system.Writer, name string, enabled bool) error
	list() []string
}

// Service is one service of this host.
type Service struct {
	Name string
	// Signature, if set, finds the service's process where the init cannot.
	Signature string
	// NoBlock has systemd queue an action and not wait for it.
	NoBlock bool
	// Upcoming, if set, names services to ask systemd about in the same call.
	Upcoming func() []string
	// Offline says that nothing can run here: it is a chroot, or a container with no init.
	Offline bool

	init initSystem
	root string
}

// Open returns a service, which need not exist.
func Open(name string) (*Service, error) {
	if name == "" || name[0] == '-' || strings.ContainsAny(name, "/\n\x00") || strings.Trim(name, ".") == "" {
		return nil, fmt.Errorf("%q is not the name of a service", name)
	}
	s := &Service{Name: name}
	s.init, s.Offline = detect()
	// A container can run an init script with no init, but not a unit.
	if _, isSysV := s.init.(sysV); isSysV && !hasScript(name) && !sysVRuns() && unitFile(unitName(name)) != "" {
		s.init, s.Offline = unitFiles{}, true
	}
	return s, nil
}

// OpenIn returns a service of the root file system in a folder, where nothing runs. "" is this host's.
func OpenIn(root, name string) (*Service, error) {
	s, err := Open(name)
	if err == nil && isImage(root) {
		s.init, s.Offline, s.root = image{root}, true, root
	}
	return s, err
}

func detect() (init initSystem, offline bool) {
	offline = inChroot() || slices.Contains([]string{"1", "yes", "y", "true", "t", "on"}, strings.ToLower(os.Getenv("SYSTEMD_OFFLINE")))
	switch {
	case !offline && exists("/run/systemd/system"):
		return systemd{}, false
	case !offline && exists("/run/openrc/softlevel"):
		return openRC{}, false
	case !offline && sysVRuns():
		return sysV{}, false
	case process.Which("systemctl") != "":
		return unitFiles{}, true
	case process.Which("rc-update") != "":
		return openRC{}, true
	}
	return sysV{}, offline
}

// Offline reports whether no init runs that could start a service.
func Offline() bool {
	_, offline := detect()
	return offline
}

// inChroot also holds where /proc is not mounted. Only root may look at process 1.
func inChroot() bool {
	theirs, err := os.Stat("/proc/1/root")
	if err != nil {
		return !exists("/proc/self")
	}
	ours, err := os.Stat("/")
	return err == nil && !os.SameFile(ours, theirs)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Status observes the service.
func (s *Service) Status(h *system.Host) (Status, error) {
	if status, ok := system.Expected[Status](h.Forecast, s.root+unitName(s.Name)); ok {
		return status, nil
	}
	return s.init.status(h, s)
}

// Expect records how a dry run would leave the service.
func (s *Service) Expect(f *system.Forecast, status Status) {
	status.Stale = false
	system.Expect(f, s.root+unitName(s.Name), status)
}

// Control starts, stops or reloads the service. It must not be Offline.
func (s *Service) Control(w system.Writer, action Action) error { return s.init.control(w, s, action) }

// SetEnabled sets whether the service starts at boot.
func (s *Service) SetEnabled(w system.Writer, enabled bool) error {
	unit := unitName(s.Name)
	if !isImage(s.root) {
		unit = realUnit(unit)
	}
	link := filepath.Join(s.root, "/etc/systemd/system", unit)
	target, _ := files.Readlink(w.Host(), link)
	err := s.init.setEnabled(w, s.Name, enabled)
	// "systemctl disable" also unlinks a linked unit, and one from the Nix store has no other place.
	if store.Holder(target) == "" || files.IsLink(w.Host(), link) {
		return err
	}
	if err = errors.Join(err, files.Symlink(w, target, link, files.Attrs{})); err != nil || s.init != (systemd{}) {
		return err
	}
	return ReloadUnits(w)
}

// All returns the names of all services, sorted. root is as for OpenIn.
func All(root string) []string {
	if isImage(root) {
		return image{root}.list()
	}
	init, _ := detect()
	return init.list()
}

func run(w system.Writer, argv ...string) error {
	return process.Do(w, process.Command{Argv: argv})
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
