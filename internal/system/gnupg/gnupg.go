// Package gnupg manages the keys of gpg, and signs and encrypts with them.
package gnupg

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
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
	if k.Home+k.User == "" {
		k.Home = os.Getenv("GNUPGHOME")
	}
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
	result, err := k.gpg(w.Host()).Fed(input).Run(w, args...)
	return result.Stdout, err
}

func (k Keychain) change(input string, args ...string) system.Action {
	return func(w system.Writer) error {
		_, err := k.run(w, input, args...)
		return err
	}
}

// Arrival is a key that gpg took in. Flags is 0 if it was known, and has bit 1 if it is new.
type Arrival struct {
	Fingerprint string
	Flags       int
}

func arrivals(status string, err error) (all []Arrival, _ error) {
	for _, line := range regexp.MustCompile(`IMPORT_OK (\d+) (\w+)`).FindAllStringSubmatch(status, -1) {
		flags, _ := strconv.Atoi(line[1]) // They are digits.
		all = append(all, Arrival{line[2], flags})
	}
	return all, err
}

// Import adds keys.
func (k Keychain) Import(w system.Writer, keys string) ([]Arrival, error) {
	return arrivals(k.run(w, keys, program.Options{"--status-fd=1", "--import"}.Switch("--no-autostart", isPublic(keys))...))
}

// isPublic reports whether keys are sure to need no agent, which would stay behind.
func isPublic(keys string) bool {
	entities, err := readKeys(keys)
	return err == nil && !slices.ContainsFunc(entities, func(e *openpgp.Entity) bool { return e.PrivateKey != nil })
}

// Receive gets keys from a key server, by default gpg's own.
func (k Keychain) Receive(w system.Writer, server string, ids ...string) ([]Arrival, error) {
	return arrivals(k.run(w, "", slices.Concat(program.Options{}.Value("--keyserver", server), []string{"--status-fd=1", "--recv-keys", "--"}, ids)...))
}

// Search asks a key server for keys. They have no fingerprint and no trust.
func (k Keychain) Search(w system.Writer, server, text string) (keys []*Key, err error) {
	output, err := k.run(w, "", append(program.Options{}.Value("--keyserver", server), "--with-colons", "--search-keys", "--", text)...)
	if err != nil && strings.Contains(err.Error(), "not found on keyserver") {
		return nil, nil
	}
	for _, line := range program.Lines(output) {
		switch f := append(strings.Split(strings.TrimSpace(line), ":"), make([]string, 6)...); {
		case f[0] == "pub":
			keys = append(keys, &Key{ID: f[1], Length: f[3], Created: day(f[4]), Expires: day(f[5]), Expired: strings.Contains(f[6], "e")})
		case f[0] == "uid" && keys != nil:
			keys[len(keys)-1].Users = append(keys[len(keys)-1].Users, f[1])
		}
	}
	return keys, err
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
