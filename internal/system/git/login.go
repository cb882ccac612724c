package git

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/words"
)

// Login holds the arguments that open a remote. Embed it.
type Login struct {
	Identity []string `arg:"identity=None" doc:"A private SSH key, as a path or a salt:// URL, or a list of them."`
	User     string   `arg:"https_user=None" doc:"The user for an https remote. It is not stored."`
	Password string   `arg:"https_pass=None" doc:"The password for an https remote. It is not stored."`
}

// With returns r with the means to open a remote. fetch reads a salt:// URL.
func (r Repo) With(login Login, address string, fetch func(url string) (string, error)) (Repo, error) {
	var absent error
	for _, identity := range login.Identity {
		switch _, err := os.Stat(identity); {
		case strings.HasPrefix(identity, "salt://"):
			key, err := fetch(identity)
			if err != nil {
				return r, err
			}
			r.keys = append(slices.Clip(r.keys), key)
		case !filepath.IsAbs(identity):
			return r, fmt.Errorf("the identity %q is neither an absolute path nor a salt:// URL", identity)
		case err != nil:
			absent = err
		default:
			r.identities = append(slices.Clip(r.identities), identity)
		}
	}
	if absent != nil && len(r.identities)+len(r.keys) == 0 {
		return r, system.Unforeseen(fmt.Errorf("cannot use the identity: %w", absent))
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
	r.env = []string{
		"PINCH_GIT_USER=" + login.User, "PINCH_GIT_PASSWORD=" + login.Password,
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=" + key, "GIT_CONFIG_VALUE_0=", "GIT_CONFIG_KEY_1=" + key,
		`GIT_CONFIG_VALUE_1=!f() { printf 'username=%s\npassword=%s\n' "$PINCH_GIT_USER" "$PINCH_GIT_PASSWORD"; }; f`,
	}
	return r, nil
}

// withKeysOnDisk lends each fetched key to ssh as a private file, for the time of one command.
func (r Repo) withKeysOnDisk(h *system.Host, use func(Repo) error) error {
	if len(r.keys) == 0 {
		return use(r)
	}
	attrs := files.Attrs{}.WithMode(0o400)
	if r.User != "" {
		user, err := accounts.NeedUser(h, r.User)
		if err != nil {
			return err
		}
		attrs.UID = &user.UID
	}
	_, err := system.Write(h, func(w system.Writer) (struct{}, error) {
		return struct{}{}, files.WithTemp(w, "", "", files.Text(r.keys[0]), attrs, func(path string) error {
			r.keys, r.identities = r.keys[1:], append(slices.Clip(r.identities), path)
			return r.withKeysOnDisk(h, use)
		})
	})
	return err
}

// environment tells git how to log in, and never to ask.
func (r Repo) environment() []string {
	ssh := []string{"ssh", "-oBatchMode=yes", "-oIdentitiesOnly=yes", "-oStrictHostKeyChecking=accept-new"}
	for _, path := range r.identities {
		ssh = append(ssh, "-i", path)
	}
	return slices.Concat([]string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, r.env,
		program.When(len(r.identities) > 0, "GIT_SSH_COMMAND="+words.Join(ssh)))
}
