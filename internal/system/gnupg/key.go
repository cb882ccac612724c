package gnupg

import (
	"fmt"
	"path/filepath"
	"regexp"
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
func (k Keychain) List(h *system.Host, command string) (keys []*Key, err error) {
	gpg := k.reader(h)
	if gpg == nil {
		return nil, nil
	}
	output, err := gpg.Output(h, "--with-colons", command)
	key := &Key{}
	for _, line := range program.Lines(output) {
		switch f := strings.Split(line, ":"); {
		case len(f) < 10:
		case f[0] == "pub", f[0] == "sec":
			key = &Key{ID: f[4], Length: f[2], Created: day(f[5]), Expires: day(f[6]), Trust: trustOf(f[8]), Validity: trustOf(f[1]), Expired: f[1] == "e"}
			keys = append(keys, key)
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
func (k Keychain) Find(h *system.Host, id string) (*Key, error) {
	if len(id) < 16 {
		return nil, fmt.Errorf("'%s' is not a fingerprint, nor a key ID of 16 digits", id)
	}
	keys, err := k.List(h, "--list-keys")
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

// Signer is who made a good signature. Trust is a word in capitals.
type Signer struct{ ID, User, Trust string }

// Verify checks a signed text, or a text and the file of its signature. It gives nil unless all signatures are good.
func (k Keychain) Verify(h *system.Host, text, signature string) (*Signer, error) {
	gpg := k.reader(h)
	if gpg == nil {
		return nil, nil
	}
	result, err := gpg.Fed(text).Query(h, program.Options{"--status-fd=1", "--verify", "--"}.Switch(signature, signature != "").Switch("-", true)...)
	good := regexp.MustCompile(`(?m)^\[GNUPG:] GOODSIG (\w+) (.*)`).FindStringSubmatch(result.Stdout)
	if good == nil || result.Code != 0 {
		return nil, err
	}
	signer := &Signer{good[1], good[2], "UNDEFINED"}
	if level := regexp.MustCompile(`(?m)^\[GNUPG:] TRUST_(\w+)`).FindStringSubmatch(result.Stdout); level != nil {
		signer.Trust = level[1]
	}
	return signer, err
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
