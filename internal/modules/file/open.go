package file

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pinch/internal/minion"
	"pinch/internal/value"
)

// openedBy returns the program and the open files of a process. Pipes, sockets and deleted files have no path.
func openedBy(pid int) (paths []string) {
	home := "/proc/" + strconv.Itoa(pid)
	links, _ := filepath.Glob(home + "/fd/*") // The pattern is well-formed.
	for _, link := range append(links, home+"/exe") {
		target, _ := os.Readlink(link) // The process may have ended, or be another user's.
		if _, err := os.Stat(target); err == nil && filepath.IsAbs(target) {
			paths = append(paths, target)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func openFiles(_ *minion.Context, a *struct {
	ByPID bool `arg:"by_pid=False" doc:"List the files of each process instead."`
},
) (value.Value, error) {
	entries, err := os.ReadDir("/proc")
	opened := map[int][]string{}
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil {
			opened[pid] = openedBy(pid)
		}
	}
	byPID, byPath := value.NewDict(), value.NewDict()
	for _, pid := range slices.Sorted(maps.Keys(opened)) {
		byPID.Put(value.Int(pid), value.StringList(opened[pid]...))
		for _, path := range opened[pid] {
			byPath.Set(path, value.NewList(append(value.Items(byPath.Get(path)), value.Int(pid))...))
		}
	}
	if a.ByPID {
		return byPID, err
	}
	return byPath, err
}
