// Package trust checks OpenPGP and SSH signatures against files of public
// keys, and makes SSH signatures.
package trust

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"

	"pinch/internal/diag"
)

// Keys are the public keys whose signatures count.
type Keys struct {
	pgp openpgp.EntityList
	ssh []sshKey
	// now is when keys must be valid. A signature's own date does not count,
	// since whoever stole an old key can choose it.
	now time.Time
}

// ErrUnknownKey says that a signature is by a key which no file lists.
var ErrUnknownKey = errors.New("which is not among the trusted keys")

var errMismatch = errors.New("the signature does not fit the content")

// Load reads files of OpenPGP keys, armoured or not, of SSH public keys, or in
// OpenSSH's allowed_signers format. With no file it returns nil.
func Load(paths ...string) (*Keys, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	k := &Keys{now: time.Now()}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the trusted keys: %w", err)
		}
		before := len(k.pgp) + len(k.ssh)
		if err := k.add(path, data); err != nil {
			return nil, err
		}
		if len(k.pgp)+len(k.ssh) == before {
			return nil, fmt.Errorf("%s holds no public key", path)
		}
	}
	return k, nil
}

func (k *Keys) add(path string, data []byte) error {
	if isPGPKeyPacket(data) {
		return k.addPGP(path, bytes.NewReader(data))
	}
	if len(data) > 12 && string(data[8:12]) == "KBXf" {
		return fmt.Errorf("%s is a keybox; write the keys to a file with 'gpg --export'", path)
	}
	source, err := diag.Decode(path, data)
	if err != nil {
		return fmt.Errorf("%s holds no OpenPGP or SSH public key: it is not UTF-8 text", path)
	}
	var armoured strings.Builder
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)) {
		number++
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "-----BEGIN") && strings.Contains(line, "PRIVATE KEY"):
			return fmt.Errorf("%s holds a private key; name the public one", path)
		case line == "-----END PGP PUBLIC KEY BLOCK-----":
			err = k.addArmouredPGP(path, armoured.String()+line)
			armoured.Reset()
		case armoured.Len() > 0 || line == "-----BEGIN PGP PUBLIC KEY BLOCK-----":
			armoured.WriteString(line + "\n")
		case line != "" && line[0] != '#':
			if err = k.addSSH(line); err != nil {
				err = fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
		if err != nil {
			return err
		}
	}
	if armoured.Len() > 0 {
		return fmt.Errorf("%s ends in the middle of an OpenPGP key", path)
	}
	return nil
}

// Verify checks an armoured, detached signature, and names its signer. An SSH
// signature must be for the namespace, such as "git".
func (k *Keys) Verify(message io.Reader, signature []byte, namespace string) (signer string, err error) {
	switch {
	case bytes.HasPrefix(signature, []byte("-----BEGIN PGP ")):
		return k.verifyPGP(message, signature)
	case bytes.HasPrefix(signature, []byte("-----BEGIN "+sshArmour)):
		key, err := CheckSSH(message, signature, namespace)
		if err != nil {
			return "", err
		}
		return k.SSHSigner(key, namespace)
	}
	return "", errors.New("the signature is neither OpenPGP nor SSH")
}
