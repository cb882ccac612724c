package packages

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// OutdatedServices lists the services that still use files which an upgrade has replaced.
func (s *System) OutdatedServices(h *system.Host) (names []string, err error) {
	var output string
	switch m := s.Manager.(type) {
	case *apt:
		output, err = program.New("checkrestart", "debian-goodies").Output(h, "--machine", "--package")
		for _, line := range program.Lines(output) {
			if fields, ok := strings.CutPrefix(line, "SERVICE:"); ok {
				names = append(names, strings.Split(fields, ",")[0])
			}
		}
	case *dnf:
		output, err = process.Output(m.ask(h, m.command(&Options{}, "--quiet", "needs-restarting")...))
		for _, words := range rows(output, 2) {
			cgroups, _ := os.ReadFile("/proc/" + words[0] + "/cgroup") // The process may have ended.
			for _, cgroup := range program.Lines(string(cgroups)) {
				if name, ok := strings.CutSuffix(path.Base(cgroup), ".service"); ok {
					names = append(names, name)
				}
			}
		}
	case *zypper:
		result, failure := m.ask(h, "zypper", "--non-interactive", "ps", "-sss")
		names, err = strings.Fields(result.Stdout), zypperFailure(result, failure)
	default:
		err = errors.New("only apt, dnf and zypper can tell which services need a restart")
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
