// Package git drives the git program, for checkouts that people and programs on the host use.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/words"
)

// As holds the arguments that say who runs git. Embed it.
type As struct {
	User string           `arg:"user=None" doc:"Who runs git."`
	_    call.Ignored     `arg:"password=None"`
	_    call.Unsupported `arg:"output_encoding=None"`
}

// Login holds the arguments that open a remote. Embed it.
type Login struct {
	Identity []string `arg:"identity=None" doc:"The path of a private SSH key, or a list."`
	User     string   `arg:"https_user=None" doc:"The user for an https remote. It is not stored."`
	Password string   `arg:"https_pass=None" doc:"The password for an https remote. It is not stored."`
}

// Repo is a folder in which git runs. With no Dir it runs outside any repository.
type Repo struct {
	Dir, User string
	env       []string
}

// At returns the repository in a folder, which need not exist.
func (a As) At(dir string) Repo { return Repo{Dir: dir, User: a.User} }

// With returns r with the means to open a remote.
func (r Repo) With(login Login, address string) (Repo, error) {
	ssh := []string{"ssh", "-oBatchMode=yes", "-oIdentitiesOnly=yes", "-oStrictHostKeyChecking=accept-new"}
	for _, path := range login.Identity {
		if !filepath.IsAbs(path) {
			return r, fmt.Errorf("the identity %q must be an absolute path: put a key from salt:// there with file.managed", path)
		}
		if _, err := os.Stat(path); err != nil {
			return r, system.Missing("cannot use the identity: %v", err)
		}
		ssh = append(ssh, "-i", path)
	}
	if len(login.Identity) > 0 {
		r.env = []string{"GIT_SSH_COMMAND=" + words.Join(ssh)}
	}
	if login.User == "" {
		return r, nil
	}
	remote, err := url.Parse(address)
	if err != nil || remote.Scheme != "https" {
		return r, errors.New("https_user needs an https remote")
	}
	// The secret stays out of the arguments and of the repository's configuration, and no helper stores it.
	key := "credential.https://" + remote.Host + ".helper"
	r.env = append(r.env, "PINCH_GIT_USER="+login.User, "PINCH_GIT_PASSWORD="+login.Password,
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0="+key, "GIT_CONFIG_VALUE_0=", "GIT_CONFIG_KEY_1="+key,
		`GIT_CONFIG_VALUE_1=!f() { printf 'username=%s\npassword=%s\n' "$PINCH_GIT_USER" "$PINCH_GIT_PASSWORD"; }; f`)
	return r, nil
}

// Redact hides the credentials in an address.
func Redact(address string) string {
	remote, err := url.Parse(address)
	if err != nil || remote.User == nil || !strings.HasPrefix(remote.Scheme, "http") {
		return address
	}
	remote.User = nil
	return strings.Replace(remote.String(), "://", "://<redacted>@", 1)
}

// CheckNames refuses an address, a revision or a name that git would take for an option.
func CheckNames(names ...string) error {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }); i >= 0 {
		return fmt.Errorf("%q cannot be a name in Git: it starts with a dash", names[i])
	}
	return nil
}

// Outside returns r, but running in no repository.
func (r Repo) Outside() Repo {
	r.Dir = ""
	return r
}

func (r Repo) command(args []string) (process.Command, error) {
	c := process.Command{Argv: append([]string{"git"}, args...), Dir: cmp.Or(r.Dir, "/"), User: r.User}
	c.Env = append([]string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, r.env...)
	if process.Which("git") == "" {
		return c, system.Missing("the program git is not installed")
	}
	if _, err := os.Stat(c.Dir); err != nil {
		return c, system.Missing("cannot run git: %v", err)
	}
	return c, nil
}

// Ask runs a command that only observes. Where git exits with 1, its way to say "none", the answer is "".
func (r Repo) Ask(h *system.Host, args ...string) (string, error) {
	c, err := r.command(args)
	if err != nil {
		return "", err
	}
	result, err := process.Query(h, c)
	if err == nil && result.Code == 1 && result.Stderr == "" {
		return "", nil
	}
	answer, err := process.Output(result, err)
	return strings.TrimRight(answer, "\n"), err
}

// Run runs a command that changes something.
func (r Repo) Run(w system.Writer, args ...string) (string, error) {
	c, err := r.command(args)
	if err != nil {
		return "", err
	}
	said, err := process.Output(process.Run(w, c))
	return strings.TrimRight(said, "\n"), err
}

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
	status, err := r.Ask(h, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked")
	return status != "", err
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

// Config returns the values of each key that matches a pattern, in the order of the file. With no Dir it reads the user's.
func (r Repo) Config(h *system.Host, patterns ...string) (keys []string, values map[string][]string, err error) {
	listed, err := r.Ask(h, append([]string{"config", r.Scope(), "--null", "--get-regexp", "--"}, patterns...)...)
	values = map[string][]string{}
	for record := range strings.SplitSeq(listed, "\x00") {
		if key, text, _ := strings.Cut(record, "\n"); key != "" {
			if values[key] == nil {
				keys = append(keys, key)
			}
			values[key] = append(values[key], text)
		}
	}
	return keys, values, err
}

// Values returns the values of one key.
func (r Repo) Values(h *system.Host, key string) ([]string, error) {
	listed, err := r.Ask(h, "config", r.Scope(), "--null", "--get-all", "--", key)
	values := strings.Split(listed, "\x00")
	return values[:len(values)-1], err
}

// Scope returns the option of "git config" for r.
func (r Repo) Scope() string {
	if r.Dir == "" {
		return "--global"
	}
	return "--local"
}
