package x509

import (
	"crypto/x509"
	"time"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

func reading() []*minion.Function {
	return []*minion.Function{
		ofCertificate("read_certificate", "Describes a certificate.", func(_ *minion.Context, have *x509.Certificate, _ *sourceArgs) (value.Value, error) {
			return pki.DescribeCertificate(have), nil
		}),
		ofCertificate("expires", "Tells whether a certificate ends within some days.", func(_ *minion.Context, have *x509.Certificate, a *daysArgs) (value.Value, error) {
			return a.outlast(have), nil
		}),
		ofCertificate("expired", "Tells whether a certificate has ended, with its name.", func(_ *minion.Context, have *x509.Certificate, a *sourceArgs) (value.Value, error) {
			return a.about(have).Set("expired", new(daysArgs).outlast(have)), nil
		}),
		ofCertificate("will_expire", "Is `x509.expires`, with the certificate's name.", func(_ *minion.Context, have *x509.Certificate, a *daysArgs) (value.Value, error) {
			return a.about(have).Set("check_days", value.Int(a.Days)).Set("will_expire", a.outlast(have)), nil
		}),
		ofCertificate("verify_signature", "Tells whether a key signed a certificate.", verifySignature),
		call.Declare("x509.read_certificates", "Describes the certificate in each file that matches a glob.", readAll),
		call.Declare("x509.read_csr", "Describes a certificate signing request.", func(c *minion.Context, a *csrArgs) (value.Value, error) {
			request, err := pki.LoadRequest(c.Host, string(a.Source))
			if err != nil {
				return nil, err
			}
			return pki.DescribeRequest(request), nil
		}),
		call.Declare("x509.get_pem_entry", "Gives the first PEM block of a text or a file, as bytes.", entry),
		call.Declare("x509.get_pem_entries", "Gives the first PEM block of each file that matches a glob.", entries),
		call.Declare("x509.read_crl", "Describes a certificate revocation list.", readList),
		call.Declare("x509.verify_crl", "Tells whether a certificate's key signed a revocation list.", verifyList),
		call.Declare("x509.get_public_key", "Gives the public key of a private key, a certificate or a request.", publicKey),
		call.Declare("x509.get_private_key_size", "Gives the bits of a private key, or None if its kind has no choice.", keySize),
		call.Declare("x509.verify_private_key", "Tells whether a private key belongs to a public key, a certificate or a request.", verifyKey),
	}
}

type (
	sourceArgs struct {
		Source call.Raw `arg:"certificate" doc:"A path, or PEM text."`
	}
	daysArgs struct {
		sourceArgs
		Days int `arg:"days=0" doc:"How many."`
	}
	signatureArgs struct {
		sourceArgs
		Key        call.Raw `arg:"signing_pub_key=None" doc:"What holds the key. By default the certificate itself."`
		Passphrase string   `arg:"signing_pub_key_passphrase=None" doc:"Its passphrase."`
	}
	csrArgs struct {
		Source call.Raw `arg:"csr" doc:"A path, or PEM text."`
	}
	crlArgs struct {
		Source call.Raw `arg:"crl" doc:"A path, or PEM text."`
	}
	issuerArgs struct {
		crlArgs
		Issuer call.Raw `arg:"cert" doc:"The issuer's certificate."`
	}
	globArgs struct {
		Pattern string `arg:"glob_path" doc:"The glob."`
	}
	entryArgs struct {
		Source call.Raw `arg:"text" doc:"A path, or PEM text."`
		Kind   string   `arg:"pem_type=None" doc:"Only a block of this kind, such as CERTIFICATE."`
	}
	passphraseArgs struct {
		Passphrase string `arg:"passphrase=None" doc:"The passphrase of the private key."`
	}
	anyKeyArgs struct {
		Source call.Raw `arg:"key" doc:"A path, or PEM text."`
		passphraseArgs
	}
	privateArgs struct {
		Private call.Raw `arg:"private_key" doc:"A path, or PEM text."`
	}
	sizeArgs struct {
		privateArgs
		passphraseArgs
	}
	pairArgs struct {
		privateArgs
		Public call.Raw `arg:"public_key" doc:"A path, or PEM text."`
		passphraseArgs
	}
)

func (a *sourceArgs) source() string { return string(a.Source) }

func (a *sourceArgs) about(have *x509.Certificate) *value.Dict {
	about := value.NewDict()
	if a.Source[0] == '/' {
		about.Set("path", value.String(a.Source))
	}
	return about.Set("cn", value.String(have.Subject.CommonName))
}

func (a *daysArgs) outlast(have *x509.Certificate) value.Bool {
	return value.Bool(have.NotAfter.Before(time.Now().AddDate(0, 0, a.Days)))
}

func ofCertificate[A interface{ source() string }](name, doc string, use func(*minion.Context, *x509.Certificate, A) (value.Value, error)) *minion.Function {
	return call.Declare("x509."+name, doc, func(c *minion.Context, a A) (value.Value, error) {
		have, err := pki.LoadCertificate(c.Host, a.source())
		if err != nil {
			return nil, err
		}
		return use(c, have, a)
	})
}

func verifySignature(c *minion.Context, have *x509.Certificate, a *signatureArgs) (_ value.Value, err error) {
	signer := &x509.Certificate{PublicKey: have.PublicKey}
	if a.Key != "" {
		signer.PublicKey, err = pki.LoadPublicKey(c.Host, string(a.Key), a.Passphrase)
	}
	return value.Bool(err == nil && pki.Signed(signer, have)), err
}

func readAll(c *minion.Context, a *globArgs) (value.Value, error) {
	all := value.NewDict()
	for _, path := range files.Glob(c.Host, a.Pattern) {
		if have, err := pki.LoadCertificate(c.Host, path); err == nil { // A glob also finds keys.
			all.Set(path, pki.DescribeCertificate(have))
		}
	}
	return all, nil
}

func entry(c *minion.Context, a *entryArgs) (value.Value, error) {
	text, err := block(c, string(a.Source), a.Kind)
	return value.Bytes(text), err
}

func entries(c *minion.Context, a *globArgs) (value.Value, error) {
	all := value.NewDict()
	for _, path := range files.Glob(c.Host, a.Pattern) {
		if text, err := block(c, path, ""); err == nil { // A glob also finds other files.
			all.Set(path, value.Bytes(text))
		}
	}
	return all, nil
}

func readList(c *minion.Context, a *crlArgs) (value.Value, error) {
	list, err := pki.LoadRevocations(c.Host, string(a.Source))
	if err != nil {
		return nil, err
	}
	return pki.DescribeRevocations(list), nil
}

func verifyList(c *minion.Context, a *issuerArgs) (value.Value, error) {
	list, err := pki.LoadRevocations(c.Host, string(a.Source))
	if err != nil {
		return nil, err
	}
	key, err := pki.LoadPublicKey(c.Host, string(a.Issuer), "")
	return value.Bool(err == nil && pki.SignedList(&x509.Certificate{PublicKey: key}, list)), err
}

func publicKey(c *minion.Context, a *anyKeyArgs) (value.Value, error) {
	key, err := pki.LoadPublicKey(c.Host, string(a.Source), a.Passphrase)
	return value.String(pki.EncodePublicKey(key)), err
}

func keySize(c *minion.Context, a *sizeArgs) (value.Value, error) {
	key, err := pki.LoadKey(c.Host, string(a.Private), a.Passphrase)
	if err != nil {
		return nil, err
	}
	return pki.KindOf(key.Public()).Bits(), nil
}

func verifyKey(c *minion.Context, a *pairArgs) (value.Value, error) {
	private, err := pki.LoadKey(c.Host, string(a.Private), a.Passphrase)
	if err != nil {
		return nil, err
	}
	public, err := pki.LoadPublicKey(c.Host, string(a.Public), "")
	return value.Bool(pki.SameKey(private.Public(), public)), err
}
