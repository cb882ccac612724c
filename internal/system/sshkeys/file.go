// Package sshkeys edits OpenSSH's authorized_keys and known_hosts files.
package sshkeys

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// file is a draft that creates its folder. What it creates for a user is private to that user.
type file struct {
	*files.Draft
	folder files.Attrs
	// homeless is set if the file lies in a home that does not exist.
	homeless error
}

// open takes a path as sshd does: with %u, %h and %%, and from the user's home.
func open(h *system.Host, user, path string) (f file, err error) {
	if user != "" {
		account, err := accounts.UserByName(h, user)
		if err != nil || account == nil {
			return f, cmp.Or(err, system.Missing("the user %s does not exist", user))
		}
		if path = strings.NewReplacer("%%", "%", "%u", user, "%h", account.Home).Replace(path); !filepath.IsAbs(path) {
			path = filepath.Join(account.Home, path)
		}
		if files.Within(filepath.Clean(account.Home), path) && !files.IsDir(h, account.Home) {
			f.homeless = system.Missing("the home of %s, %s, does not exist", user, account.Home)
		}
		if f.folder = f.folder.WithMode(0o700); os.Geteuid() == 0 {
			f.folder.UID, f.folder.GID = &account.UID, &account.GID
		}
	}
	if !filepath.IsAbs(path) {
		return f, fmt.Errorf("with no user, the path %q must be absolute", path)
	}
	if f.Draft, err = files.NewDraft(h, path); err == nil && f.Info == nil {
		f.Attrs = f.folder.WithMode(0o600)
	}
	return f, err
}

// Apply writes the file, if its text changed.
func (f file) Apply(w system.Writer) error {
	if f.Info != nil || !f.Changed() {
		return f.Draft.Apply(w)
	}
	folder := filepath.Dir(f.Path)
	if err := files.MakeDirs(w, filepath.Dir(folder), files.Attrs{}); err != nil {
		return err
	}
	if err := files.MakeDirs(w, folder, f.folder); err != nil {
		return err
	}
	if err := f.Draft.Apply(w); err != nil || process.Which("restorecon") == "" {
		return err
	}
	_, err := process.Run(w, process.Command{Argv: []string{"restorecon", folder, f.Path}}) // Its status says nothing where SELinux is off.
	return err
}

// Fingerprint returns the hash of a key as hexadecimal pairs. The algorithm is SHA-256 unless named.
func Fingerprint(key, algorithm string) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(key)
	if err != nil {
		return "", fmt.Errorf("the key is not in base64: %w", err)
	}
	sum, err := files.Text(string(raw)).Hash(strings.ToLower(cmp.Or(algorithm, "sha256")))
	var pairs []string
	for ; len(sum) >= 2; sum = sum[2:] {
		pairs = append(pairs, sum[:2])
	}
	return strings.Join(pairs, ":"), err
}

func isKey(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil && text != "" && !strings.ContainsAny(text, "\r\n")
}

func isKeyType(word string) bool {
	word = strings.TrimPrefix(word, "sk-")
	known := strings.HasPrefix(word, "ssh-") || strings.HasPrefix(word, "ecdsa-") || strings.HasPrefix(word, "rsa-sha2-")
	return known && !strings.ContainsAny(word, " \t\r\n")
}

// fullType spells out a key type such as "rsa".
func fullType(name string) (string, error) {
	switch name {
	case "r", "rsa":
		return "ssh-rsa", nil
	case "d", "dsa", "dss":
		return "ssh-dss", nil
	case "e", "ecdsa":
		return "ecdsa-sha2-nistp256", nil
	case "ed25519":
		return "ssh-ed25519", nil
	}
	if !isKeyType(name) {
		return "", fmt.Errorf("%q is not a type of SSH key", name)
	}
	return name, nil
}
