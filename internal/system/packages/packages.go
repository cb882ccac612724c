// Package packages reads and changes the installed packages, through apt, dnf,
// yum, zypper, pacman or apk.
package packages

import (
	"cmp"
	"fmt"
	"time"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Manager is what differs between package managers.
type Manager interface {
	// Normalize drops the native architecture from a name.
	Normalize(h *system.Host, name string) string
	// Compare orders two versions.
	Compare(a, b string) int
	// Inventory reads the installed packages. Callers must not change it.
	Inventory(h *system.Host) (*Inventory, error)
	// Provided reports whether an installed package stands in for the name.
	Provided(h *system.Host, name string) (bool, error)
	// Offers says what the repositories have. It leaves out unknown names.
	Offers(h *system.Host, names []string, o *Options) (map[string]Offer, error)
	// Upgrades gives the version that an upgrade of the system would bring each package to.
	Upgrades(h *system.Host, o *Options) (map[string]string, error)
	// Inspect reads the name and version in a package file.
	Inspect(h *system.Host, file string) (Target, error)
	// Owner names the package that installed a path, or "".
	Owner(h *system.Host, path string) (string, error)
	// Files lists what a package installed.
	Files(h *system.Host, name string) ([]string, error)

	// cache says where fetched packages lie, and what their names hold.
	cache() (folder, ending string)
	// refresh says for each index whether it was fetched, where the manager tells.
	refresh(w system.Writer, o *Options) (*value.Dict, error)
	// install takes exact versions, or none.
	install(w system.Writer, targets []Target, o *Options) error
	remove(w system.Writer, names []string, purge bool, o *Options) error
	upgrade(w system.Writer, names []string, o *Options) error
}

// Inventory is what is installed.
type Inventory struct {
	// Installed holds each package's versions, oldest first.
	Installed map[string][]string
	// Remnants are removed packages whose configuration is still there.
	Remnants map[string][]string
	// Broken are packages whose installation or removal stopped half way.
	Broken map[string][]string
	// Doomed are those of the installed that dpkg is to purge.
	Doomed map[string][]string
}

// Offer is what the repositories have of a package.
type Offer struct {
	// Candidate is the version that would be installed, or "".
	Candidate string
	// Versions are newest first.
	Versions []string
	// ByRepo has the versions in each repository, where the manager tells.
	ByRepo map[string][]string
}

// System is this host's package manager.
type System struct{ Manager }

const (
	lockTimeoutOption  = "pkg_lock_timeout"
	defaultLockTimeout = 15 * time.Minute
)

func lockTimeout(opts *value.Dict) (time.Duration, error) {
	v := opts.Get(lockTimeoutOption)
	if value.IsNone(v) {
		return defaultLockTimeout, nil
	}
	var seconds float64
	if err := call.Unpack(&seconds, v); err != nil {
		return 0, fmt.Errorf("the option %s: %w", lockTimeoutOption, err)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// Open returns the manager of the host's family. opts is the configuration.
func Open(h *system.Host, opts *value.Dict) (*System, error) {
	patience, err := lockTimeout(opts)
	if err != nil {
		return nil, err
	}
	family := value.Str(h.Grain("os_family"))
	if h.Root != "" && h.Root != "/" && family != "Suse" && family != "Arch" {
		h.Log.Warnf("Only zypper and pacman heed the argument root, so this concerns the host and not %s", h.Root)
	}
	switch family {
	case "Debian":
		return &System{newApt(patience)}, nil
	case "RedHat":
		return &System{newDnf(cmp.Or(process.Which("dnf5"), process.Which("dnf"), "yum"), patience)}, nil
	case "Suse":
		z := newZypper(patience)
		z.root = h.Root
		return &System{z}, nil
	case "Arch":
		p := newPacman(patience)
		p.root = h.Root
		return &System{p}, nil
	case "Alpine":
		return &System{newApk(patience)}, nil
	default:
		return nil, fmt.Errorf("pinch knows no package manager for the os_family '%s'", family)
	}
}

// expected is the forecast of one package: its version, or "" once it is removed.
type expected struct {
	version string
	purged  bool
}

// forecastKey keeps the packages of another root file system apart from those of the host.
func forecastKey(root, name string) string { return root + " " + name }

// Newest stands in a forecast for a version that is not known yet. It meets every wish.
const Newest = "*"

// ExpectInstalled records that a dry run would install a package, and with it anything at all.
func ExpectInstalled(f *system.Forecast, root, name, version string) {
	system.Expect(f, forecastKey(root, name), expected{version: version})
	f.ExpectAnything()
}

// ExpectRemoved records that a dry run would remove a package, and with it any file or account.
func ExpectRemoved(f *system.Forecast, root, name string, purged bool) {
	system.Expect(f, forecastKey(root, name), expected{purged: purged})
	f.ExpectAnything()
}

// Versions returns the installed versions of a package, oldest first.
func (i *Inventory) Versions(h *system.Host, name string) []string {
	fact, ok := system.Expected[expected](h.Forecast, forecastKey(h.Root, name))
	switch {
	case !ok:
		return i.Installed[name]
	case fact.version == "":
		return nil
	}
	return []string{fact.version}
}

// Removable reports whether removing a package, or purging it, would change anything.
func (i *Inventory) Removable(h *system.Host, name string, purge bool) bool {
	fact, foreseen := system.Expected[expected](h.Forecast, forecastKey(h.Root, name))
	remains := purge && !fact.purged && i.Remnants[name] != nil
	return i.Versions(h, name) != nil || remains || i.Broken[name] != nil && !foreseen
}
