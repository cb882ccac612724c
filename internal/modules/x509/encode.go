package x509

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

func encoding() []*minion.Function {
	return []*minion.Function{
		call.Declare("x509.encode_certificate", "Gives a certificate in an encoding.", func(c *minion.Context, a *chainArgs) (value.Value, error) {
			chain, err := block(c, a.source(), "CERTIFICATE")
			for _, source := range a.Append {
				next, failure := block(c, source, "CERTIFICATE")
				chain, err = chain+next, cmp.Or(err, failure)
			}
			return a.give(chain, err)
		}),
		call.Declare("x509.encode_csr", "Gives a certificate signing request in an encoding.", func(c *minion.Context, a *encodeRequestArgs) (value.Value, error) {
			return a.give(block(c, string(a.Source), "CERTIFICATE REQUEST"))
		}),
		call.Declare("x509.encode_crl", "Gives a certificate revocation list in an encoding.", func(c *minion.Context, a *encodeListArgs) (value.Value, error) {
			return a.give(block(c, string(a.Source), "X509 CRL"))
		}),
		call.Declare("x509.encode_private_key", "Gives a private key in an encoding, under a new passphrase or none.", func(c *minion.Context, a *encodeKeyArgs) (value.Value, error) {
			key, err := pki.LoadKey(c.Host, string(a.Private), a.Old)
			if err != nil {
				return nil, err
			}
			return a.give(pki.NewKey{Passphrase: a.New}.Encode(key.Signer))
		}),
	}
}

type (
	formArgs struct {
		Encoding pki.Encoding `arg:"encoding='pem'" doc:"pem or der, and for a certificate also pkcs7_pem, pkcs7_der or, if it is new, pkcs12."`
		Raw      bool         `arg:"raw=False" doc:"Give bytes. Otherwise what is not text comes in base64."`
	}
	chainArgs struct {
		sourceArgs
		formArgs
		Append []string `arg:"append_certs=None" doc:"Certificates to put after it."`
	}
	encodeRequestArgs struct {
		csrArgs
		formArgs
	}
	encodeListArgs struct {
		crlArgs
		formArgs
	}
	encodeKeyArgs struct {
		privateArgs
		formArgs
		New string `arg:"passphrase=None" doc:"The new passphrase."`
		Old string `arg:"private_key_passphrase=None" doc:"The present one."`
	}
)

// give returns PEM text in the form that was asked for.
func (a *formArgs) give(text string, err error) (value.Value, error) {
	if err == nil {
		text, err = a.Encoding.Convert(text)
	}
	switch {
	case a.Raw:
		return value.Bytes(text), err
	case a.Encoding.IsText():
		return value.String(text), err
	}
	return value.String(base64.StdEncoding.EncodeToString([]byte(text))), err
}

// block gives the first PEM block of a kind.
func block(c *minion.Context, source, kind string) (string, error) {
	text, err := pki.Tidy(c.Host, source)
	if blocks := pki.Blocks(text, kind); blocks != nil {
		return string(pem.EncodeToMemory(blocks[0])), nil
	}
	return "", cmp.Or(err, fmt.Errorf("there is no %s in the PEM text", kind))
}
