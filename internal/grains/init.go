package grains

import (
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

func addInit(g *value.Dict, h *system.Host) {
	lazyText(g, "init", initSystem)
	if exists("/bin/systemctl") || exists("/run/current-system/sw/bin/systemctl") {
		g.SetLazy("systemd", func() value.Value {
			output, _ := process.Output(process.Query(h, process.Command{Argv: []string{"systemctl", "--version"}})) // Then both are empty.
			first, features, _ := strings.Cut(strings.TrimSpace(output), "\n")
			number, _, _ := strings.Cut(strings.TrimPrefix(first, "systemd "), " ")
			return value.NewDict().Set("version", value.String(number)).Set("features", value.String(features))
		})
	}
	if exists("/usr/sbin/selinuxenabled") {
		g.SetLazy("selinux", func() value.Value {
			mode := map[string]string{"1": "Enforcing", "0": "Permissive", "": "Disabled"}[read("/sys/fs/selinux/enforce")]
			return value.NewDict().Set("enabled", value.Bool(mode != "Disabled")).Set("enforced", value.String(mode))
		})
	}
	g.SetLazy("transactional", func() value.Value { return value.Bool(process.Which("transactional-update") != "") })
}

func initSystem() string {
	if exists("/run/systemd/system") {
		return "systemd"
	}
	arguments := strings.FieldsFunc(read("/proc/1/cmdline"), func(r rune) bool { return r == 0 || r == ' ' })
	for _, argument := range arguments {
		if name := filepath.Base(argument); slices.Contains([]string{"supervisord", "dumb-init", "tini", "runit"}, name) {
			return name
		}
	}
	if len(arguments) > 0 && filepath.Base(arguments[0]) == "init" {
		program := strings.ToLower(read("/sbin/init"))
		for _, name := range []string{"upstart", "sysvinit", "systemd"} {
			if strings.Contains(program, name) {
				return name
			}
		}
	}
	return "unknown"
}
