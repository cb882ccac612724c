package sshclient

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// UnknownHostError says that no known_hosts file lists a host.
type UnknownHostError struct {
	// Host is spelled as known_hosts spells it.
	Host  string
	Key   ssh.PublicKey
	Files []string
}

func (e *UnknownHostError) Error() string {
	return fmt.Sprintf("the host key of %s (%s %s) is unknown; if it is right, add it to %s",
		e.Host, e.Key.Type(), ssh.FingerprintSHA256(e.Key), strings.Join(e.Files, " or "))
}

// Remember adds the key to the first of the files.
func (e *UnknownHostError) Remember() error {
	if err := os.MkdirAll(filepath.Dir(e.Files[0]), 0o700); err != nil {
		return err
	}
	line := knownhosts.Line([]string{e.Host}, e.Key) + "\n"
	if old, _ := os.ReadFile(e.Files[0]); len(old) > 0 && old[len(old)-1] != '\n' { // Opening it again gives the error.
		line = "\n" + line
	}
	file, err := os.OpenFile(e.Files[0], os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// knownHosts checks host keys against OpenSSH's files.
type knownHosts struct {
	files  []string
	lookUp ssh.HostKeyCallback
}

func readKnownHosts(files []string) (*knownHosts, error) {
	if len(files) == 0 {
		files = []string{"~/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts"}
	}
	known := &knownHosts{}
	var present []string
	for _, path := range files {
		path = ExpandHome(path)
		if known.files = append(known.files, path); !isAbsent(path) {
			present = append(present, path)
		}
	}
	var err error
	known.lookUp, err = knownhosts.New(present...)
	return known, err
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist)
}

func (k *knownHosts) check(address string, remote net.Addr, key ssh.PublicKey) error {
	err := k.lookUp(address, remote, key)
	if certificate, ok := key.(*ssh.Certificate); ok && err != nil {
		// A host with a certificate from a stranger may still be listed by its key.
		key = certificate.Key
		err = k.lookUp(address, remote, key)
	}
	host := knownhosts.Normalize(address)
	if revoked, ok := errors.AsType[*knownhosts.RevokedError](err); ok {
		return fmt.Errorf("the host key of %s is revoked in %s:%d", host, revoked.Revoked.Filename, revoked.Revoked.Line)
	}
	mismatch, ok := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case !ok:
		return err
	case len(mismatch.Want) == 0:
		return &UnknownHostError{host, key, k.files}
	}
	return fmt.Errorf("the host key of %s has changed: it is %s, which is not the one in %s:%d",
		host, ssh.FingerprintSHA256(key), mismatch.Want[0].Filename, mismatch.Want[0].Line)
}

// algorithms puts the kinds of key that are listed for a host first. A server
// has several, and shows the first that the client asks for.
func (k *knownHosts) algorithms(address string) []string {
	all := ssh.SupportedAlgorithms().HostKeys
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	listed, ok := errors.AsType[*knownhosts.KeyError](k.lookUp(address, &net.TCPAddr{}, nobody))
	if !ok {
		return all
	}
	rank := func(algorithm string) int {
		kind := strings.TrimSuffix(algorithm, "-cert-v01@openssh.com")
		certified := kind != algorithm
		if strings.HasPrefix(kind, "rsa-") {
			kind = ssh.KeyAlgoRSA
		}
		switch {
		case !slices.ContainsFunc(listed.Want, func(known knownhosts.KnownKey) bool { return known.Key.Type() == kind }):
			return 2
		case !certified:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b string) int { return rank(a) - rank(b) })
	return all
}
