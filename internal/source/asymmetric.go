package source

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/minion"
	"pinch/internal/system/files"
)

// verifyBare checks a signature that has no envelope, against the public keys that the arguments name.
func (s *Signing) verifyBare(c *minion.Context, given string, content files.Content) error {
	if given == embedded || len(s.ByAny)+len(s.ByAll) == 0 {
		return errors.New("the backend asymmetric needs a separate signature, and a key in signed_by_any or signed_by_all")
	}
	text, err := Read(c, Spec{URL: given})
	signature, malformed := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil { // The argument may be the signature itself.
		if signature, malformed = base64.StdEncoding.DecodeString(given); malformed != nil {
			return err
		}
	} else if malformed != nil {
		signature = []byte(text)
	}
	for _, signer := range s.ByAll {
		if err := signedBy(c, signer, signature, content); err != nil {
			return err
		}
	}
	var faults []error
	for _, signer := range s.ByAny {
		if faults = append(faults, signedBy(c, signer, signature, content)); faults[len(faults)-1] == nil {
			return nil
		}
	}
	return errors.Join(faults...)
}

func publicKey(c *minion.Context, text string) (_ crypto.PublicKey, err error) {
	if !strings.Contains(text, "-----BEGIN") {
		if text, err = Read(c, Spec{URL: text}); err != nil {
			return nil, err
		}
	}
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errors.New("a signer is not a public key in PEM")
	}
	return x509.ParsePKIXPublicKey(block.Bytes)
}

func signedBy(c *minion.Context, signer string, signature []byte, content files.Content) error {
	key, err := publicKey(c, signer)
	if err != nil {
		return err
	}
	sum, err := content.Hash("sha256")
	digest, _ := hex.DecodeString(sum)
	var valid bool
	switch key := key.(type) {
	case *rsa.PublicKey:
		valid = rsa.VerifyPSS(key, crypto.SHA256, digest, signature, nil) == nil
	case *ecdsa.PublicKey:
		valid = ecdsa.VerifyASN1(key, digest, signature)
	case ed25519.PublicKey: // It signs the content, and not a hash.
		var whole string
		whole, err = (&File{URL: "a file signed with Ed25519", Content: content}).Text(c)
		valid = ed25519.Verify(key, []byte(whole), signature)
	default:
		return fmt.Errorf("pinch checks RSA, ECDSA and Ed25519 signatures, not those of a %T", key)
	}
	if err == nil && !valid {
		return errors.New("the signature does not fit the content and the key")
	}
	return err
}
