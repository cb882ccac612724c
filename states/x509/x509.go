// Package x509 holds the states for private keys, certificates, requests for them and lists that revoke them.
package x509

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
)

// Functions returns the x509 states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("x509.private_key_managed", "Keeps a private key in a file.", privateKey),
		state.Declare("x509.certificate_managed", "Keeps a certificate in a file, and renews it before it expires.", certificate),
		state.Declare("x509.csr_managed", "Keeps a certificate signing request in a file.", request),
		state.Declare("x509.crl_managed", "Keeps a certificate revocation list in a file, and renews it before it expires.", revocations),
		state.Declare("x509.pem_managed", "Writes PEM text to a file, in its usual layout.", pemManaged),
	}
}

type (
	listArgs struct {
		fileArgs
		pki.Revocations
	}
	keyArgs struct {
		fileArgs
		pki.NewKey
		New       bool         `arg:"new=False" doc:"Make a new key on every run; for use with prereq."`
		Overwrite bool         `arg:"overwrite=False" doc:"Replace a file that holds no readable key."`
		_         call.Ignored `arg:"cipher=None"`
		_         call.Ignored `arg:"verbose=None"`
	}
	requestArgs struct {
		fileArgs
		pki.Request
	}
	certificateArgs struct {
		fileArgs
		pki.Certificate
	}
	pemArgs struct {
		fileArgs
		Text string `arg:"text" doc:"The PEM text, or the path of a file that holds it."`
	}
)

func privateKey(c *state.Context, a *keyArgs) (state.Result, error) {
	c.Secrets.Add(a.Passphrase)
	if value.IsNone(a.Mode) {
		a.Mode = value.String("0400")
	}
	want, reasons, generate := a.Kind(), value.NewDict(), a.Generate
	switch key, err := pki.LoadKey(c.Host, a.Name, a.Passphrase); {
	case !files.Exists(c.Host, a.Name), err != nil && a.Overwrite && !a.New:
		reasons = a.because("created")
	case a.New:
		reasons = a.because("replaced")
	case err != nil:
		return state.Fail("%v. Only with 'overwrite: True' is it replaced.", err), nil
	case pki.KindOf(key.Public()).Algorithm != want.Algorithm:
		reasons.Set("algo", value.String(want.Algorithm))
	case pki.KindOf(key.Public()) != want:
		reasons.Set("keysize", value.Int(want.Size))
	case a.Passphrase != "" && !key.Encrypted:
		reasons, generate = reasons.Set("passphrase", value.True), func() (string, error) { return a.Encode(key.Signer) }
	}
	return a.keep(c, "private key", reasons, generate)
}

func request(c *state.Context, a *requestArgs) (state.Result, error) {
	c.Secrets.Add(a.Passphrase)
	return a.keepSigned(c, "certificate signing request", a.Prepare)
}

func certificate(c *state.Context, a *certificateArgs) (state.Result, error) {
	if err := a.Obey(c); err != nil {
		return state.Result{}, err
	}
	c.Secrets.Add(a.Passphrase)
	c.Secrets.Add(a.SigningPassphrase)
	c.Secrets.Add(a.Secret)
	if a.Encoding == pki.PKCS12 && value.IsNone(a.Mode) && !pki.HoldsBundle(c.Host, a.Name) {
		a.Mode = value.String("0600") // The file is about to get the key.
	}
	return a.keepSigned(c, "certificate", func(h *system.Host) (pki.Draft, error) { return a.PrepareIn(h, a.Encoding) })
}

func revocations(c *state.Context, a *listArgs) (state.Result, error) {
	c.Secrets.Add(a.Passphrase)
	return a.keepSigned(c, "certificate revocation list", a.Prepare)
}

// keepSigned replaces a file that cannot be read, but never gives up a private key.
func (a *fileArgs) keepSigned(c *state.Context, noun string, prepare func(*system.Host) (pki.Draft, error)) (state.Result, error) {
	draft, err := prepare(c.Host)
	if err != nil {
		return state.Result{}, err
	}
	if pki.HoldsKey(c.Host, a.Name) {
		return state.Fail("%s holds a private key, which would be lost", a.Name), nil
	}
	reasons := a.because("created")
	if files.Exists(c.Host, a.Name) {
		reasons = cmp.Or(draft.Differences(c.Host, a.Name), a.because("replaced"))
	}
	return a.keep(c, noun, reasons, draft.Sign)
}

func pemManaged(c *state.Context, a *pemArgs) (state.Result, error) {
	text, err := pki.Tidy(c.Host, a.Text)
	if err != nil {
		return state.Result{}, err
	}
	return a.write(c, text)
}
