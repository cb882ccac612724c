package pki

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

var errForeignKey = errors.New("signing_private_key is not the key of signing_cert")

// Certificate holds the arguments that describe one.
type Certificate struct {
	Request
	SigningKey        string           `arg:"signing_private_key=None" doc:"The issuer's key."`
	SigningPassphrase string           `arg:"signing_private_key_passphrase=None" doc:"Its passphrase."`
	SigningCert       string           `arg:"signing_cert=None" doc:"The issuer's certificate. Without it, the certificate signs itself."`
	PublicKey         string           `arg:"public_key=None" doc:"The subject's public key, in place of private_key."`
	CSR               string           `arg:"csr=None" doc:"A request that gives the public key, and the extensions that are not given here, less those about the issuer."`
	Append            []string         `arg:"append_certs=None" doc:"Certificates to put after it."`
	DaysValid         int              `arg:"days_valid=365" doc:"How long a new one is valid."`
	DaysRemaining     int              `arg:"days_remaining=90" doc:"The state renews it when it has fewer days left."`
	NotBefore         string           `arg:"not_before=None" doc:"Its start, as 'YYYY-MM-DD hh:mm:ss' in UTC."`
	NotAfter          string           `arg:"not_after=None" doc:"Its end."`
	Serial            value.Value      `arg:"serial_number=None" doc:"A number, or hexadecimal digits. By default a random one."`
	_                 call.Unsupported `arg:"ca_server=None"`
	Policy            string           `arg:"signing_policy=None" doc:"An entry of the option x509_signing_policies, whose arguments win."`
	Bundle
}

type certificateDraft struct {
	requestDraft
	given      *Certificate
	issuer     *x509.Certificate
	serial     *big.Int
	start, end time.Time
	chain      string
}

// Prepare reads the keys, and checks the arguments.
func (c *Certificate) Prepare(h *system.Host) (Draft, error) {
	signer, err := LoadKey(h, cmp.Or(c.SigningKey, c.PrivateKey), cmp.Or(c.SigningPassphrase, c.Passphrase))
	if err != nil {
		return nil, err
	}
	key, asked, err := c.subjectKey(h, signer)
	if err != nil {
		return nil, err
	}
	d := &certificateDraft{given: c}
	if d.requestDraft, err = c.draft(signer.Signer, key); err != nil {
		return nil, err
	}
	if err := cmp.Or(d.readIssuers(h), d.readTerms()); err != nil {
		return nil, err
	}
	d.extensions, err = build(c.byName(), key, d.issuer)
	for _, extension := range asked {
		if mayAsk(extension) && indexOf(d.extensions, extension) < 0 {
			d.extensions = append(d.extensions, extension)
		}
	}
	return d, err
}

// mayAsk reports whether a request may ask for an extension. It has no say in what describes the issuer.
func mayAsk(e pkix.Extension) bool {
	name := kindOf(e).name
	return Extensions{}.byName().Has(name) &&
		!slices.Contains([]string{"authorityInfoAccess", "authorityKeyIdentifier", "issuerAltName", "crlDistributionPoints"}, name)
}

// subjectKey gives the key to certify, and the extensions that its request asks for.
func (c *Certificate) subjectKey(h *system.Host, signer crypto.Signer) (key crypto.PublicKey, asked []pkix.Extension, err error) {
	if c.CSR != "" {
		csr, err := LoadRequest(h, c.CSR)
		if err != nil {
			return nil, nil, err
		}
		if err := csr.CheckSignature(); err != nil {
			return nil, nil, err
		}
		key, asked = csr.PublicKey, csr.Extensions
	}
	switch {
	case c.SigningCert == "":
		key = signer.Public()
	case c.PrivateKey != "":
		var private Key
		if private, err = LoadKey(h, c.PrivateKey, c.Passphrase); err == nil {
			key = private.Public()
		}
	case c.PublicKey != "":
		key, err = LoadPublicKey(h, c.PublicKey, c.Passphrase)
	case key == nil:
		err = errors.New("with signing_cert, one of private_key, public_key and csr is needed")
	}
	return key, asked, err
}

func (d *certificateDraft) readIssuers(h *system.Host) (err error) {
	d.issuer = &x509.Certificate{RawSubject: d.subject, PublicKey: d.key}
	if d.given.SigningCert != "" {
		if d.issuer, err = LoadCertificate(h, d.given.SigningCert); err != nil {
			return err
		}
	}
	if !SameKey(d.issuer.PublicKey, d.signer.Public()) {
		return errForeignKey
	}
	for _, source := range d.given.Append {
		next, err := LoadCertificate(h, source)
		if err != nil {
			return err
		}
		d.chain += encode("CERTIFICATE", next.Raw)
	}
	return nil
}

// serialNumber gives nil for None.
func serialNumber(given value.Value) (*big.Int, error) {
	if value.IsNone(given) {
		return nil, nil
	}
	number, valid := value.AsBig(given)
	if !valid {
		if number, valid = new(big.Int).SetString(strings.ReplaceAll(value.Str(given), ":", ""), 16); !valid {
			return nil, call.BadArgument("serial_number", "serial_number is a number, or hexadecimal digits")
		}
	}
	return number, nil
}

func (d *certificateDraft) readTerms() error {
	var badSerial, badStart, badEnd error
	d.serial, badSerial = serialNumber(d.given.Serial)
	d.start, badStart = moment(d.given.NotBefore, time.Now())
	d.end, badEnd = moment(d.given.NotAfter, time.Now().AddDate(0, 0, d.given.DaysValid))
	return cmp.Or(badSerial, badStart, badEnd)
}

func moment(text string, otherwise time.Time) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	return time.Parse(time.DateTime, text)
}

func (d *certificateDraft) Sign() (string, error) {
	template := &x509.Certificate{
		SerialNumber: d.serial, SignatureAlgorithm: d.algorithm, RawSubject: d.subject, NotBefore: d.start, NotAfter: d.end, ExtraExtensions: d.extensions,
	}
	// Given the whole issuer, Go would add an extension that the tree did not ask for.
	der, err := x509.CreateCertificate(rand.Reader, template, &x509.Certificate{RawSubject: d.issuer.RawSubject}, d.key, d.signer)
	return encode("CERTIFICATE", der) + d.chain, err
}

func (d *certificateDraft) Differences(h *system.Host, path string) *value.Dict {
	have, err := LoadCertificate(h, path)
	if err != nil {
		return nil
	}
	reasons := d.compare(statement{have.SignatureAlgorithm, have.PublicKey, have.RawSubject, have.Extensions})
	text, _ := Text(h, path) // It has just been read.
	chain := ""
	for i, block := range Blocks(text, "CERTIFICATE") {
		if i > 0 {
			chain += encode(block.Type, block.Bytes)
		}
	}
	issuer := spell(d.issuer.RawSubject)
	reasons.note("expiration", have.NotAfter.Before(time.Now().AddDate(0, 0, d.given.DaysRemaining)), value.True)
	reasons.note("additional_certs", chain != d.chain, value.True)
	reasons.note("serial_number", d.serial != nil && d.serial.Cmp(have.SerialNumber) != 0, d.given.Serial)
	reasons.note("signing_private_key", d.given.SigningCert != "" && !Signed(d.issuer, have), value.True)
	reasons.note("issuer_name", issuer != spell(have.RawIssuer), value.String(issuer))
	return reasons.Dict
}

// Signed reports whether the issuer's key made a certificate's signature.
func Signed(issuer, c *x509.Certificate) bool {
	return issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}
