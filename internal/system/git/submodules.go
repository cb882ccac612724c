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
	// keepsCommits says that an update merges or rebases, and so may leave it ahead.
	keepsCommits bool
}

// LacksSubmodules reports whether one at any depth is not checked out, but for those that Git would skip.
// With orCommits, so does one that an update would move to another commit.
func (r Repo) LacksSubmodules(h *system.Host, orCommits bool) (bool, error) {
	modules, err := r.activeSubmodules(h)
	if len(modules) == 0 {
		return false, err
	}
	status, err := r.Ask(h, "submodule", "status")
	if err != nil {
		return false, err
	}
	for _, m := range modules {
		// Git lists only true submodules, so no path from .gitmodules leads out of the repository or back to it.
		commit := listedCommit(status, m.path)
		if commit == "" {
			continue
		}
		inner := r
		inner.Dir = filepath.Join(r.Dir, m.path)
		if commit[0] == '-' {
			return true, nil
		}
		if commit[0] == '+' && orCommits {
			recorded, err := r.Ask(h, "rev-parse", "--verify", ":0:"+m.path)
			if err != nil || !m.keepsCommits || !inner.Precedes(h, recorded, "HEAD") {
				return err == nil, err
			}
		}
		if !sameOwner(h, r.Dir, inner.Dir) { // Git updates such a submodule, but answers no question in it.
			continue
		}
		if lacks, err := inner.LacksSubmodules(h, orCommits); lacks || err != nil {
			return lacks, err
		}
	}
	return false, nil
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
			modules = append(modules, submodule{setting(key), update != "" && update != "checkout"})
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
