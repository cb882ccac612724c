package trust

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"pinch/internal/glob"
)

// sshKey is one line of a file of public keys or of allowed signers.
type sshKey struct {
	key ssh.PublicKey
	// name is the line's principals, or else the key's comment.
	name               string
	namespaces         string
	authority, revoked bool
	after, before      time.Time
}

func (k *Keys) addSSH(line string) error {
	entry := sshKey{namespaces: "*"}
	if line, entry.revoked = strings.CutPrefix(line, "@revoked"); entry.revoked {
		line = strings.TrimSpace(line)
	}
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil || len(options) > 0 {
		entry.name, line = cutPrincipals(line)
		key, comment, options, _, err = ssh.ParseAuthorizedKey([]byte(line))
	}
	if err != nil {
		return errors.New("the line is neither an SSH public key nor an allowed signer")
	}
	if strings.EqualFold(entry.name, "cert-authority") || strings.Contains(entry.name, `="`) {
		return errors.New("a line with options must start with its principals, such as an e-mail address or *")
	}
	entry.key, entry.name = key, cmp.Or(entry.name, comment)
	for _, option := range options {
		if err := entry.set(option); err != nil {
			return err
		}
	}
	k.ssh = append(k.ssh, entry)
	return nil
}

func cutPrincipals(line string) (principals, rest string) {
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		principals, rest, _ = strings.Cut(quoted, `"`)
		return principals, rest
	}
	end := max(0, strings.IndexAny(line, " \t"))
	return line[:end], line[end:]
}

func (e *sshKey) set(option string) (err error) {
	name, setting, _ := strings.Cut(option, "=")
	switch setting = strings.Trim(setting, `"`); strings.ToLower(name) {
	case "cert-authority":
		e.authority = true
	case "namespaces":
		e.namespaces = setting
	case "valid-after":
		e.after, err = parseTime(setting)
	case "valid-before":
		e.before, err = parseTime(setting)
	default:
		err = fmt.Errorf("unknown option '%s'", name)
	}
	return err
}

func parseTime(text string) (time.Time, error) {
	zone := time.Local
	digits, isUTC := strings.CutSuffix(text, "Z")
	if isUTC {
		zone = time.UTC
	}
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if moment, err := time.ParseInLocation(layout, digits, zone); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("'%s' is not a time of the form YYYYMMDD[HHMM[SS]][Z]", text)
}

// matchesList reads OpenSSH's lists of patterns, where "!" excludes.
func matchesList(list, text string) (matched bool) {
	for pattern := range strings.SplitSeq(list, ",") {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok && glob.Match(excluded, text) {
			return false
		}
		matched = matched || glob.Match(pattern, text)
	}
	return matched
}

func same(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

// SSHSigner names the owner of a key, if it may sign in a namespace.
func (k *Keys) SSHSigner(key ssh.PublicKey, namespace string) (string, error) {
	involved := []ssh.PublicKey{key}
	certificate, isCertified := key.(*ssh.Certificate)
	if isCertified {
		involved = []ssh.PublicKey{certificate.Key, certificate.SignatureKey, key}
	}
	fingerprint := ssh.FingerprintSHA256(involved[0])
	for _, entry := range k.ssh {
		if entry.revoked && slices.ContainsFunc(involved, func(key ssh.PublicKey) bool { return same(key, entry.key) }) {
			return "", fmt.Errorf("the SSH key %s is revoked", fingerprint)
		}
	}
	refusal := fmt.Errorf("it is signed by the SSH key %s, %w", fingerprint, ErrUnknownKey)
	for _, entry := range k.ssh {
		vouches := entry.authority && isCertified && same(certificate.SignatureKey, entry.key)
		if !vouches && (entry.authority || !same(involved[0], entry.key)) {
			continue
		}
		name, err := entry.accept(certificate, namespace, k.now)
		if err == nil {
			return strings.TrimSpace(name + " (" + fingerprint + ")"), nil
		}
		refusal = fmt.Errorf("the SSH key %s %w", fingerprint, err)
	}
	return "", refusal
}

func (e *sshKey) accept(certificate *ssh.Certificate, namespace string, now time.Time) (name string, err error) {
	switch {
	case !matchesList(e.namespaces, namespace):
		return "", fmt.Errorf("may not sign in the namespace %q", namespace)
	case now.Before(e.after):
		return "", fmt.Errorf("is not valid before %s", e.after.Format(time.DateTime))
	case !e.before.IsZero() && now.After(e.before):
		return "", fmt.Errorf("expired on %s", e.before.Format(time.DateTime))
	case !e.authority:
		return e.name, nil
	}
	i := slices.IndexFunc(certificate.ValidPrincipals, func(principal string) bool { return matchesList(e.name, principal) })
	if i < 0 || certificate.CertType != ssh.UserCert {
		return "", fmt.Errorf("has no user certificate for %s", e.name)
	}
	checker := ssh.CertChecker{Clock: func() time.Time { return now }}
	if err := checker.CheckCert(certificate.ValidPrincipals[i], certificate); err != nil {
		return "", fmt.Errorf("has no valid certificate: %w", err)
	}
	return certificate.ValidPrincipals[i], nil
}
