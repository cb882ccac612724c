package x509

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"math/big"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

type (
	requestArgs struct {
		fileArgs
		PrivateKey string           `arg:"private_key=None" doc:"The subject's key, as a path or PEM text."`
		Digest     string           `arg:"digest='sha256'" doc:"sha256, sha384 or sha512."`
		Algorithm  string           `arg:"algorithm=None" doc:"An older name for digest."`
		_          call.Unsupported `arg:"private_key_passphrase=None"`
		pki.Subject
		pki.Extensions
	}
	certificateArgs struct {
		requestArgs
		SigningKey    string           `arg:"signing_private_key=None" doc:"The issuer's key."`
		SigningCert   string           `arg:"signing_cert=None" doc:"The issuer's certificate. Without it, the certificate signs itself."`
		PublicKey     string           `arg:"public_key=None" doc:"The subject's public key, in place of private_key."`
		Request       string           `arg:"csr=None" doc:"A request that gives the public key, and the extensions that are not given here."`
		Append        []string         `arg:"append_certs=None" doc:"Certificates to put after it."`
		DaysValid     int              `arg:"days_valid=365" doc:"How long a new one is valid."`
		DaysRemaining int              `arg:"days_remaining=90" doc:"Renew it when it has fewer days left."`
		NotBefore     string           `arg:"not_before=None" doc:"Its start, as 'YYYY-MM-DD hh:mm:ss' in UTC."`
		NotAfter      string           `arg:"not_after=None" doc:"Its end."`
		Serial        value.Value      `arg:"serial_number=None" doc:"A number, or hexadecimal digits. By default a random one."`
		_             call.Unsupported `arg:"ca_server=None"`
		_             call.Unsupported `arg:"signing_policy=None"`
		_             call.Unsupported `arg:"signing_private_key_passphrase=None"`
	}
)

// signed is what a certificate and a request have in common.
type signed struct {
	algorithm  x509.SignatureAlgorithm
	key        crypto.PublicKey
	subject    []byte
	extensions []pkix.Extension
}

func (a *requestArgs) describe(signer crypto.Signer, key crypto.PublicKey) (want signed, err error) {
	a.Digest, want.key = cmp.Or(a.Algorithm, a.Digest), key
	if want.algorithm, err = pki.Signature(signer, a.Digest); err == nil {
		want.subject, err = a.Encode()
	}
	return want, err
}

func (a *requestArgs) compare(have, want signed) *value.Dict {
	reasons := value.NewDict()
	if have.algorithm != want.algorithm {
		reasons.Set("digest", value.String(a.Digest))
	}
	if !pki.SameKey(have.key, want.key) {
		reasons.Set("private_key", value.True)
	}
	if name := pki.Spell(want.subject); name != pki.Spell(have.subject) {
		reasons.Set("subject_name", value.String(name))
	}
	if differences := pki.CompareExtensions(have.extensions, want.extensions); differences != nil {
		reasons.Set("extensions", differences)
	}
	return reasons
}

// unusable gives the reason to write a file that could not be read. It never gives up a private key.
func (a *fileArgs) unusable(h *system.Host) (*value.Dict, error) {
	if !files.Exists(h, a.Name) {
		return a.because("created"), nil
	}
	text, err := pki.Text(h, a.Name)
	if pki.Blocks(text, "PRIVATE KEY") != nil {
		err = errors.New(a.Name + " holds a private key, which would be lost")
	}
	return a.because("replaced"), err
}

func request(c *state.Context, a *requestArgs) (state.Result, error) {
	key, err := pki.LoadKey(c.Host, a.PrivateKey)
	if err != nil {
		return state.Result{}, err
	}
	want, err := a.describe(key, key.Public())
	if err == nil {
		want.extensions, err = a.Build(want.key, nil)
	}
	reasons, fault := a.unusable(c.Host)
	if err = cmp.Or(err, fault); err != nil {
		return state.Result{}, err
	}
	if have, err := pki.Load(c.Host, a.Name, "CERTIFICATE REQUEST", x509.ParseCertificateRequest); err == nil {
		reasons = a.compare(signed{have.SignatureAlgorithm, have.PublicKey, have.RawSubject, have.Extensions}, want)
	}
	return a.keep(c, "certificate signing request", reasons, func() (string, error) {
		template := &x509.CertificateRequest{SignatureAlgorithm: want.algorithm, RawSubject: want.subject, ExtraExtensions: want.extensions}
		der, err := x509.CreateCertificateRequest(rand.Reader, template, key)
		return pki.Encode("CERTIFICATE REQUEST", der), err
	})
}

// order is a certificate as it should be.
type order struct {
	signed
	signer crypto.Signer
	issuer *x509.Certificate
	serial *big.Int
	chain  string
}

// subjectKey gives the key to certify, and the extensions that its request asks for.
func (a *certificateArgs) subjectKey(h *system.Host, signer crypto.Signer) (key crypto.PublicKey, asked []pkix.Extension, err error) {
	if a.Request != "" {
		csr, err := pki.Load(h, a.Request, "CERTIFICATE REQUEST", x509.ParseCertificateRequest)
		if err != nil {
			return nil, nil, err
		}
		if err := csr.CheckSignature(); err != nil {
			return nil, nil, err
		}
		key, asked = csr.PublicKey, csr.Extensions
	}
	switch source := cmp.Or(a.PrivateKey, a.PublicKey); {
	case a.SigningCert == "":
		key = signer.Public()
	case source != "":
		var private crypto.Signer
		if private, err = pki.LoadKey(h, source); err == nil {
			key = private.Public()
		} else if a.PrivateKey == "" {
			key, err = pki.Load(h, source, "PUBLIC KEY", x509.ParsePKIXPublicKey)
		}
	case key == nil:
		err = errors.New("with signing_cert, one of private_key, public_key and csr is needed")
	}
	return key, asked, err
}

func (a *certificateArgs) order(h *system.Host) (o order, err error) {
	if o.signer, err = pki.LoadKey(h, cmp.Or(a.SigningKey, a.PrivateKey)); err != nil {
		return o, err
	}
	key, asked, err := a.subjectKey(h, o.signer)
	if err != nil {
		return o, err
	}
	if o.signed, err = a.describe(o.signer, key); err != nil {
		return o, err
	}
	o.issuer = &x509.Certificate{RawSubject: o.subject, PublicKey: key}
	if a.SigningCert != "" {
		if o.issuer, err = pki.Load(h, a.SigningCert, "CERTIFICATE", x509.ParseCertificate); err != nil {
			return o, err
		}
	}
	if !pki.SameKey(o.issuer.PublicKey, o.signer.Public()) {
		return o, errors.New("signing_private_key is not the key of signing_cert")
	}
	if o.extensions, err = a.Build(key, o.issuer); err != nil {
		return o, err
	}
	for _, extension := range asked {
		if pki.IndexOf(o.extensions, extension) < 0 {
			o.extensions = append(o.extensions, extension)
		}
	}
	for _, source := range a.Append {
		next, err := pki.Load(h, source, "CERTIFICATE", x509.ParseCertificate)
		if err != nil {
			return o, err
		}
		o.chain += pki.Encode("CERTIFICATE", next.Raw)
	}
	if value.IsNone(a.Serial) {
		return o, nil
	}
	var valid bool
	if o.serial, valid = value.AsBig(a.Serial); !valid {
		if o.serial, valid = new(big.Int).SetString(strings.ReplaceAll(value.Str(a.Serial), ":", ""), 16); !valid {
			return o, call.BadArgument("serial_number", "serial_number is a number, or hexadecimal digits")
		}
	}
	return o, nil
}

func (a *certificateArgs) faults(h *system.Host, have *x509.Certificate, o order) *value.Dict {
	reasons := a.compare(signed{have.SignatureAlgorithm, have.PublicKey, have.RawSubject, have.Extensions}, o.signed)
	note := func(reason string, holds bool, v value.Value) {
		if holds {
			reasons.Set(reason, v)
		}
	}
	text, _ := pki.Text(h, a.Name) // It has just been read.
	chain := ""
	for _, block := range pki.Blocks(text, "CERTIFICATE")[1:] {
		chain += pki.Encode(block.Type, block.Bytes)
	}
	issuer := pki.Spell(o.issuer.RawSubject)
	note("expiration", have.NotAfter.Before(time.Now().AddDate(0, 0, a.DaysRemaining)), value.True)
	note("additional_certs", chain != o.chain, value.True)
	note("serial_number", o.serial != nil && o.serial.Cmp(have.SerialNumber) != 0, a.Serial)
	note("signing_private_key", a.SigningCert != "" && o.issuer.CheckSignature(have.SignatureAlgorithm, have.RawTBSCertificate, have.Signature) != nil, value.True)
	note("issuer_name", issuer != pki.Spell(have.RawIssuer), value.String(issuer))
	return reasons
}

func moment(text string, otherwise time.Time) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	return time.Parse(time.DateTime, text)
}

func certificate(c *state.Context, a *certificateArgs) (state.Result, error) {
	o, err := a.order(c.Host)
	start, badStart := moment(a.NotBefore, time.Now())
	end, badEnd := moment(a.NotAfter, time.Now().AddDate(0, 0, a.DaysValid))
	reasons, fault := a.unusable(c.Host)
	if err = cmp.Or(err, badStart, badEnd, fault); err != nil {
		return state.Result{}, err
	}
	if have, err := pki.Load(c.Host, a.Name, "CERTIFICATE", x509.ParseCertificate); err == nil {
		reasons = a.faults(c.Host, have, o)
	}
	return a.keep(c, "certificate", reasons, func() (string, error) {
		template := &x509.Certificate{
			SerialNumber: o.serial, SignatureAlgorithm: o.algorithm, RawSubject: o.subject, NotBefore: start, NotAfter: end, ExtraExtensions: o.extensions,
		}
		// Given the whole issuer, Go would add an extension that the tree did not ask for.
		der, err := x509.CreateCertificate(rand.Reader, template, &x509.Certificate{RawSubject: o.issuer.RawSubject}, o.key, o.signer)
		return pki.Encode("CERTIFICATE", der) + o.chain, err
	})
}
