package heap

import (
	"math"
	"os"
	"path"
	"runtime/debug"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// keepBelowCeiling has garbage collected before it fills the memory that a container
// or ulimit allows. Half is left for children, and for gaps between large objects.
func keepBelowCeiling() {
	if most := ceiling(); most < math.MaxInt64 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(most / 2))
	}
}

func ceiling() uint64 {
	data := unix.Rlimit{Cur: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(unix.RLIMIT_DATA, &data)
	most := min(data.Cur, numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, unified, _ := strings.Cut(string(groups), "0::")
	for group := path.Join("/", strings.TrimSpace(unified)); ; group = path.Dir(group) {
		if most = min(most, numberIn("/sys/fs/cgroup"+group+"/memory.max")); group == "/" {
			return most
		}
	}
}

// numberIn returns the largest number for a file that is missing, or says "max".
func numberIn(file string) uint64 {
	text, _ := os.ReadFile(file)
	if number, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return number
	}
	return math.MaxUint64
}
