package git

import (
	"maps"
	"path/filepath"
	"slices"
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
	return files.Exists(h, index+".lock") && !files.Exists(h, index) && r.Commit(h, "HEAD") != ""
}

// LacksSubmodules reports whether one at any depth is not checked out, but for those that Git would skip.
func (r Repo) LacksSubmodules(h *system.Host) (bool, error) {
	if !files.Exists(h, filepath.Join(r.Dir, ".gitmodules")) {
		return false, nil
	}
	declared, err := r.Ask(h, "config", "--null", "--list", "--file", ".gitmodules")
	if err != nil {
		return false, err
	}
	configured, err := r.Ask(h, "config", "--null", "--list")
	if err != nil {
		return false, err
	}
	keys, values := parseConfig(declared + configured)
	setting := func(key string) string { return strings.Join(values[key][max(0, len(values[key])-1):], "") } // The last one counts.
	skipped := map[string]bool{}
	for _, key := range keys {
		if module, isPath := strings.CutSuffix(key, ".path"); isPath {
			skipped[setting(key)] = setting(module+".update") == "none" || setting("submodule.active") != "" && setting(module+".active") != "true"
		}
	}
	status, err := r.Ask(h, "submodule", "status")
	for line := range strings.SplitSeq(status, "\n") {
		if commit, path, _ := strings.Cut(line, " "); strings.HasPrefix(commit, "-") && !skipped[path] {
			return true, err
		}
	}
	// Git lists only true submodules, so no path from .gitmodules leads out of the repository or back to it.
	for _, path := range slices.Sorted(maps.Keys(skipped)) {
		if inner := r; err == nil && !skipped[path] && isListed(status, path) {
			inner.Dir = filepath.Join(r.Dir, path)
			if lacks, err := inner.LacksSubmodules(h); lacks || err != nil {
				return lacks, err
			}
		}
	}
	return false, err
}

// isListed reports whether "git submodule status" has a path. A line has a sign, a commit, the path and perhaps a description.
func isListed(status, path string) bool {
	return slices.ContainsFunc(strings.Split(status, "\n"), func(line string) bool {
		_, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
		return rest != "" && (rest == path || strings.HasPrefix(rest, path+" ("))
	})
}
