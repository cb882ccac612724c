package repos

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// apk keeps one URL to a line, and disables one with "#".
type apk struct{}

const apkFile = "/etc/apk/repositories"

func readApk(h *system.Host) ([]string, error) {
	text, _, err := files.ReadText(h, apkFile)
	return textedit.Lines(endLine(text)), err
}

func apkURL(line string) string { return strings.TrimSpace(strings.TrimLeft(line, "# \t")) }

func (apk) Strays(s *Spec) []string { return keysOf(s.Settings) }

func (apk) List(h *system.Host) (*value.Dict, error) {
	lines, err := readApk(h)
	all := value.NewDict()
	for _, line := range lines {
		if url := apkURL(line); strings.Contains(url, "/") {
			all.Set(url, value.NewDict().Set("enabled", value.Bool(!isComment(strings.TrimSpace(line)))))
		}
	}
	return all, err
}

func (a apk) Get(h *system.Host, s *Spec) (*value.Dict, error) {
	all, err := a.List(h)
	return all.Dict(s.Name), err
}

func (apk) Configure(h *system.Host, s *Spec) (*Plan, error) {
	if !strings.Contains(s.Name, "/") || strings.Contains(s.Name, "\n") {
		return nil, errors.New("the name must be the repository's URL or path")
	}
	lines, err := readApk(h)
	wanted := s.Name + "\n"
	if !s.enabled() {
		wanted = "#" + wanted
	}
	switch i := slices.IndexFunc(lines, func(line string) bool { return apkURL(line) == s.Name }); {
	case err != nil, i >= 0 && isComment(strings.TrimSpace(lines[i])) != s.enabled():
		return nil, err
	case i >= 0:
		lines[i] = wanted
	default:
		lines = append(lines, wanted)
	}
	return &Plan{refresh: s.wantsRefresh(), edits: []edit{{path: apkFile, text: strings.Join(lines, "")}}}, nil
}

func (apk) Remove(h *system.Host, s *Spec) (*Plan, error) {
	lines, err := readApk(h)
	kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return apkURL(line) == s.Name })
	if err != nil || len(kept) == len(lines) {
		return nil, err
	}
	return removal(s.Name, edit{path: apkFile, text: strings.Join(kept, "")}), nil
}
