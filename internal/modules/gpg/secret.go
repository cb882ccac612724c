package gpg

import (
	"errors"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/gnupg"
	"pinch/internal/value"
)

// secrets returns the functions that may need a passphrase.
func secrets() []*minion.Function {
	return []*minion.Function{
		unlocking("gpg.create_key", "Makes a pair of keys.", func(w system.Writer, keys gnupg.Unlocked, a *createArgs) (value.Value, error) {
			fingerprint, err := keys.Create(w, a.NewKey)
			return answer(true, "GPG key pair successfully generated.").Set("fingerprint", value.String(fingerprint)), err
		}),
		unlocking("gpg.export_key", "Gives keys as text.", export),
		unlocking("gpg.sign", "Gives a text with its signature, as bytes.", func(w system.Writer, keys gnupg.Unlocked, a *signArgs) (value.Value, error) {
			signed, err := a.convert(w, 0o644, func(text string) (string, error) { return keys.Sign(w, text, a.ID) })
			return value.Bytes(signed), err
		}),
		unlocking("gpg.encrypt", "Encrypts a text or a file.", func(w system.Writer, keys gnupg.Unlocked, a *encryptArgs) (value.Value, error) {
			signer, _ := a.Sign.(value.String)
			envelope := gnupg.Envelope{Recipients: a.Recipients, Signer: string(signer), Signed: value.Truth(a.Sign), Trust: a.Trust}
			text, err := a.convert(w, 0o644, func(text string) (string, error) { return keys.Encrypt(w, text, envelope) })
			return a.report("Encrypted", value.Bytes(text), a.Bare), err
		}),
		unlocking("gpg.decrypt", "Decrypts a text or a file.", func(w system.Writer, keys gnupg.Unlocked, a *decryptArgs) (value.Value, error) {
			text, err := a.convert(w, 0o600, func(text string) (string, error) { return keys.Decrypt(w, text) })
			return a.report("Decrypted", value.Bytes(text), a.Bare), err
		}),
	}
}

type (
	passphraseArgs struct {
		UsePassphrase bool `arg:"use_passphrase=False" doc:"Take the passphrase from the pillar's gpg_passphrase."`
	}
	lockArgs struct {
		gnupg.Keychain
		passphraseArgs
	}
	outputArgs struct {
		Output string `arg:"output=None" doc:"A file for the result. A new one that holds a secret has the mode 0600."`
	}
	messageArgs struct {
		lockArgs
		textArgs
		outputArgs
	}
	createArgs struct {
		gnupg.NewKey
		lockArgs
	}
	exportArgs struct {
		IDs    shell.CommaList `arg:"keyids=None" doc:"The keys. By default all."`
		Secret bool            `arg:"secret=False" doc:"Give their secret parts."`
		gnupg.Keychain
		Bare bool `arg:"bare=False" doc:"Give only the text."`
		passphraseArgs
		outputArgs
	}
	signArgs struct {
		messageArgs
		ID string `arg:"keyid=None" doc:"The key that signs. By default the first."`
	}
	decryptArgs struct {
		messageArgs
		Bare bool `arg:"bare=False" doc:"Give only the data."`
	}
	encryptArgs struct {
		decryptArgs
		Recipients []string    `arg:"recipients" doc:"The keys that can read it."`
		Sign       value.Value `arg:"sign=None" doc:"The key that signs it, or True for the first."`
		Trust      bool        `arg:"always_trust=False" doc:"Accept recipients that are not trusted."`
	}
)

func (a *exportArgs) unlock(c *minion.Context) (gnupg.Unlocked, error) {
	return lockArgs{a.Keychain, a.passphraseArgs}.unlock(c)
}

func (a lockArgs) unlock(c *minion.Context) (gnupg.Unlocked, error) {
	keys := gnupg.Unlocked{Keychain: a.Keychain}
	if !a.UsePassphrase {
		return keys, nil
	}
	pillar, err := c.Pillar()
	if keys.Passphrase = pillar.Text("gpg_passphrase"); keys.Passphrase == "" && err == nil {
		err = errors.New("gpg_passphrase is not in the pillar")
	}
	return keys, err
}

func unlocking[A interface {
	unlock(*minion.Context) (gnupg.Unlocked, error)
}](name, doc string, run func(system.Writer, gnupg.Unlocked, A) (value.Value, error)) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a A) (value.Value, error) {
		keys, err := a.unlock(c)
		if err != nil {
			return nil, err
		}
		return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return run(w, keys, a) })
	})
}

// save writes the file, if one is named. The mode is that of a new one.
func (a *outputArgs) save(w system.Writer, text string, mode files.Mode) error {
	if a.Output == "" {
		return nil
	}
	var attrs files.Attrs
	if !files.Exists(w.Host(), a.Output) {
		attrs = attrs.WithMode(mode)
	}
	return files.Write(w, a.Output, files.Text(text), attrs)
}

func (a *outputArgs) report(kind string, data value.Value, bare bool) value.Value {
	if bare {
		return data
	}
	if a.Output != "" {
		data = value.String(kind + " data has been written to " + a.Output)
	}
	return value.NewDict().Set("res", value.True).Set("comment", data)
}

// convert passes the text or the file through gpg, and saves the result.
func (a *messageArgs) convert(w system.Writer, mode files.Mode, through func(string) (string, error)) (string, error) {
	text, err := a.content(w.Host())
	if err != nil {
		return "", err
	}
	if text, err = through(text); err != nil {
		return "", err
	}
	return text, a.save(w, text, mode)
}

func export(w system.Writer, keys gnupg.Unlocked, a *exportArgs) (_ value.Value, err error) {
	var text string
	mode := files.Mode(0o644)
	if a.Secret {
		text, err = keys.ExportSecret(w, a.IDs...)
		mode = 0o600
	} else {
		text, err = keys.Export(w.Host(), a.IDs...)
	}
	switch {
	case err == nil && text != "":
		return a.report("Exported key", value.String(text), a.Bare), a.save(w, text, mode)
	case a.Bare:
		return value.False, err
	}
	return value.NewDict().Set("res", value.False), err
}
