package gnupg

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Trust is gpg's letter for a level of trust. As an argument it is a word.
type Trust string

// Unpack reads the argument.
func (t *Trust) Unpack(v value.Value) error {
	*t = map[string]Trust{"unknown": "q", "not_trusted": "n", "marginally": "m", "fully": "f", "ultimately": "u"}[value.Str(v)]
	if *t == "" && !value.IsNone(v) {
		return fmt.Errorf("'%s' is no level of trust", value.Str(v))
	}
	return nil
}

func (t Trust) String() string {
	return map[Trust]string{"q": "Unknown", "e": "Expired", "r": "Revoked", "n": "Not Trusted", "m": "Marginally Trusted", "f": "Fully Trusted", "u": "Ultimately Trusted"}[t]
}

// Key is a key of a keychain. Trust is that in its owner, and Validity that in the key. Its dates are days.
type Key struct {
	ID, Fingerprint, Length string
	Users                   []string
	Created, Expires        string
	Trust, Validity         Trust
	Expired                 bool
	Subkeys                 []*Key
}

// isNamed accepts a fingerprint or a long ID. Short IDs are easily forged.
func isNamed(fingerprint, id string) bool {
	return len(id) >= 16 && strings.HasSuffix(fingerprint, strings.ToUpper(strings.TrimPrefix(id, "0x")))
}

// reader is gpg for a command that changes nothing. It is nil while there are no keys, since even a listing would create their file.
func (k Keychain) reader(h *system.Host) *program.Program {
	rings := []string{k.Keyring}
	if k.Keyring == "" {
		rings = []string{filepath.Join(k.home(h), "pubring.kbx"), filepath.Join(k.home(h), "pubring.gpg"), filepath.Join(k.home(h), "public-keys.d")}
	}
	if !slices.ContainsFunc(rings, func(ring string) bool { return files.Exists(h, ring) }) {
		return nil
	}
	return new(k.gpg(h).With(program.Options{"--lock-never"}.Switch("--trust-model=always", !files.Exists(h, filepath.Join(k.home(h), "trustdb.gpg")))...))
}

// List gives the keys of "--list-keys" or "--list-secret-keys".
func (k Keychain) List(h *system.Host, command string) ([]*Key, error) {
	gpg := k.reader(h)
	if gpg == nil {
		return nil, nil
	}
	return parseKeys(gpg.Output(h, "--with-colons", command))
}

// Read gives the keys of a text, and adds none.
func (k Keychain) Read(w system.Writer, text string) ([]*Key, error) {
	return parseKeys(k.run(w, text, "--no-autostart", "--with-colons", "--show-keys"))
}

func parseKeys(output string, err error) (keys []*Key, _ error) {
	key := &Key{}
	for _, line := range program.Lines(output) {
		switch f := strings.Split(line, ":"); {
		case len(f) < 10:
		case f[0] == "pub", f[0] == "sec", f[0] == "sub", f[0] == "ssb":
			key = &Key{ID: f[4], Length: f[2], Created: day(f[5]), Expires: day(f[6]), Trust: trustOf(f[8]), Validity: trustOf(f[1]), Expired: f[1] == "e"}
			if f[0] == "pub" || f[0] == "sec" || keys == nil {
				keys = append(keys, key)
			} else {
				key.Trust, keys[len(keys)-1].Subkeys = "", append(keys[len(keys)-1].Subkeys, key)
			}
		case f[0] == "fpr" && key.Fingerprint == "":
			key.Fingerprint = f[9]
		case f[0] == "uid":
			key.Users = append(key.Users, strings.ReplaceAll(f[9], `\x3a`, ":"))
		}
	}
	return keys, err
}

func trustOf(letter string) Trust {
	if Trust(letter).String() == "" {
		return "q"
	}
	return Trust(letter)
}

func day(seconds string) string {
	if n, err := strconv.ParseInt(seconds, 10, 64); err == nil {
		return time.Unix(n, 0).Format(time.DateOnly)
	}
	return ""
}

// Find gives the public key of an ID, or nil.
func (k Keychain) Find(h *system.Host, id string) (*Key, error) { return k.find(h, "--list-keys", id) }

// FindSecret gives the secret key of an ID, or nil.
func (k Keychain) FindSecret(h *system.Host, id string) (*Key, error) {
	return k.find(h, "--list-secret-keys", id)
}

func (k Keychain) find(h *system.Host, command, id string) (*Key, error) {
	if len(id) < 16 {
		return nil, fmt.Errorf("'%s' is not a fingerprint, nor a key ID of 16 digits", id)
	}
	keys, err := k.List(h, command)
	if i := slices.IndexFunc(keys, func(key *Key) bool { return isNamed(key.Fingerprint, id) }); i >= 0 {
		return keys[i], err
	}
	return nil, err
}

// Export gives public keys as text.
func (k Keychain) Export(h *system.Host, ids ...string) (string, error) {
	if gpg := k.reader(h); gpg != nil {
		return gpg.With("--armor", "--export", "--").Output(h, ids...)
	}
	return "", nil
}

func readKeys(keys string) (openpgp.EntityList, error) {
	read := openpgp.ReadKeyRing
	if strings.Contains(keys, "-----BEGIN PGP") {
		read = openpgp.ReadArmoredKeyRing
	}
	return read(strings.NewReader(strings.TrimPrefix(keys, "\ufeff")))
}

// Extract takes one key out of a file of keys, so that the others are not imported. It gives "" if it is not there.
func Extract(keys, id string) (string, error) {
	entities, err := readKeys(keys)
	for _, entity := range entities {
		if isNamed(fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint), id) {
			var one strings.Builder
			err := entity.Serialize(&one)
			return one.String(), err
		}
	}
	return "", err
}
