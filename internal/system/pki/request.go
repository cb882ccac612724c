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

// Draft is a certificate or a request as it should be.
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
		d.extensions, err = r.build(d.key, nil)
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
	return d.compare(statement{have.SignatureAlgorithm, have.PublicKey, have.RawSubject, have.Extensions})
}

func (d requestDraft) compare(have statement) *value.Dict {
	reasons := value.NewDict()
	if have.algorithm != d.algorithm {
		reasons.Set("digest", value.String(d.digest))
	}
	if !SameKey(have.key, d.key) {
		reasons.Set("private_key", value.True)
	}
	if name := spell(d.subject); name != spell(have.subject) {
		reasons.Set("subject_name", value.String(name))
	}
	if differences := compareExtensions(have.extensions, d.extensions); differences != nil {
		reasons.Set("extensions", differences)
	}
	return reasons
}
