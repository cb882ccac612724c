package secret

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"

	"pinch/internal/system"
	"pinch/internal/system/process"
)

// GPG returns the secret keys that were exported into a folder. If it holds
// none, and is the home of an installed GnuPG, that program does the work.
func GPG(h *system.Host, folder string) *Keys {
	load := sync.OnceValues(func() (openpgp.EntityList, error) { return readKeyring(folder) })
	return &Keys{"-----BEGIN PGP MESSAGE-----", "-----END PGP MESSAGE-----", func(message string) (io.Reader, error) {
		keyring, err := load()
		switch {
		case err != nil:
			return nil, err
		case len(keyring) > 0:
			return decryptPGP(keyring, message, folder)
		}
		if _, err := os.Stat(filepath.Join(folder, "private-keys-v1.d")); err == nil && process.Which("gpg") != "" {
			return runGnuPG(h, folder, message)
		}
		return nil, fmt.Errorf("%[1]s holds no exported secret key; run: gpg --homedir %[1]s --export-secret-keys > %[1]s/secring.gpg", folder)
	}}
}

func readKeyring(folder string) (keyring openpgp.EntityList, err error) {
	contents, err := keyFiles(folder)
	for _, content := range contents {
		read := openpgp.ReadKeyRing
		if strings.Contains(content, "-----BEGIN PGP PRIVATE KEY BLOCK-----") {
			read = openpgp.ReadArmoredKeyRing
		}
		entities, _ := read(strings.NewReader(content)) // The folder holds other files too.
		for _, entity := range entities {
			if entity.PrivateKey != nil {
				keyring = append(keyring, entity)
			}
		}
	}
	return keyring, err
}

func decryptPGP(keyring openpgp.EntityList, message, folder string) (io.Reader, error) {
	block, err := armor.Decode(strings.NewReader(message))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	details, err := openpgp.ReadMessage(block.Body, keyring, func([]openpgp.Key, bool) ([]byte, error) {
		return nil, errors.New("it needs a passphrase; export the key without one")
	}, nil)
	if errors.Is(err, pgperrors.ErrKeyIncorrect) {
		return nil, fmt.Errorf("no key in %s fits it", folder)
	} else if err != nil {
		return nil, err
	}
	return details.UnverifiedBody, nil
}

func runGnuPG(h *system.Host, home, message string) (io.Reader, error) {
	result, err := process.Query(h, process.Command{
		Argv:  []string{"gpg", "--homedir", home, "--batch", "--no-tty", "--quiet", "--decrypt"},
		Stdin: strings.NewReader(message), Timeout: time.Minute,
	})
	if err == nil {
		err = result.Failure()
	}
	return strings.NewReader(result.Stdout), err
}
