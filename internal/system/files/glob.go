package files

import (
	"strings"

	"pinch/internal/glob"
	"pinch/internal/system"
)

// Glob returns the paths that match a shell pattern, as Python's glob does.
func Glob(h *system.Host, pattern string) []string {
	paths := []string{""}
	for step := range strings.SplitAfterSeq(pattern, "/") {
		var longer []string
		for _, path := range paths {
			longer = append(longer, globStep(h, path, step)...)
		}
		paths = longer
	}
	var found []string
	for _, path := range paths {
		if info, _ := Lstat(h, path); info != nil {
			found = append(found, path)
		}
	}
	return found
}

func globStep(h *system.Host, folder, step string) (paths []string) {
	name := strings.TrimSuffix(step, "/")
	if !glob.IsPattern(name) {
		return []string{folder + step}
	}
	entries, _ := ReadDir(h, folder+".") // What cannot be listed has no matches.
	for _, e := range entries {
		if glob.Match(name, e.Name) && (e.Name[0] != '.' || name[0] == '.') {
			paths = append(paths, folder+e.Name+step[len(name):])
		}
	}
	return paths
}
