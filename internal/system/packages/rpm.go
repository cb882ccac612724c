package packages

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// rpm is what dnf, yum and zypper share.
type rpm struct{ tool }

const rpmVersion = `%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}`

// hasOptionalRelease marks the managers for which 1.2 means any release of 1.2.
func (*rpm) hasOptionalRelease() {}

func (*rpm) Compare(a, b string) int { return compareWith(compareRPM, a, b) }

func isNative(architecture string) bool {
	native := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return slices.Contains([]string{native, runtime.GOARCH, "noarch", "(none)"}, architecture)
}

func (*rpm) Normalize(_ *system.Host, name string) string {
	if extension := filepath.Ext(name); extension != "" && isNative(extension[1:]) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// qualified keeps the architecture only in the name of a foreign package.
func qualified(name, architecture string) string {
	if isNative(architecture) {
		return name
	}
	return name + "." + architecture
}

// rpmDatabase is rpm's last answer, and the state of its files at that time.
type rpmDatabase struct {
	mu        sync.Mutex
	stamp     string
	inventory *Inventory
}

func (r *rpm) stamp(h *system.Host) string {
	var stamp string
	for _, folder := range []string{"/usr/lib/sysimage/rpm/", "/var/lib/rpm/"} {
		for _, name := range []string{"rpmdb.sqlite", "rpmdb.sqlite-wal", "Packages", "Packages.db"} {
			if info, err := os.Stat(r.root + folder + name); err == nil && info.Size() > 0 {
				stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	if stamp == "" {
		return fmt.Sprint(h.Generation())
	}
	return stamp
}

func (r *rpm) Inventory(h *system.Host) (*Inventory, error) {
	db := system.Shared(h, func() *rpmDatabase { return &rpmDatabase{} })
	db.mu.Lock()
	defer db.mu.Unlock()
	stamp := r.root + " " + r.stamp(h)
	if stamp == db.stamp {
		return db.inventory, nil
	}
	output, err := process.Output(r.ask(h, "rpm", "--query", "--all", "--nodigest", "--nosignature", `--queryformat=%{NAME} %{ARCH} `+rpmVersion+`\n`))
	if err != nil {
		return nil, err
	}
	installed := map[string][]string{}
	for _, words := range rows(output, 3) {
		if name := qualified(words[0], words[1]); name != "gpg-pubkey" {
			installed[name] = append(installed[name], strings.TrimPrefix(words[2], "0:"))
			slices.SortFunc(installed[name], r.Compare)
		}
	}
	db.stamp, db.inventory = stamp, &Inventory{Installed: installed}
	return db.inventory, nil
}

func (r *rpm) Provided(h *system.Host, name string) (bool, error) {
	result, err := r.ask(h, "rpm", "--query", "--whatprovides", "--", name)
	return result.Code == 0, err
}

func (r *rpm) Inspect(h *system.Host, file string) (Target, error) {
	t, err := inspected(process.Output(r.ask(h, "rpm", "--query", "--package", "--nosignature", "--queryformat=%{NAME} "+rpmVersion, "--", file)))
	t.Version = strings.TrimPrefix(t.Version, "0:")
	return t, err
}

func (r *rpm) Owner(h *system.Host, path string) (string, error) {
	result, err := r.ask(h, "rpm", "--query", "--file", `--queryformat=%{NAME}\n`, "--", path)
	if err != nil || result.Code != 0 {
		return "", err
	}
	name, _, _ := strings.Cut(result.Stdout, "\n")
	return name, nil
}

func (r *rpm) Files(h *system.Host, name string) ([]string, error) {
	output, err := process.Output(r.ask(h, "rpm", "--query", "--list", "--", name))
	return program.Lines(output), err
}
