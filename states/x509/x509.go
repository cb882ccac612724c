// Package x509 holds the states for private keys, certificates and requests for them.
package x509

import (
	"cmp"
	"encoding/pem"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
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
		state.Declare("x509.pem_managed", "Writes PEM text to a file, in its usual layout.", pemManaged),
	}
}

type (
	fileArgs struct {
		Name     string           `arg:"name" doc:"The file."`
		User     value.Value      `arg:"user=None" doc:"Its owner."`
		Group    value.Value      `arg:"group=None" doc:"Its group."`
		Mode     value.Value      `arg:"mode=None" doc:"Its permissions. Those of a private key are 0400 by default."`
		Makedirs value.Value      `arg:"makedirs=None" doc:"Create missing folders."`
		DirMode  value.Value      `arg:"dir_mode=None" doc:"The mode of those folders."`
		Backup   value.Value      `arg:"backup=None" doc:"'minion' keeps a copy of the old file in the cache."`
		_        call.Unsupported `arg:"encoding='pem'"`
		_        call.Unsupported `arg:"create=True"`
		_        call.Unsupported `arg:"follow_symlinks=True"`
		_        call.Unsupported `arg:"attrs=None"`
		_        call.Unsupported `arg:"selinux=None"`
	}
	keyArgs struct {
		fileArgs
		Algorithm string           `arg:"algo='rsa'" doc:"rsa, ec or ed25519."`
		Size      int              `arg:"keysize=None" doc:"Its bits: by default 2048 for rsa, and 256 for ec."`
		Bits      int              `arg:"bits=None" doc:"An older name for keysize."`
		New       bool             `arg:"new=False" doc:"Make a new key on every run; for use with prereq."`
		Overwrite bool             `arg:"overwrite=False" doc:"Replace a file that holds no readable key."`
		_         call.Unsupported `arg:"passphrase=None"`
		_         call.Ignored     `arg:"cipher=None"`
		_         call.Ignored     `arg:"verbose=None"`
	}
	pemArgs struct {
		fileArgs
		Text string `arg:"text" doc:"The PEM text, or the path of a file that holds it."`
	}
)

// write gives the file its owner and mode, and its content unless that is empty.
func (a *fileArgs) write(c *state.Context, content string) (state.Result, error) {
	arguments := value.NewDict().Set("name", value.String(a.Name)).Set("show_changes", value.False).Set("replace", value.Bool(content != "")).
		Set("user", a.User).Set("group", a.Group).Set("mode", a.Mode).Set("makedirs", a.Makedirs).Set("dir_mode", a.DirMode).Set("backup", a.Backup)
	if content != "" {
		arguments.Set("contents", value.String(content))
	}
	return file.Managed(c, arguments)
}

// keep makes the thing anew if there are reasons to. A dry run makes it too, in memory, for later states to read.
func (a *fileArgs) keep(c *state.Context, noun string, reasons *value.Dict, generate func() (string, error)) (state.Result, error) {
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
	want := pki.KeyKind{Algorithm: a.Algorithm, Size: cmp.Or(a.Size, a.Bits, map[string]int{"rsa": 2048, "ec": 256}[a.Algorithm])}
	if value.IsNone(a.Mode) {
		a.Mode = value.String("0400")
	}
	reasons := value.NewDict()
	switch key, err := pki.LoadKey(c.Host, a.Name); {
	case !files.Exists(c.Host, a.Name), err != nil && a.Overwrite && !a.New:
		reasons = a.because("created")
	case a.New:
		reasons = a.because("replaced")
	case err != nil:
		return state.Fail("%v. Only with 'overwrite: True' is it replaced.", err), nil
	case pki.KindOf(key).Algorithm != want.Algorithm:
		reasons.Set("algo", value.String(want.Algorithm))
	case pki.KindOf(key) != want:
		reasons.Set("keysize", value.Int(want.Size))
	}
	return a.keep(c, "private key", reasons, want.Generate)
}

func pemManaged(c *state.Context, a *pemArgs) (state.Result, error) {
	text, err := pki.Text(c.Host, a.Text)
	if err != nil {
		return state.Result{}, err
	}
	// Text that came through a template has often lost its line breaks.
	pieces := strings.Split(strings.ReplaceAll(text, `\n`, "\n"), "-----")
	var content []byte
	for i := 1; i+2 < len(pieces); i += 4 {
		block, _ := pem.Decode([]byte("-----" + pieces[i] + "-----\n" + strings.TrimSpace(pieces[i+1]) + "\n-----" + pieces[i+2] + "-----\n"))
		if block == nil {
			content = nil
			break
		}
		content = append(content, pem.EncodeToMemory(block)...)
	}
	if content == nil {
		return state.Result{}, call.BadArgument("text", "the text is not valid PEM")
	}
	return a.write(c, string(content))
}
