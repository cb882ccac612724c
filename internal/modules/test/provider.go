package test

import (
	"cmp"
	"slices"

	"pinch/internal/minion"
	"pinch/internal/value"
)

type providerArgs struct {
	Module string `arg:"module" doc:"The module."`
}

// provider answers with Salt's names, since templates branch on them.
func provider(c *minion.Context, a *providerArgs) (value.Value, error) {
	if !slices.Contains(c.Modules(), a.Module) {
		return value.String(""), nil
	}
	packages := map[string]string{"Debian": "aptpkg", "RedHat": "yumpkg", "Suse": "zypperpkg", "Arch": "pacmanpkg", "Alpine": "apkpkg"}
	services := map[string]string{"Debian": "debian_service", "RedHat": "rh_service", "Gentoo": "gentoo_service", "Alpine": "gentoo_service"}
	family := c.Grains.Text("os_family")
	if a.Module == "service" && c.Grains.Text("init") == "systemd" {
		return value.String("systemd_service"), nil
	}
	return value.String(cmp.Or(map[string]string{
		"pkg": packages[family], "service": cmp.Or(services[family], "linux_service"), "user": "useradd", "group": "groupadd",
		"shadow": "linux_shadow", "sysctl": "linux_sysctl", "acl": "linux_acl", "cmd": "cmdmod", "sys": "sysmod", "locale": "localemod",
	}[a.Module], a.Module)), nil
}
