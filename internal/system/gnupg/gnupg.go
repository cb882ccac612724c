// Package gnupg manages the public keys of gpg.
package gnupg

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Client is gpg.
func Client() program.Program { return program.New("gpg", "gnupg") }

// Keychain holds the arguments that choose where gpg keeps keys.
type Keychain struct {
	User    string `arg:"user=None" doc:"Whose keys."`
	Home    string `arg:"gnupghome=None" doc:"gpg's folder. By default .gnupg in the user's home."`
	Keyring string `arg:"keyring=None" doc:"The path of a keyring to use in place of the usual one."`
}

func (k Keychain) home(h *system.Host) string {
	return cmp.Or(k.Home, owner.ExpandHome(h, "~"+k.User+"/.gnupg"))
}

func (k Keychain) gpg(h *system.Host) program.Program {
	options := program.Options{"--batch", "--no-auto-check-trustdb"}.Value("--homedir", k.home(h)).
		Switch("--no-default-keyring", k.Keyring != "").Value("--keyring", k.Keyring)
	return Client().With(options...).As(k.User)
}

// run runs gpg, after making its folder.
func (k Keychain) run(w system.Writer, input string, args ...string) (string, error) {
	if home := k.home(w.Host()); !files.Exists(w.Host(), home) {
		if err := program.New("mkdir", "coreutils", "--parents", "--mode=700").As(k.User).ActionOn(home)(w); err != nil {
			return "", err
		}
	}
	return process.Output(k.gpg(w.Host()).Fed(input).Run(w, args...))
}

func (k Keychain) change(input string, args ...string) system.Action {
	return func(w system.Writer) error {
		_, err := k.run(w, input, args...)
		return err
	}
}

// Import adds keys, and tells which they were and whether any was new or newer.
func (k Keychain) Import(w system.Writer, keys string) (fingerprints []string, changed bool, err error) {
	status, err := k.run(w, keys, "--no-autostart", "--status-fd=1", "--import")
	for _, line := range regexp.MustCompile(`IMPORT_OK (\d+) (\w+)`).FindAllStringSubmatch(status, -1) {
		fingerprints, changed = append(fingerprints, line[2]), changed || line[1] != "0"
	}
	return slices.Compact(fingerprints), changed, err
}

// Receive gets a key from a key server, by default gpg's own.
func (k Keychain) Receive(server, id string) system.Action {
	return k.change("", append(program.Options{}.Value("--keyserver", server), "--recv-keys", "--", id)...)
}

// SetTrust sets the trust in a key's owner.
func (k Keychain) SetTrust(key *Key, trust Trust) system.Action {
	level := strings.Index("  qnmfu", string(trust))
	return k.change(fmt.Sprintf("%s:%d:\n", key.Fingerprint, level), "--import-ownertrust")
}

// Delete removes a public key.
func (k Keychain) Delete(key *Key) system.Action {
	return k.change("", "--no-autostart", "--yes", "--delete-keys", key.Fingerprint)
}
