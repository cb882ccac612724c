package pki

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"

	"pinch/internal/system"
	"pinch/internal/value"
)

// Draft is a certificate, a request or a revocation list as it should be.
type Draft interface {
	// Sign gives it as PEM text.
	Sign() (string, error)
	// Differences says how the one in a file falls short. It is nil if the file has none.
	Differences(h *system.Host, path string) *value.Dict
}

// Request holds the arguments that describe a certificate signing request.
type Request struct {
	PrivateKey string `arg:"private_key=None" doc:"The subject's key, as a path or PEM text."`
	Passphrase string `arg:"private_key_passphrase=None" doc:"Its passphrase."`
	Digest     string `arg:"digest='sha256'" doc:"sha256, sha384 or sha512."`
	Algorithm  string `arg:"algorithm=None" doc:"An older name for digest."`
	Subject
	Extensions
}

// statement is what a certificate and a request have in common.
type statement struct {
	algorithm  x509.SignatureAlgorithm
	key        crypto.PublicKey
	subject    []byte
	extensions []pkix.Extension
}

type requestDraft struct {
	statement
	signer crypto.Signer
	digest string
}

func (r *Request) draft(signer crypto.Signer, key crypto.PublicKey) (d requestDraft, err error) {
	d.signer, d.key, d.digest = signer, key, cmp.Or(r.Algorithm, r.Digest)
	if d.algorithm, err = signature(signer, d.digest); err == nil {
		d.subject, err = r.Encode()
	}
	return d, err
}

// Prepare reads the key, and checks the arguments.
func (r *Request) Prepare(h *system.Host) (Draft, error) {
	key, err := LoadKey(h, r.PrivateKey, r.Passphrase)
	if err != nil {
		return nil, err
	}
	d, err := r.draft(key.Signer, key.Public())
	if err == nil {
		d.extensions, err = build(r.byName(), d.key, nil)
	}
	return d, err
}

func (d requestDraft) Sign() (string, error) {
	template := &x509.CertificateRequest{SignatureAlgorithm: d.algorithm, RawSubject: d.subject, ExtraExtensions: d.extensions}
	der, err := x509.CreateCertificateRequest(rand.Reader, template, d.signer)
	return encode("CERTIFICATE REQUEST", der), err
}

func (d requestDraft) Differences(h *system.Host, path string) *value.Dict {
	have, err := LoadRequest(h, path)
	if err != nil {
		return nil
	}
	return d.compare(statement{have.SignatureAlgorithm, have.PublicKey, have.RawSubject, have.Extensions}).Dict
}

// reasons say why something must be made anew.
type reasons struct{ *value.Dict }

func (r reasons) note(reason string, holds bool, v value.Value) {
	if holds {
		r.Set(reason, v)
	}
}

func (d requestDraft) compare(have statement) reasons {
	r, name, extensions := reasons{value.NewDict()}, spell(d.subject), compareExtensions(have.extensions, d.extensions)
	r.note("digest", have.algorithm != d.algorithm, value.String(d.digest))
	r.note("private_key", !SameKey(have.key, d.key), value.True)
	r.note("subject_name", name != spell(have.subject), value.String(name))
	r.note("extensions", extensions != nil, extensions)
	return r
}
