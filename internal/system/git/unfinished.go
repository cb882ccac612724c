package git

import (
	"path/filepath"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// fatal is git's exit status when it gives up, and has cleaned up after itself.
const fatal = 128

// Create runs a clone or an init into r.Dir, and reports whether a failure left its work there.
func (r Repo) Create(w system.Writer, args ...string) (halfDone bool, err error) {
	defer w.Changed()
	result, err := r.Outside().execute(w.Host(), append(args, r.Dir))
	_, err = process.Output(result, err)
	cleaned := result.PID == 0 || result.Code == fatal && !strings.Contains(result.Stderr, "but checkout failed")
	return err != nil && !cleaned, err
}

// IsCutShort reports whether a clone was killed in its checkout, which writes the first index at its end.
func (r Repo) IsCutShort(h *system.Host) bool {
	index := filepath.Join(r.Dir, ".git", "index")
	return files.Exists(h, index+".lock") && !files.Exists(h, index)
}

// LacksSubmodules reports whether one has never been checked out, but for those that ask not to be.
func (r Repo) LacksSubmodules(h *system.Host) (bool, error) {
	if !files.Exists(h, filepath.Join(r.Dir, ".gitmodules")) {
		return false, nil
	}
	listing, err := r.Ask(h, "config", "--file", ".gitmodules", "--null", "--list")
	if err != nil {
		return false, err
	}
	settings, optional := map[string]string{}, map[string]bool{}
	for setting := range strings.SplitSeq(listing, "\x00") {
		key, text, _ := strings.Cut(setting, "\n")
		settings[key] = text
	}
	for key, text := range settings {
		if section, isUpdate := strings.CutSuffix(key, ".update"); isUpdate && text == "none" {
			optional[settings[section+".path"]] = true
		}
	}
	status, err := r.Ask(h, "submodule", "status", "--recursive")
	for line := range strings.SplitSeq(status, "\n") {
		if commit, path, _ := strings.Cut(line, " "); strings.HasPrefix(commit, "-") && !optional[path] {
			return true, err
		}
	}
	return false, err
}
