package files

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// refuseMounts keeps a file system inside a folder from being moved away with it, and emptied.
func refuseMounts(h *system.Host, path string) error {
	if info, _ := Lstat(h, path); !info.Is(Folder) {
		return nil
	}
	folder, err := Resolve(h, path)
	table, _ := os.ReadFile("/proc/self/mounts") // With no /proc, the removal fails at the mount.
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); err == nil && len(fields) > 1 {
			if point := UnescapeMountField(fields[1]); Within(folder, point) && !isHiddenMount(point) {
				return fmt.Errorf("a file system is mounted at %s", point)
			}
		}
	}
	return err
}

// isHiddenMount reports whether a later mount has covered one in the table.
func isHiddenMount(point string) bool {
	var st unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, point, unix.AT_NO_AUTOMOUNT|unix.AT_STATX_DONT_SYNC, 0, &st)
	return IsAbsent(err) || err == nil && st.Attributes_mask&^st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

// UnescapeMountField reads a field of fstab, or of the kernel's table of mounts.
func UnescapeMountField(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(field)
}
