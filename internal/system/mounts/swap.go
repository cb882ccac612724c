package mounts

import (
	"os"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Swaps describes each active swap area, by its path.
func Swaps() *value.Dict {
	data, _ := os.ReadFile("/proc/swaps") // A kernel with no swap has no such file.
	swaps := value.NewDict()
	for line := range strings.Lines(string(data)) {
		if f := strings.Fields(line); len(f) == 5 && f[0] != "Filename" {
			swaps.Set(files.UnescapeMountField(f[0]), value.NewDict().Set("type", value.String(f[1])).Set("size", value.String(f[2])).
				Set("used", value.String(f[3])).Set("priority", value.String(f[4])))
		}
	}
	return swaps
}

// Swap describes an area if it is active, and else returns nil.
func Swap(h *system.Host, device string) *value.Dict {
	path, _ := devicePath(h, device) // A device that cannot be found is not active.
	return Swaps().Dict(path)
}

// SwapOn activates an area. priority may be nil.
func SwapOn(w system.Writer, device string, priority *int) error {
	if priority != nil {
		return run(w, "", "swapon", "--priority="+strconv.Itoa(*priority), "--", device)
	}
	return run(w, "", "swapon", "--", device)
}

// SwapOff takes an area out of use.
func SwapOff(w system.Writer, device string) error { return run(w, "", "swapoff", "--", device) }
