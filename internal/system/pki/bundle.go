package pki

import (
	"cmp"
	"crypto/x509"
	"errors"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Bundle holds the arguments of the encoding PKCS #12.
type Bundle struct {
	Secret string           `arg:"pkcs12_passphrase=None" doc:"What encrypts a file in pkcs12."`
	Legacy bool             `arg:"pkcs12_encryption_compat=False" doc:"Encrypt it with triple DES, for old programs."`
	_      call.Unsupported `arg:"pkcs12_friendlyname=None"`
}

// HoldsBundle reports whether a file looks like PKCS #12: it is DER, but of no other kind that is known.
func HoldsBundle(h *system.Host, path string) bool {
	text, _ := Text(h, path) // What cannot be read holds nothing.
	return strings.HasPrefix(text, "\x30\x82")
}

// bundleDraft is a certificate that is sealed with its key.
type bundleDraft struct {
	Draft
	Bundle
	key Key
}

// PrepareIn is Prepare for a file of an encoding.
func (c *Certificate) PrepareIn(h *system.Host, e Encoding) (Draft, error) {
	draft, err := c.Prepare(h)
	if err != nil || e != PKCS12 {
		return draft, err
	}
	source, passphrase := c.PrivateKey, c.Passphrase
	if c.SigningCert == "" {
		source, passphrase = cmp.Or(c.SigningKey, source), cmp.Or(c.SigningPassphrase, passphrase)
	} else if source == "" {
		return nil, errors.New("the encoding pkcs12 needs private_key")
	}
	key, err := LoadKey(h, source, passphrase)
	return bundleDraft{draft, c.Bundle, key}, err
}

func (d bundleDraft) Sign() (string, error) {
	text, err := d.Draft.Sign()
	var chain []*x509.Certificate
	for _, block := range Blocks(text, "CERTIFICATE") {
		certificate, failure := x509.ParseCertificate(block.Bytes)
		chain, err = append(chain, certificate), cmp.Or(err, failure)
	}
	if err != nil {
		return "", err
	}
	encoder := pkcs12.Modern
	if d.Secret == "" {
		encoder = pkcs12.Passwordless
	} else if d.Legacy {
		encoder = pkcs12.LegacyDES
	}
	data, err := encoder.Encode(d.key.Signer, chain[0], chain[1:], d.Secret)
	return string(data), err
}

func (d bundleDraft) Differences(h *system.Host, path string) *value.Dict {
	data, _ := files.ReadFile(h, path) // What cannot be read is replaced.
	_, first, others, err := pkcs12.DecodeChain(data, d.Secret)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return value.NewDict().Set("pkcs12_passphrase", value.True)
	}
	if err != nil {
		return nil
	}
	text := encode("CERTIFICATE", first.Raw)
	for _, other := range others {
		text += encode("CERTIFICATE", other.Raw)
	}
	return d.Draft.Differences(h, text)
}
