package ssh

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func keyFileFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("ssh.host_keys", "Gives this host's keys, by type.", hostKeys),
		call.Declare("ssh.user_keys", "Gives the keys in users' .ssh folders.", userKeys),
		call.Declare("ssh.key_is_encrypted", "Tells whether a private key needs a passphrase.", isEncrypted),
	}
}

// addKey passes over a file that is missing or that this user may not read.
func addKey(c *minion.Context, keys *value.Dict, name, path string) {
	if text, info, err := files.ReadText(c.Host, path); info != nil && err == nil {
		keys.Set(name, value.String(strings.TrimSpace(text)))
	}
}

func hostKeys(c *minion.Context, a *struct {
	Folder  string `arg:"keydir=None" doc:"The folder, if not /etc/ssh."`
	Private bool   `arg:"private=True" doc:"The private keys too."`
	Certs   bool   `arg:"certs=True" doc:"The certificates too."`
},
) (value.Value, error) {
	entries, err := files.ReadDir(c.Host, cmp.Or(a.Folder, "/etc/ssh"))
	keys := value.NewDict()
	for _, e := range entries {
		name, isHostKey := strings.CutPrefix(e.Name, "ssh_host_")
		kind, ending, isKey := strings.Cut(name, "_key")
		if isHostKey && isKey && (ending == ".pub" || ending == "" && a.Private || ending == "-cert.pub" && a.Certs) {
			addKey(c, keys, kind+ending, e.Path)
		}
	}
	return keys, err
}

// keyNames reads an argument that is a file's name, None for the usual ones, or False for none.
func keyNames(given value.Value, ending string) (names []string) {
	if value.Truth(given) {
		return []string{value.Str(given)}
	}
	for _, kind := range program.When(value.IsNone(given), "rsa", "dsa", "ecdsa", "ed25519") {
		names = append(names, "id_"+kind+ending)
	}
	return names
}

func userKeys(c *minion.Context, a *struct {
	Users   []string    `arg:"user=None" doc:"A user, or a list. By default all."`
	Public  value.Value `arg:"pubfile=None" doc:"The file of the public key, or False for none."`
	Private value.Value `arg:"prvfile=None" doc:"The file of the private key, or False for none."`
},
) (value.Value, error) {
	users, err := accounts.AllUsers(c.Host)
	all := value.NewDict()
	for _, user := range users {
		if a.Users != nil && !slices.Contains(a.Users, user.Name) {
			continue
		}
		keys := value.NewDict()
		for _, path := range append(keyNames(a.Public, ".pub"), keyNames(a.Private, "")...) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(user.Home, ".ssh", path)
			}
			addKey(c, keys, filepath.Base(path), path)
		}
		if keys.Len() > 0 {
			all.Set(user.Name, keys)
		}
	}
	return all, err
}

func isEncrypted(c *minion.Context, a *struct {
	Path string `arg:"key" doc:"The key's file."`
},
) (value.Value, error) {
	data, err := files.ReadFile(c.Host, a.Path)
	if err != nil {
		return nil, err
	}
	_, err = ssh.ParseRawPrivateKey(data)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted || err == nil {
		return value.Bool(encrypted), nil
	}
	return nil, fmt.Errorf("%s is not a private key: %w", a.Path, err)
}
