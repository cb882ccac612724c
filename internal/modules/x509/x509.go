// Package x509 holds the execution functions for private keys, certificates and requests for them.
package x509

import (
	"errors"
	"slices"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

// Functions returns the x509 module.
func Functions() []*minion.Function {
	const gives = ", and gives it unless it goes to a file."
	return append(slices.Concat(reading(), encoding()),
		call.Declare("x509.create_private_key", "Makes a private key"+gives, createKey),
		call.Declare("x509.create_csr", "Makes a certificate signing request"+gives, func(c *minion.Context, a *requestArgs) (value.Value, error) {
			return a.sign(c, "CSR")(a.Prepare(c.Host))
		}),
		call.Declare("x509.create_certificate", "Makes a certificate"+gives, func(c *minion.Context, a *certificateArgs) (value.Value, error) {
			if err := a.Obey(c); err != nil {
				return nil, err
			}
			return a.sign(c, "Certificate")(a.PrepareIn(c.Host, a.Encoding))
		}),
		call.Declare("x509.create_crl", "Makes a certificate revocation list"+gives, func(c *minion.Context, a *listArgs) (value.Value, error) {
			return a.sign(c, "CRL")(a.Prepare(c.Host))
		}),
		call.Declare("x509.get_signing_policy", "Gives the arguments of an entry of x509_signing_policies.", func(c *minion.Context, a *policyArgs) (value.Value, error) {
			policy, err := pki.SigningPolicy(c, a.Name)
			return policy.Clone(), err
		}),
		call.Declare("x509.write_pem", "Writes PEM text to a file, in its usual layout.", func(c *minion.Context, a *writeArgs) (value.Value, error) {
			text, err := pki.Tidy(c.Host, string(a.Text))
			if err != nil {
				return nil, err
			}
			return a.deliver(c, "PEM", text)
		}),
	)
}

type (
	outputArgs struct {
		Path      string `arg:"path=None" doc:"A file to write, which only its owner may read if it is new, or gets its first key."`
		Overwrite bool   `arg:"overwrite=True" doc:"Replace that file if it exists."`
		formArgs
		_ call.Ignored `arg:"pem_type=None"`
	}
	listArgs struct {
		pki.Revocations
		outputArgs
	}
	policyArgs struct {
		Name string           `arg:"signing_policy" doc:"The policy."`
		_    call.Unsupported `arg:"ca_server=None"`
	}
	keyArgs struct {
		pki.NewKey
		outputArgs
	}
	requestArgs struct {
		pki.Request
		outputArgs
	}
	certificateArgs struct {
		pki.Certificate
		outputArgs
	}
	writeArgs struct {
		Text call.Raw `arg:"text" doc:"The PEM text, or the path of a file that holds it."`
		outputArgs
	}
)

func createKey(c *minion.Context, a *keyArgs) (value.Value, error) {
	text, err := a.Generate()
	if err != nil {
		return nil, err
	}
	return a.deliver(c, "Private key", text)
}

func (a *outputArgs) sign(c *minion.Context, noun string) func(pki.Draft, error) (value.Value, error) {
	return func(draft pki.Draft, err error) (value.Value, error) {
		var text string
		if err == nil {
			text, err = draft.Sign()
		}
		if err != nil {
			return nil, err
		}
		return a.deliver(c, noun, text)
	}
}

func (a *outputArgs) deliver(c *minion.Context, noun, text string) (value.Value, error) {
	attrs, exists := files.Attrs{}, files.Exists(c.Host, a.Path)
	switch {
	case a.Path == "":
		return a.give(text, nil)
	case !exists:
		attrs = attrs.WithMode(0o600)
	case !a.Overwrite:
		return value.String("The file at " + a.Path + " exists and overwrite was set to false"), nil
	case pki.Blocks(text, pki.PrivateKey) == nil && pki.HoldsKey(c.Host, a.Path):
		return nil, errors.New(a.Path + " holds a private key, which would be lost")
	case (a.Encoding == pki.PKCS12 || pki.Blocks(text, pki.PrivateKey) != nil) && !pki.HoldsKey(c.Host, a.Path) && !pki.HoldsBundle(c.Host, a.Path):
		attrs = attrs.WithMode(0o600)
	}
	content, err := a.Encoding.Convert(text)
	if err != nil {
		return nil, err
	}
	if a.Encoding == pki.PEM {
		noun = "PEM"
	}
	return c.Answer(func(w system.Writer) error { return files.Write(w, a.Path, files.Text(content), attrs) }, value.String(noun+" written to "+a.Path))
}
