package grains

import (
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// addVolumes lists the logical volumes of each LVM group.
func addVolumes(g *value.Dict, h *system.Host) {
	places := []string{"/usr/sbin/lvm", "/sbin/lvm", "/run/current-system/sw/bin/lvm"}
	found := slices.IndexFunc(places, exists)
	if found < 0 {
		return
	}
	names := func(args ...string) []string {
		result, _ := process.Query(h, process.Command{Argv: append([]string{places[found]}, args...)}) // Then there are none.
		return strings.Fields(result.Stdout)
	}
	g.SetLazy("lvm", func() value.Value {
		groups := value.NewDict()
		for _, group := range names("vgs", "-o", "vg_name", "--noheadings") {
			groups.Set(group, value.StringList(names("lvs", "-o", "lv_name", "--noheadings", group)...))
		}
		return groups
	})
}
