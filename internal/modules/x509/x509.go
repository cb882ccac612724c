// Package x509 holds the execution functions for private keys, certificates and requests for them.
package x509

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

// Functions returns the x509 module.
func Functions() []*minion.Function {
	const gives = ", and gives it as PEM text unless it goes to a file."
	return append(reading(),
		call.Declare("x509.create_private_key", "Makes a private key"+gives, createKey),
		call.Declare("x509.create_csr", "Makes a certificate signing request"+gives, func(c *minion.Context, a *requestArgs) (value.Value, error) {
			return a.sign(c)(a.Prepare(c.Host))
		}),
		call.Declare("x509.create_certificate", "Makes a certificate"+gives, func(c *minion.Context, a *certificateArgs) (value.Value, error) {
			return a.sign(c)(a.Prepare(c.Host))
		}),
		call.Declare("x509.write_pem", "Writes PEM text to a file, in its usual layout.", func(c *minion.Context, a *writeArgs) (value.Value, error) {
			text, err := pki.Tidy(c.Host, string(a.Text))
			if err != nil {
				return nil, err
			}
			return a.deliver(c, text)
		}),
	)
}

type (
	outputArgs struct {
		Path      string           `arg:"path=None" doc:"A file to write, which only its owner may read if it is new."`
		Overwrite bool             `arg:"overwrite=True" doc:"Replace that file if it exists."`
		_         call.Unsupported `arg:"encoding='pem'"`
		_         call.Unsupported `arg:"raw=False"`
		_         call.Ignored     `arg:"pem_type=None"`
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
	return a.deliver(c, text)
}

func (a *outputArgs) sign(c *minion.Context) func(pki.Draft, error) (value.Value, error) {
	return func(draft pki.Draft, err error) (value.Value, error) {
		var text string
		if err == nil {
			text, err = draft.Sign()
		}
		if err != nil {
			return nil, err
		}
		return a.deliver(c, text)
	}
}

func (a *outputArgs) deliver(c *minion.Context, text string) (value.Value, error) {
	attrs, exists := files.Attrs{}, files.Exists(c.Host, a.Path)
	switch {
	case a.Path == "":
		return value.String(text), nil
	case !exists:
		attrs = attrs.WithMode(0o600)
	case !a.Overwrite:
		return value.String("The file at " + a.Path + " exists and overwrite was set to false"), nil
	case pki.Blocks(text, pki.PrivateKey) == nil && pki.HoldsKey(c.Host, a.Path):
		return nil, errors.New(a.Path + " holds a private key, which would be lost")
	}
	return c.Answer(func(w system.Writer) error { return files.Write(w, a.Path, files.Text(text), attrs) }, value.String("PEM written to "+a.Path))
}
