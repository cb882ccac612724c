package fileserver

import (
	"slices"
	"strings"
)

// SLSNames returns the dotted names of the SLS files under a folder, sorted.
func (s *Server) SLSNames(env, folder string) ([]string, error) {
	entries, err := s.List(env, folder, true)
	var names []string
	for _, entry := range entries {
		// A dot in the path would read as a folder, so no name reaches such a file.
		if name, ok := strings.CutSuffix(entry.Path, ".sls"); ok && entry.IsFile() && !strings.Contains(name, ".") {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(name, "/init"), "/", "."))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
