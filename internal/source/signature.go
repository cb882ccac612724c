package source

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// Signing holds the arguments that demand a signature. The gpg program checks one of OpenPGP.
type Signing struct {
	Signature     call.Optional `arg:"signature=None" doc:"The URL or path of the source's signature, or True if the source holds it."`
	HashSignature call.Optional `arg:"source_hash_sig=None" doc:"The same for a file of hashes."`
	ByAny         []string      `arg:"signed_by_any=None" doc:"Fingerprints, one of which must have signed."`
	ByAll         []string      `arg:"signed_by_all=None" doc:"Fingerprints, all of which must have signed."`
	Keyring       string        `arg:"keyring=None" doc:"The only keyring to trust."`
	Home          string        `arg:"gnupghome=None" doc:"The folder of gpg's keys."`
	Backend       string        `arg:"sig_backend='gpg'" doc:"gpg, or asymmetric: then a signer is a public key in PEM, or its path."`
}

// embedded is the signature argument of a file that holds its own.
const embedded = "True"

// verify checks a signature of content. Of an embedded one it writes the signed part to signed.
func (s *Signing) verify(c *minion.Context, signature call.Optional, content files.Content, signed io.Writer) error {
	switch s.Backend {
	case "", "gpg":
		return s.askGPG(c, signature, content, signed)
	case "asymmetric":
		return s.verifyBare(c, string(signature), content)
	}
	return call.BadArgument("sig_backend", "the backend is gpg or asymmetric, not '%s'", s.Backend)
}

func (s *Signing) askGPG(c *minion.Context, signature call.Optional, content files.Content, signed io.Writer) error {
	argv := []string{"gpg", "--batch", "--no-auto-key-retrieve", "--logger-file=/dev/null", "--status-fd=2"}
	if s.Home != "" {
		argv = append(argv, "--homedir="+s.Home)
	}
	if s.Keyring != "" {
		argv = append(argv, "--no-default-keyring", "--keyring="+s.Keyring)
	}
	if signature == embedded {
		argv = append(argv, "--output=-", "--verify", "--")
	} else {
		detached, err := Fetch(c, string(signature))
		if err != nil {
			return err
		}
		path, err := detached.Path(c)
		if err != nil {
			return err
		}
		argv = append(argv, "--verify", "--", path)
	}
	r, err := content.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	ran, err := process.Query(c.Host, process.Command{Argv: append(argv, "-"), Stdin: r, Stdout: signed})
	if err != nil {
		return err
	}
	// With named signers, others may be unknown. A file that holds its own signature
	// must pass whole, since gpg also fails for text that was added to it.
	if err = s.accept(ran); err == nil && ran.Code != 0 && (signature == embedded || len(s.ByAny)+len(s.ByAll) == 0) {
		return errors.New("gpg does not accept all of its signatures")
	}
	return err
}

// accept reads gpg's status lines. A signature by an expired or revoked key does not count.
func (s *Signing) accept(ran process.Result) error {
	var signers []string
	good := false
	for line := range strings.Lines(ran.Stderr) {
		switch words := strings.Fields(line); {
		case len(words) < 2 || words[0] != "[GNUPG:]":
		case words[1] == "BADSIG":
			return errors.New("the signature does not fit the content")
		case words[1] == "VALIDSIG" && good && len(words) > 2:
			signers, good = append(signers, words[2], words[len(words)-1]), false
		case strings.HasSuffix(words[1], "SIG"):
			good = words[1] == "GOODSIG"
		}
	}
	hasSigned := func(fingerprint string) bool {
		return slices.Contains(signers, strings.ToUpper(strings.ReplaceAll(fingerprint, " ", "")))
	}
	for _, fingerprint := range s.ByAll {
		if !hasSigned(fingerprint) {
			return fmt.Errorf("it has no valid signature by %s", fingerprint)
		}
	}
	if len(s.ByAny) > 0 && !slices.ContainsFunc(s.ByAny, hasSigned) {
		return errors.New("it has no valid signature by any of signed_by_any")
	}
	if len(signers) == 0 {
		return errors.New("it has no valid signature by a known key")
	}
	return nil
}

// checkSource checks the signature of a source, if one is demanded.
func (s *Signing) checkSource(c *minion.Context, f *File) error {
	if s == nil || s.Signature == "" {
		return nil
	}
	if err := s.verify(c, s.Signature, f.Content, io.Discard); err != nil {
		return fmt.Errorf("cannot trust the source: %w", err)
	}
	return nil
}

// signedPart returns what the signature of a file of hashes covers, if one is demanded.
func (s *Signing) signedPart(c *minion.Context, list string) (string, error) {
	if s == nil || s.HashSignature == "" {
		return list, nil
	}
	var signed strings.Builder
	if err := s.verify(c, s.HashSignature, files.Text(list), &signed); err != nil {
		return "", fmt.Errorf("cannot trust the file of hashes: %w", err)
	}
	if s.HashSignature == embedded {
		return signed.String(), nil
	}
	return list, nil
}
