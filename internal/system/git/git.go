// Package git drives the git program, for checkouts that people and programs on the host use.
package git

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// As holds the arguments that say who runs git. Embed it.
type As struct {
	User     string       `arg:"user=None" doc:"Who runs git."`
	_        call.Ignored `arg:"password=None"`
	Encoding string       `arg:"output_encoding=None" doc:"The encoding of what git prints, if not UTF-8."`
}

// Layout holds the arguments that shape a new repository. Embed it.
type Layout struct {
	Template string      `arg:"template=None" doc:"A folder to fill it from."`
	GitDir   string      `arg:"separate_git_dir=None" doc:"Where to keep what .git would hold."`
	Shared   value.Value `arg:"shared=None" doc:"The value for git's --shared."`
}

// Options returns them as options of "git init".
func (l Layout) Options() []string {
	shared := strings.ToLower(value.Str(value.OrNone(l.Shared)))
	if _, isNumber := l.Shared.(value.Int); isNumber { // YAML has dropped the 0 of 0660.
		shared = "0" + shared
	}
	return program.Options{}.Value("--template", l.Template).Value("--separate-git-dir", l.GitDir).Switch("--shared="+shared, !value.IsNone(l.Shared))
}

// Repo is a folder in which git runs. With no Dir it runs outside any repository.
type Repo struct {
	Dir, User string
	encoding  string
	env       []string
	// identities are the paths of SSH keys, and keys the texts of those that have none.
	identities, keys []string
}

// At returns the repository in a folder, which need not exist.
func (a As) At(dir string) Repo { return Repo{Dir: dir, User: a.User, encoding: a.Encoding} }

// Redact hides the credentials in an address.
func Redact(address string) string {
	remote, err := url.Parse(address)
	if err != nil || remote.User == nil || !strings.HasPrefix(remote.Scheme, "http") {
		return address
	}
	remote.User = nil
	return strings.Replace(remote.String(), "://", "://<redacted>@", 1)
}

// Outside returns r, but running in no repository.
func (r Repo) Outside() Repo {
	r.Dir = ""
	return r
}

// RefusePlanted fails if another user's link would lead root's git to a folder that is not theirs.
func (r Repo) RefusePlanted(h *system.Host) error {
	if r.Dir == "" || r.User != "" && r.User != "root" {
		return nil
	}
	return files.RefusePlanted(h, r.Dir)
}

func (r Repo) execute(h *system.Host, args []string) (result process.Result, err error) {
	if err := r.RefusePlanted(h); err != nil {
		return result, err
	}
	err = r.withKeysOnDisk(h, func(r Repo) error {
		client := program.New("git", "git").As(r.User)
		client.Dir, client.Env = cmp.Or(r.Dir, "/"), r.environment()
		result, err = client.Query(h, args...)
		return err
	})
	if err == nil && r.encoding != "" {
		result.Stdout, err = textedit.Decode(result.Stdout, r.encoding)
	}
	return result, err
}

// Ask runs a command that only observes. git exits with 1 and no complaint to say "none", or "they differ".
func (r Repo) Ask(h *system.Host, args ...string) (string, error) {
	result, err := r.execute(h, args)
	if result.Code == 1 && result.Stderr == "" {
		result.Code = 0
	}
	answer, err := process.Output(result, err)
	return strings.TrimRight(answer, "\n"), err
}

// Run runs a command that changes something.
func (r Repo) Run(w system.Writer, args ...string) (string, error) {
	defer w.Changed()
	said, err := process.Output(r.execute(w.Host(), args))
	return strings.TrimRight(said, "\n"), err
}

// Tell is Run for a command that reports on standard error too.
func (r Repo) Tell(w system.Writer, args ...string) (string, error) {
	defer w.Changed()
	result, err := r.execute(w.Host(), args)
	said, err := process.Output(result, err)
	return strings.TrimRight(result.Stderr+said, "\n"), err
}

// Short abbreviates the ID of a commit.
func Short(commit string) string { return commit[:min(len(commit), 7)] }

// Commit returns the commit that a revision names, or "".
func (r Repo) Commit(h *system.Host, rev string) string {
	id, _ := r.Ask(h, "rev-parse", "--quiet", "--verify", rev+"^{commit}") // Any failure means that there is none.
	return id
}

// Branch returns the branch that is checked out, or "".
func (r Repo) Branch(h *system.Host) (string, error) {
	ref, err := r.Ask(h, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Upstream returns what a branch tracks, such as "origin/main", or "".
func (r Repo) Upstream(h *system.Host, branch string) (string, error) {
	return r.Ask(h, "for-each-ref", "--format=%(upstream:short)", "refs/heads/"+branch)
}

// Dirty reports whether a tracked file has changes.
func (r Repo) Dirty(h *system.Host) (bool, error) {
	status, err := r.changes(h, "--porcelain")
	return status != "", err
}

// Resettable is Dirty, but leaves out what differs within a submodule, unless "git reset --hard" would enter it.
func (r Repo) Resettable(h *system.Host) (bool, error) {
	if recurses, _ := r.Ask(h, "config", "--bool", "submodule.recurse"); recurses == "true" {
		return r.Dirty(h)
	}
	status, err := r.changes(h, "--porcelain=v2")
	const unstagedInSubmodule = "1 .M S"
	return slices.ContainsFunc(strings.Split(status, "\n"), func(line string) bool {
		return line != "" && line[0] != '#' && !strings.HasPrefix(line, unstagedInSubmodule)
	}), err
}

func (r Repo) changes(h *system.Host, format string) (string, error) {
	return r.Ask(h, "status", format, "--untracked-files=no", "--ignore-submodules=untracked")
}

// Precedes reports whether one commit is in the history of another.
func (r Repo) Precedes(h *system.Host, old, young string) bool {
	base, err := r.Ask(h, "merge-base", old, young)
	return err == nil && base == old
}

// RemoteURL returns the address of a remote, or "".
func (r Repo) RemoteURL(h *system.Host, remote string) (string, error) {
	return r.Ask(h, "config", "--local", "--get", "remote."+remote+".url")
}
