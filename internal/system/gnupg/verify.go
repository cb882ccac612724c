package gnupg

import (
	"regexp"

	"pinch/internal/system"
	"pinch/internal/system/program"
)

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
