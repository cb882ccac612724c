package git

import (
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

type submodule struct {
	path string
	// update is its way to update: "", "checkout", "merge", "rebase", or "!" and a command.
	update string
}

// laggard is a submodule that is not as its parent records it.
type laggard struct {
	parent Repo
	path   string
	// hollow says that it was cloned, but never checked out.
	hollow bool
}

// LaggingSubmodules returns the folders of those at any depth that are not checked out, but for those that Git would skip.
// With orCommits, it adds those that an update would move to another commit.
func (r Repo) LaggingSubmodules(h *system.Host, orCommits bool) (folders []string, err error) {
	found, err := r.laggards(h, orCommits)
	for _, l := range found {
		folders = append(folders, filepath.Join(l.parent.Dir, l.path))
	}
	return folders, err
}

// UpdateSubmodules first fills those that Git left hollow when another's clone failed, and has since taken for done.
func (r Repo) UpdateSubmodules(w system.Writer) error {
	found, _ := r.laggards(w.Host(), false) // What cannot be listed, the update repairs or reports.
	for _, l := range found {
		if !l.hollow {
			continue
		}
		if _, err := l.parent.Run(w, "submodule", "update", "--init", "--checkout", "--force", "--", ":(literal)"+l.path); err != nil {
			return err
		}
	}
	_, err := r.Run(w, "submodule", "update", "--init", "--recursive")
	return err
}

func (r Repo) laggards(h *system.Host, orCommits bool) (found []laggard, err error) {
	modules, err := r.activeSubmodules(h)
	if len(modules) == 0 {
		return nil, err
	}
	status, err := r.Ask(h, "submodule", "status")
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		// Git lists only true submodules, so no path from .gitmodules leads out of the repository or back to it.
		commit, inner := listedCommit(status, m.path), r
		inner.Dir = filepath.Join(r.Dir, m.path)
		switch {
		case commit == "":
		case commit[0] != '-' && inner.isHollow(h):
			found = append(found, laggard{r, m.path, true})
		case commit[0] == '-', commit[0] == '+' && orCommits && m.wouldMove(h, r, inner):
			found = append(found, laggard{r, m.path, false})
		// Git updates another user's submodule, but answers a question in it only if safe.directory allows.
		case sameOwner(h, r.Dir, inner.Dir) || inner.Commit(h, "HEAD") != "":
			deeper, err := inner.laggards(h, orCommits)
			if err != nil {
				return nil, err
			}
			found = append(found, deeper...)
		}
	}
	return found, nil
}

// wouldMove is for a submodule at another commit than the recorded one.
func (m submodule) wouldMove(h *system.Host, parent, inner Repo) bool {
	if m.update == "" || m.update == "checkout" {
		return true
	}
	// The other ways may leave it ahead.
	recorded, err := parent.Ask(h, "rev-parse", "--verify", ":0:"+m.path)
	return err != nil || !inner.Precedes(h, recorded, "HEAD")
}

// isHollow reports whether there is no file that a checkout could lose, and no index, which the first checkout writes.
func (r Repo) isHollow(h *system.Host) bool {
	if entries, _ := files.ReadDir(h, r.Dir); len(entries) != 1 {
		return false
	}
	folder, err := r.Ask(h, "rev-parse", "--absolute-git-dir")
	return err == nil && !files.Exists(h, filepath.Join(folder, "index"))
}

func sameOwner(h *system.Host, one, other string) bool {
	a, _ := files.Stat(h, one)
	b, _ := files.Stat(h, other)
	return a != nil && b != nil && a.UID == b.UID
}

// activeSubmodules returns those that "git submodule update --init" would visit.
func (r Repo) activeSubmodules(h *system.Host) ([]submodule, error) {
	if !files.Exists(h, filepath.Join(r.Dir, ".gitmodules")) {
		return nil, nil
	}
	declared, err := r.Ask(h, "config", "--null", "--list", "--file", ".gitmodules")
	if err != nil {
		return nil, err
	}
	configured, err := r.Ask(h, "config", "--null", "--list")
	if err != nil {
		return nil, err
	}
	keys, values := parseConfig(declared + configured)
	setting := func(key string) string { return strings.Join(values[key][max(0, len(values[key])-1):], "") } // The last one counts.
	isActive, err := r.activity(h, values)
	if err != nil {
		return nil, err
	}
	var modules []submodule
	for _, key := range keys {
		module, isPath := strings.CutSuffix(key, ".path")
		if update := setting(module + ".update"); isPath && update != "none" && isActive(module, setting(key)) {
			modules = append(modules, submodule{setting(key), update})
		}
	}
	return modules, nil
}

// activity applies the pathspecs of submodule.active, which "git clone --recursive" sets. A submodule's own setting goes before them.
func (r Repo) activity(h *system.Host, config map[string][]string) (func(module, path string) bool, error) {
	specs := config["submodule.active"]
	if len(specs) == 0 {
		return func(string, string) bool { return true }, nil
	}
	matches, err := r.Ask(h, append([]string{"ls-files", "-z", "--"}, specs...)...)
	return func(module, path string) bool {
		if own := config[module+".active"]; len(own) > 0 {
			return !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(own[len(own)-1]))
		}
		return strings.Contains("\x00"+matches, "\x00"+path+"\x00")
	}, err
}

// listedCommit returns the signed commit that "git submodule status" has for a path, or "". A description may follow the path.
func listedCommit(status, path string) string {
	for line := range strings.SplitSeq(status, "\n") {
		commit, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
		// One that is not checked out has no description, so "a (b)" is a path of its own.
		if rest != "" && (rest == path || commit[0] != '-' && strings.HasPrefix(rest, path+" (")) {
			return commit
		}
	}
	return ""
}
