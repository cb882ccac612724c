package pki

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"math/big"
	"slices"
	"time"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Revocations holds the arguments that describe a certificate revocation list.
type Revocations struct {
	SigningKey     string        `arg:"signing_private_key" doc:"The issuer's key."`
	Revoked        []*value.Dict `arg:"revoked" doc:"Dicts of certificate or serial_number, and perhaps not_after, revocation_date and extensions."`
	SigningCert    string        `arg:"signing_cert" doc:"The issuer's certificate."`
	Passphrase     string        `arg:"signing_private_key_passphrase=None" doc:"The passphrase of its key."`
	IncludeExpired bool          `arg:"include_expired=False" doc:"Also list certificates that have ended."`
	DaysValid      int           `arg:"days_valid=100" doc:"How long a new list is valid."`
	DaysRemaining  int           `arg:"days_remaining=30" doc:"The state renews it when it has fewer days left. 0 is never."`
	Digest         string        `arg:"digest='sha256'" doc:"sha256, sha384 or sha512."`
	Extensions     *value.Dict   `arg:"extensions=None" doc:"By name. 'cRLNumber: auto' counts the lists."`
}

type revocation struct {
	Certificate string      `arg:"certificate=None"`
	Serial      value.Value `arg:"serial_number=None"`
	NotAfter    string      `arg:"not_after=None"`
	Date        string      `arg:"revocation_date=None"`
	Reason      value.Value `arg:"reason=None"`
	Extensions  *value.Dict `arg:"extensions=None"`
}

type listDraft struct {
	*Revocations
	signer    crypto.Signer
	algorithm x509.SignatureAlgorithm
	issuer    *x509.Certificate
	// An entry with no date gets that of the list before, or else the present.
	entries    []pkix.RevokedCertificate
	extensions []pkix.Extension
	before     *x509.RevocationList
}

// LoadRevocations reads a certificate revocation list.
func LoadRevocations(h *system.Host, source string) (*x509.RevocationList, error) {
	return load(h, source, "X509 CRL", func(b *pem.Block) (*x509.RevocationList, error) { return x509.ParseRevocationList(b.Bytes) })
}

// Prepare reads the key and the certificates, and checks the arguments.
func (r *Revocations) Prepare(h *system.Host) (Draft, error) {
	key, badKey := LoadKey(h, r.SigningKey, r.Passphrase)
	issuer, err := LoadCertificate(h, r.SigningCert)
	if err = cmp.Or(badKey, err); err != nil {
		return nil, err
	}
	if !SameKey(issuer.PublicKey, key.Public()) {
		return nil, errForeignKey
	}
	d := &listDraft{Revocations: r, signer: key.Signer, issuer: issuer, before: &x509.RevocationList{}}
	for _, given := range r.Revoked {
		if err := d.add(h, given); err != nil {
			return nil, err
		}
	}
	if d.algorithm, err = signature(d.signer, r.Digest); err != nil {
		return nil, err
	}
	return d, d.number(big.NewInt(1))
}

// number builds the extensions, with n in place of "cRLNumber: auto".
func (d *listDraft) number(n *big.Int) (err error) {
	given := d.Extensions.Clone()
	if given.Text("cRLNumber") == "auto" {
		given.Set("cRLNumber", value.FromBig(n))
	}
	d.extensions, err = build(given, nil, d.issuer)
	return err
}

func (d *listDraft) add(h *system.Host, given *value.Dict) error {
	if _, only, _ := given.Only(); value.TypeName(only) == "list" { // An older form puts each under a label.
		given = call.Mixed(only).Keywords
	}
	r, err := call.Bind[revocation]("an entry of revoked", call.Args{Keywords: given})
	if err != nil {
		return err
	}
	serial, badSerial := serialNumber(r.Serial)
	end, badEnd := moment(r.NotAfter, time.Now().AddDate(1, 0, 0))
	date, badDate := moment(r.Date, time.Time{})
	if !value.IsNone(r.Reason) {
		r.Extensions = r.Extensions.Clone().Set("CRLReason", r.Reason)
	}
	extensions, err := build(r.Extensions, nil, nil)
	if err = cmp.Or(badSerial, badEnd, badDate, err); err != nil {
		return err
	}
	if r.Certificate != "" {
		certificate, err := LoadCertificate(h, r.Certificate)
		if err != nil {
			return err
		}
		serial, end = certificate.SerialNumber, certificate.NotAfter
	}
	if serial == nil {
		return errors.New("an entry of revoked needs a certificate or a serial_number")
	}
	listed := slices.ContainsFunc(d.entries, func(e pkix.RevokedCertificate) bool { return e.SerialNumber.Cmp(serial) == 0 })
	if !listed && (d.IncludeExpired || end.After(time.Now())) {
		d.entries = append(d.entries, pkix.RevokedCertificate{SerialNumber: serial, RevocationTime: date, Extensions: extensions})
	}
	return nil
}

func (d *listDraft) Differences(h *system.Host, path string) *value.Dict {
	have, err := LoadRevocations(h, path)
	if err != nil {
		return nil
	}
	d.before = have
	_ = d.number(cmp.Or(have.Number, new(big.Int))) // Prepare has built the same.
	var entries []pkix.RevokedCertificate
	for _, e := range have.RevokedCertificateEntries {
		entries = append(entries, pkix.RevokedCertificate{SerialNumber: e.SerialNumber, RevocationTime: e.RevocationTime, Extensions: e.Extensions})
	}
	revocations := tally(entries, d.entries, func(e pkix.RevokedCertificate) string { return value.Str(colons(e.SerialNumber.Bytes())) },
		func(old, e pkix.RevokedCertificate) bool {
			return compareExtensions(old.Extensions, e.Extensions) == nil && (e.RevocationTime.IsZero() || e.RevocationTime.Equal(old.RevocationTime))
		})
	extensions, reasons := compareExtensions(have.Extensions, d.extensions), reasons{value.NewDict()}
	reasons.note("digest", have.SignatureAlgorithm != d.algorithm, value.String(d.Digest))
	reasons.note("expiration", d.DaysRemaining > 0 && have.NextUpdate.Before(time.Now().AddDate(0, 0, d.DaysRemaining)), value.True)
	reasons.note("issuer_name", spell(have.RawIssuer) != spell(d.issuer.RawSubject), value.String(spell(d.issuer.RawSubject)))
	reasons.note("public_key", !SignedList(d.issuer, have), value.True)
	reasons.note("revocations", revocations != nil, revocations)
	reasons.note("extensions", extensions != nil, extensions)
	return reasons.Dict
}

// SignedList reports whether the issuer's key made a list's signature.
func SignedList(issuer *x509.Certificate, l *x509.RevocationList) bool {
	return issuer.CheckSignature(l.SignatureAlgorithm, l.RawTBSRevocationList, l.Signature) == nil
}

// Sign does not use x509.CreateRevocationList, which adds extensions that the tree did not ask for.
func (d *listDraft) Sign() (string, error) {
	if err := d.number(new(big.Int).Add(cmp.Or(d.before.Number, new(big.Int)), big.NewInt(1))); err != nil {
		return "", err
	}
	now, dates := time.Now().UTC(), map[string]time.Time{}
	for _, e := range d.before.RevokedCertificateEntries {
		dates[e.SerialNumber.String()] = e.RevocationTime
	}
	for i, e := range d.entries {
		d.entries[i].RevocationTime = cmp.Or(e.RevocationTime, dates[e.SerialNumber.String()], now)
	}
	algorithm, hash := identify(d.algorithm)
	content, err := asn1.Marshal(struct {
		Version    int
		Algorithm  pkix.AlgorithmIdentifier
		Issuer     asn1.RawValue
		This, Next time.Time
		Entries    []pkix.RevokedCertificate `asn1:"optional"`
		Extensions []pkix.Extension          `asn1:"optional,explicit,tag:0"`
	}{1, algorithm, asn1.RawValue{FullBytes: d.issuer.RawSubject}, now, now.AddDate(0, 0, d.DaysValid), d.entries, d.extensions})
	if err != nil {
		return "", err
	}
	signed, err := crypto.SignMessage(d.signer, rand.Reader, content, hash)
	if err != nil {
		return "", err
	}
	der, err := asn1.Marshal([]any{asn1.RawValue{FullBytes: content}, algorithm, asn1.BitString{Bytes: signed, BitLength: 8 * len(signed)}})
	return encode("X509 CRL", der), err
}

// identify gives the identifier and the hash of an algorithm that signature has chosen.
func identify(a x509.SignatureAlgorithm) (pkix.AlgorithmIdentifier, crypto.Hash) {
	hashes := []crypto.Hash{crypto.SHA256, crypto.SHA384, crypto.SHA512}
	if i := slices.Index([]x509.SignatureAlgorithm{x509.SHA256WithRSA, x509.SHA384WithRSA, x509.SHA512WithRSA}, a); i >= 0 {
		return pkix.AlgorithmIdentifier{Algorithm: []int{1, 2, 840, 113549, 1, 1, 11 + i}, Parameters: asn1.NullRawValue}, hashes[i]
	}
	if i := slices.Index([]x509.SignatureAlgorithm{x509.ECDSAWithSHA256, x509.ECDSAWithSHA384, x509.ECDSAWithSHA512}, a); i >= 0 {
		return pkix.AlgorithmIdentifier{Algorithm: []int{1, 2, 840, 10045, 4, 3, 2 + i}}, hashes[i]
	}
	return pkix.AlgorithmIdentifier{Algorithm: []int{1, 3, 101, 112}}, 0
}
