package repos

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

func (s *Spec) hasKey() bool { return s.KeyURL != "" || s.KeyText != "" || len(s.KeyIDs) > 0 }

func run(w system.Writer, input string, argv ...string) error {
	return process.Do(w, process.Command{Argv: argv, Stdin: strings.NewReader(input)})
}

// importKey puts the signing key into the signed-by keyring, if there is one,
// and where apt-key puts it, unless that is turned off.
func (s *Spec) importKey(w system.Writer, keyring, sourcesFile string) error {
	useAptKey := s.AptKey && process.Which("apt-key") != ""
	if !filepath.IsAbs(keyring) && useAptKey {
		keyring = ""
	} else if !filepath.IsAbs(keyring) {
		keyring = "/etc/apt/trusted.gpg.d/" + strings.TrimSuffix(filepath.Base(sourcesFile), filepath.Ext(sourcesFile)) + ".gpg"
	}
	if len(s.KeyIDs) > 0 {
		return s.receiveKeys(w, keyring)
	}
	text := s.KeyText
	if s.KeyURL != "" {
		var err error
		if text, err = s.Fetch(s.KeyURL); err != nil {
			return err
		}
	}
	binary, err := dearmor(text)
	if err == nil && useAptKey {
		err = run(w, binary, "apt-key", "add", "-")
	}
	if err != nil || keyring == "" {
		return err
	}
	if filepath.Ext(keyring) != ".asc" {
		text = binary
	}
	return write(w, keyring, text, files.Attrs{}.WithMode(0o644))
}

// dearmor returns public keys in binary form. It refuses anything else, such as an error page.
func dearmor(text string) (string, error) {
	isKey := func(data string) bool { return data != "" && slices.Contains([]byte{0x98, 0x99, 0x9a, 0xc6}, data[0]) }
	if isKey(text) {
		return text, nil
	}
	var binary strings.Builder
	for rest := bufio.NewReader(strings.NewReader(text)); ; {
		block, err := armor.Decode(rest)
		if err != nil {
			break
		}
		if _, err := io.Copy(&binary, block.Body); err != nil {
			return "", errors.New("the signing key is damaged: " + err.Error())
		}
	}
	if !isKey(binary.String()) {
		return "", errors.New("the signing key is not an OpenPGP public key")
	}
	return binary.String(), nil
}

func (s *Spec) receiveKeys(w system.Writer, keyring string) error {
	request := append([]string{"--batch", "--keyserver", s.KeyServer, "--recv-keys", "--"}, s.KeyIDs...)
	if keyring == "" {
		return run(w, "", append([]string{"apt-key", "adv"}, request...)...)
	}
	if err := files.MakeDirs(w, filepath.Dir(keyring), files.Attrs{}.WithMode(0o755)); err != nil {
		return err
	}
	// apt cannot read gpg's newer format.
	if err := run(w, "", append([]string{"gpg", "--no-default-keyring", "--keyring", "gnupg-ring:" + keyring}, request...)...); err != nil {
		return err
	}
	return errors.Join(files.SetAttrs(w, keyring, files.Attrs{}.WithMode(0o644)), files.Remove(w, keyring+"~"))
}

func (s *Spec) deleteKeys(w system.Writer) error {
	ids, err := s.DoomedKeys()
	for _, id := range ids {
		_, failure := (&Keys{AptKey: s.AptKey}).Delete(w, id)
		err = errors.Join(err, failure)
	}
	return err
}
