package services

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
)

// sysV and openRC run the scripts in /etc/init.d.
type (
	sysV   struct{}
	openRC struct{}
)

const scriptFolder = "/etc/init.d/"

func hasScript(name string) bool {
	return process.Which(scriptFolder+strings.TrimSuffix(name, ".service")) != ""
}

func scripts() []string {
	var names []string
	entries, _ := os.ReadDir(scriptFolder) // No folder, no scripts.
	for _, entry := range entries {
		if hasScript(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func sysVRuns() bool {
	name, _ := os.ReadFile("/proc/1/comm") // Unreadable is not "init".
	return string(name) == "init\n" && exists("/etc/inittab")
}

// linkedFrom returns the folders that have a link for the script, by a pattern for the link's path.
func linkedFrom(pattern string, isLink func(base string) bool) []string {
	var folders []string
	paths, _ := filepath.Glob(pattern) // The patterns are sound.
	for _, path := range paths {
		if isLink(filepath.Base(path)) {
			folders = append(folders, filepath.Base(filepath.Dir(path)))
		}
	}
	return folders
}

func startsAtBoot(name string) bool {
	return linkedFrom("/etc/rc[S2-5].d/S[0-9][0-9]*", func(base string) bool { return base[3:] == name }) != nil
}

func runlevels(name string) []string {
	return linkedFrom("/etc/runlevels/*/*", func(base string) bool { return base == name })
}

// scriptStatus asks a script whether its service runs, unless there is a signature to look for.
func scriptStatus(h *system.Host, s *Service, enabled bool, argv []string) (Status, error) {
	status := Status{Exists: hasScript(s.Name), Enabled: enabled}
	if !status.Exists || s.Offline {
		return status, nil
	}
	if s.Signature != "" {
		status.Running = processMatches(s.Signature)
		return status, nil
	}
	result, err := process.Query(h, process.Command{Argv: argv})
	status.Running = result.Code == 0
	return status, err
}

func processMatches(signature string) bool {
	pattern, err := regexp.Compile(signature)
	if err != nil {
		pattern = regexp.MustCompile(regexp.QuoteMeta(signature))
	}
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline") // The pattern is sound.
	return slices.ContainsFunc(paths, func(path string) bool {
		words, _ := os.ReadFile(path) // The process may be gone.
		return path != "/proc/"+strconv.Itoa(os.Getpid())+"/cmdline" && pattern.MatchString(strings.ReplaceAll(string(words), "\x00", " "))
	})
}

// script prefers service(8), which gives the script a clean environment.
func (sysV) script(name string, action Action) []string {
	if process.Which("service") != "" {
		return []string{"service", name, string(action)}
	}
	return []string{scriptFolder + name, string(action)}
}

func (v sysV) status(h *system.Host, s *Service) (Status, error) {
	return scriptStatus(h, s, startsAtBoot(s.Name), v.script(s.Name, "status"))
}

func (v sysV) control(w system.Writer, s *Service, action Action) error {
	return run(w, v.script(s.Name, action)...)
}

func (sysV) setEnabled(w system.Writer, name string, enabled bool) error {
	if process.Which("update-rc.d") == "" {
		return run(w, "chkconfig", name, choose(enabled, "on", "off"))
	}
	if err := run(w, "update-rc.d", name, "defaults"); err != nil {
		return err
	}
	return run(w, "update-rc.d", name, choose(enabled, "enable", "disable"))
}

func (sysV) list() []string { return scripts() }

func (openRC) status(h *system.Host, s *Service) (Status, error) {
	return scriptStatus(h, s, runlevels(s.Name) != nil, []string{"rc-service", s.Name, "status"})
}

func (openRC) control(w system.Writer, s *Service, action Action) error {
	return run(w, "rc-service", s.Name, choose(action == ForceReload, string(Reload), string(action)))
}

func (openRC) setEnabled(w system.Writer, name string, enabled bool) error {
	if enabled {
		return run(w, "rc-update", "add", name, "default")
	}
	if levels := runlevels(name); levels != nil {
		return run(w, append([]string{"rc-update", "delete", name}, levels...)...)
	}
	return nil
}

func (openRC) list() []string { return scripts() }
