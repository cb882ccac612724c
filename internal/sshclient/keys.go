package sshclient

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"pinch/internal/diag"
)

// Keyring finds private keys in files and in the agent that SSH_AUTH_SOCK
// names. The agent's keys can sign until Close.
type Keyring struct {
	agent  io.Closer
	agents []ssh.Signer
}

// Close hangs up on the agent.
func (k *Keyring) Close() error {
	if k.agent == nil {
		return nil
	}
	return k.agent.Close()
}

// FromAgent returns the agent's keys. With no agent there are none.
func (k *Keyring) FromAgent() []ssh.Signer {
	if socket := os.Getenv("SSH_AUTH_SOCK"); k.agent == nil && socket != "" {
		if connection, err := net.Dial("unix", socket); err == nil {
			k.agent = connection
			k.agents, _ = agent.NewClient(connection).Signers() // As with OpenSSH, a broken agent only offers nothing.
		}
	}
	return k.agents
}

// Load returns the key in a file. For a public key, or a locked one with no
// passphrase, it returns the agent's copy.
func (k *Keyring) Load(path, passphrase string) (ssh.Signer, error) {
	source, err := diag.ReadFile(ExpandHome(path))
	if err != nil {
		return nil, err
	}
	text := []byte(strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)) + "\n")
	if public, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return k.heldByAgent(public, fmt.Errorf("%s is a public key, and no agent holds its private key", path))
	}
	signer, err := ssh.ParsePrivateKey(text)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if passphrase == "" {
			return k.heldByAgent(locked.PublicKey, fmt.Errorf("the key %s has a passphrase, and no agent holds it", path))
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(passphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the private key %s: %w", path, err)
	}
	return signer, nil
}

func (k *Keyring) heldByAgent(public ssh.PublicKey, otherwise error) (ssh.Signer, error) {
	for _, signer := range k.FromAgent() {
		if public != nil && bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return signer, nil
		}
	}
	return nil, otherwise
}

// offered returns the keys to log in with: the named ones, the agent's, and
// with none named OpenSSH's usual files.
func (k *Keyring) offered(c *Config) (signers []ssh.Signer, err error) {
	for _, path := range c.Identities {
		signer, err := k.Load(path, c.Passphrase)
		if err != nil {
			return nil, err
		}
		signers = append(signers, signer)
	}
	if c.IdentitiesOnly && len(signers) > 0 {
		return signers, nil
	}
	signers = append(signers, k.FromAgent()...)
	if len(c.Identities) == 0 {
		for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
			if signer, err := k.Load("~/.ssh/"+name, c.Passphrase); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers, nil
}

// ExpandHome replaces a leading "~/". cloud-init and systemd set no HOME.
func ExpandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, rest)
	}
	if self, err := user.Current(); err == nil {
		return filepath.Join(self.HomeDir, rest)
	}
	return path
}
