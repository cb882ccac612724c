package extpillar

import (
	"path/filepath"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/value"
)

// Folders returns the folders that a source reads, on any host, so that a bundle can carry them.
func Folders(name string, settings value.Value) (folders []string, err error) {
	switch name {
	case "file_tree":
		a, err := call.Bind[fileTreeArgs](name, argumentsOf(settings))
		if err != nil || !filepath.IsAbs(a.Root) { // A relative one lies in the pillar roots.
			return nil, err
		}
		return []string{filepath.Clean(a.Root)}, nil
	case "nix":
		a, err := call.Bind[nixArgs](name, argumentsOf(settings))
		if err != nil {
			return nil, err
		}
		folder, _ := a.split()
		return []string{folder}, nil
	case "stack":
		a, err := call.Bind[stackArgs](name, argumentsOf(settings))
		if err != nil {
			return nil, err
		}
		lists := a.Files
		for _, choices := range a.Selectors.All() {
			table, _ := choices.(*value.Dict)
			for _, chosen := range table.All() {
				lists = append(lists, value.Strings(chosen)...)
			}
		}
		for _, list := range lists {
			fixed, _, _ := strings.Cut(list, fileserver.AnyEnv)
			folders = append(folders, filepath.Dir(fixed))
		}
	}
	return folders, nil
}
