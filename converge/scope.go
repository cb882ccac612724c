package converge

import (
	"slices"

	"pinch/internal/glob"
)

// outOfScope says why pinch has no state module of this name, or "" if it knows no reason.
func outOfScope(module string) string {
	for _, area := range []struct {
		name    string
		modules []string
	}{
		{"Windows", []string{"win_*", "reg", "chocolatey", "lgpo*", "winrepo", "dism", "powercfg", "wua", "wusa", "dsc", "psget", "appx", "shortcut"}},
		{"macOS", []string{"mac*", "keychain", "assistive", "xattr"}},
		{"the BSDs and Solaris", []string{"ports", "pkgng", "sysrc", "jail", "smartos", "zone", "rbac", "logadm"}},
		{"cloud provisioning", []string{"boto*", "cloud", "azure*", "aws_*", "gcp*", "libcloud_*", "keystone*", "neutron*", "glance*", "nova*", "heat", "linode*"}},
	} {
		if slices.ContainsFunc(area.modules, func(pattern string) bool { return glob.Match(pattern, module) }) {
			return "states for " + area.name + " are out of pinch's scope for now"
		}
	}
	return ""
}
