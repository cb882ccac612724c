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
	return files.Exists(h, index+".lock") && !files.Exists(h, index) && r.Commit(h, "HEAD") != ""
}
