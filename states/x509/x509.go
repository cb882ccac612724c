// Package x509 holds the states for private keys, certificates and requests for them.
package x509

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/pki"
	"pinch/internal/value"
	"pinch/states/file"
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
	fileArgs struct {
		Name     string       `arg:"name" doc:"The file."`
		User     value.Value  `arg:"user=None" doc:"Its owner."`
		Group    value.Value  `arg:"group=None" doc:"Its group."`
		Mode     value.Value  `arg:"mode=None" doc:"Its permissions. Those of a private key are 0400 by default."`
		Makedirs value.Value  `arg:"makedirs=None" doc:"Create missing folders."`
		DirMode  value.Value  `arg:"dir_mode=None" doc:"The mode of those folders."`
		Backup   value.Value  `arg:"backup=None" doc:"'minion' keeps a copy of the old file in the cache."`
		Encoding pki.Encoding `arg:"encoding='pem'" doc:"pem or der, and for a certificate also pkcs7_pem or pkcs7_der."`
		Create   bool         `arg:"create=True" doc:"Create a missing file."`
		Follow   bool         `arg:"follow_symlinks=True" doc:"With False, replace a link instead of the file that it leads to."`
		Attrs    value.Value  `arg:"attrs=None" doc:"Its attributes, as for chattr."`
		SELinux  value.Value  `arg:"selinux=None" doc:"Its label, as for file.managed."`
	}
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

// write gives the file its owner and mode, and its content unless that is empty.
func (a *fileArgs) write(c *state.Context, content string) (state.Result, error) {
	arguments := value.NewDict().Set("name", value.String(a.Name)).Set("show_changes", value.False).Set("replace", value.Bool(content != "")).
		Set("user", a.User).Set("group", a.Group).Set("mode", a.Mode).Set("makedirs", a.Makedirs).Set("dir_mode", a.DirMode).Set("backup", a.Backup).
		Set("create", value.Bool(a.Create)).Set("attrs", a.Attrs).Set("selinux", a.SELinux).Set("follow_symlinks", value.Bool(a.Follow))
	if content != "" {
		encoded, err := a.Encoding.Convert(content)
		if err != nil {
			return state.Result{}, err
		}
		arguments.Set("contents", value.Bytes(encoded)).Set("contents_newline", value.Bool(a.Encoding.IsText()))
	}
	return file.Managed(c, arguments)
}

// keep makes the thing anew if there are reasons to. A dry run makes it too, in memory, for later states to read.
func (a *fileArgs) keep(c *state.Context, noun string, reasons *value.Dict, generate func() (string, error)) (state.Result, error) {
	if !a.Create && !files.Exists(c.Host, a.Name) {
		return a.write(c, "")
	}
	if !a.Follow && files.IsLink(c.Host, a.Name) && reasons.Len() == 0 {
		reasons, generate = a.because("replaced"), func() (string, error) { return pki.Text(c.Host, a.Name) }
	}
	if text, encoding, err := pki.Read(c.Host, a.Name); err == nil && encoding != a.Encoding && !reasons.Has("created") && !reasons.Has("replaced") {
		if reasons.Len() == 0 {
			generate = func() (string, error) { return text, nil }
		}
		reasons.Set("encoding", value.String(a.Encoding))
	}
	if reasons.Len() == 0 {
		result, err := a.write(c, "")
		if result.Status == state.Succeeded {
			result.Comment = "The " + noun + " is in the correct state"
		}
		return result, err
	}
	verb := "created"
	if files.IsFile(c.Host, a.Name) {
		verb = "recreated"
	}
	content, err := generate()
	if err != nil {
		return state.Result{}, err
	}
	result, err := a.write(c, content)
	if tense, written := map[state.Status]string{state.Succeeded: "has", state.Pending: "would have"}[result.Status]; written {
		result.Comment, result.Changes = "The "+noun+" "+tense+" been "+verb, reasons
	}
	return result, err
}

// because gives the one reason "created" or "replaced".
func (a *fileArgs) because(reason string) *value.Dict {
	return value.NewDict().Set(reason, value.String(a.Name))
}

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
	return a.keepSigned(c, "certificate", a.Prepare)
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
