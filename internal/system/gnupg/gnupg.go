// Package gnupg manages the public keys of gpg.
package gnupg

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/program"
)

// Keychain holds the arguments that choose where gpg keeps keys.
type Keychain struct {
	User    string `arg:"user=None" doc:"Whose keys."`
	Home    string `arg:"gnupghome=None" doc:"gpg's folder. By default .gnupg in the user's home."`
	Keyring string `arg:"keyring=None" doc:"The path of a keyring to use in place of the usual one."`
}

// Key is a public key. Trust is the letter of its owner's trust.
type Key struct {
	Fingerprint, Trust string
	Expired            bool
}

// isNamed accepts a fingerprint or a long ID. Short IDs are easily forged.
func isNamed(fingerprint, id string) bool {
	return len(id) >= 16 && strings.HasSuffix(fingerprint, strings.ToUpper(strings.TrimPrefix(id, "0x")))
}

func (k Keychain) home(h *system.Host) string {
	return cmp.Or(k.Home, owner.ExpandHome(h, "~"+k.User+"/.gnupg"))
}

func (k Keychain) gpg(h *system.Host) program.Program {
	options := program.Options{"--batch", "--no-auto-check-trustdb"}.Value("--homedir", k.home(h)).
		Switch("--no-default-keyring", k.Keyring != "").Value("--keyring", k.Keyring)
	return program.New("gpg", "gnupg", options...).As(k.User)
}

// Find gives the key of an ID, or nil.
func (k Keychain) Find(h *system.Host, id string) (*Key, error) {
	if len(id) < 16 {
		return nil, fmt.Errorf("'%s' is not a fingerprint, nor a key ID of 16 digits", id)
	}
	rings := []string{k.Keyring}
	if k.Keyring == "" {
		rings = []string{filepath.Join(k.home(h), "pubring.kbx"), filepath.Join(k.home(h), "pubring.gpg"), filepath.Join(k.home(h), "public-keys.d")}
	}
	if !slices.ContainsFunc(rings, func(ring string) bool { return files.Exists(h, ring) }) { // Even a listing would create it.
		return nil, nil
	}
	output, err := k.gpg(h).With(program.Options{"--lock-never", "--with-colons"}.
		Switch("--trust-model=always", !files.Exists(h, filepath.Join(k.home(h), "trustdb.gpg")))...).Output(h, "--list-keys")
	var key *Key
	for _, line := range program.Lines(output) {
		switch fields := strings.Split(line, ":"); {
		case len(fields) < 10:
		case fields[0] == "pub":
			key = &Key{Trust: fields[8], Expired: fields[1] == "e"}
		case fields[0] == "fpr" && key != nil && key.Fingerprint == "":
			if key.Fingerprint = fields[9]; isNamed(key.Fingerprint, id) {
				return key, err
			}
		}
	}
	return nil, err
}

// Extract takes one key out of a file of keys, so that the others are not imported. It gives "" if it is not there.
func Extract(keys, id string) (string, error) {
	read := openpgp.ReadKeyRing
	if strings.Contains(keys, "-----BEGIN PGP") {
		read = openpgp.ReadArmoredKeyRing
	}
	entities, err := read(strings.NewReader(strings.TrimPrefix(keys, "\ufeff")))
	for _, entity := range entities {
		if isNamed(fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint), id) {
			var one strings.Builder
			err := entity.Serialize(&one)
			return one.String(), err
		}
	}
	return "", err
}

// change runs gpg, after making its folder.
func (k Keychain) change(input string, args ...string) system.Action {
	return func(w system.Writer) error {
		if home := k.home(w.Host()); !files.Exists(w.Host(), home) {
			if err := program.New("mkdir", "coreutils", "--parents", "--mode=700").As(k.User).ActionOn(home)(w); err != nil {
				return err
			}
		}
		return k.gpg(w.Host()).Fed(input).Action(args...)(w)
	}
}

// Import adds a key.
func (k Keychain) Import(key string) system.Action {
	return k.change(key, "--no-autostart", "--import")
}

// Receive gets a key from a key server, by default gpg's own.
func (k Keychain) Receive(server, id string) system.Action {
	return k.change("", append(program.Options{}.Value("--keyserver", server), "--recv-keys", "--", id)...)
}

// Trust sets the trust in a key's owner, by gpg's number for it.
func (k Keychain) Trust(key *Key, level int) system.Action {
	return k.change(fmt.Sprintf("%s:%d:\n", key.Fingerprint, level), "--import-ownertrust")
}

// Delete removes a public key.
func (k Keychain) Delete(key *Key) system.Action {
	return k.change("", "--no-autostart", "--yes", "--delete-keys", key.Fingerprint)
}
