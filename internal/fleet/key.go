package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"pinch/internal/sshclient"
)

func (f *Fleet) ownKeyPath() string {
	return filepath.Join(f.c.Opts.Text("pki_dir"), "ssh", "salt-ssh.rsa")
}

// ownKey returns the path of the control node's key, and makes one if there is none.
func (f *Fleet) ownKey() (string, error) {
	path := f.ownKeyPath()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := generateKey(path); err != nil {
			return "", fmt.Errorf("cannot make the key %s: %w", path, err)
		}
		return path, nil
	}
	if err == nil && info.Mode()&0o077 != 0 {
		f.c.Log.Warnf("Other users can read or change the key %s; give it the mode 0600", path)
	}
	if err == nil {
		_, err = os.ReadFile(path)
	}
	return path, err
}

func generateKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key")
	if err != nil {
		return err
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }() // It is synced, and has its real name too.
	const bits = 3072
	key, err := rsa.GenerateKey(rand.Reader, bits)
	if err != nil {
		return err
	}
	block, errPrivate := ssh.MarshalPrivateKey(key, "salt-ssh")
	public, errPublic := ssh.NewPublicKey(&key.PublicKey)
	if err := errors.Join(errPrivate, errPublic); err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(draft, block), draft.Sync()); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace the key that another run has just made and deployed.
	if err := os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(public), 0o644)
}

const deployScript = `umask 077
file=$HOME/.ssh/authorized_keys
mkdir -p "$HOME/.ssh" || exit
grep -v '^#' "$file" 2>/dev/null | grep -qF -e "$key" && exit
[ -s "$file" ] && [ -n "$(tail -c 1 "$file")" ] && echo >>"$file"
echo "$key salt-ssh" >>"$file" || exit
restorecon -R "$HOME/.ssh" 2>/dev/null
exit 0
`

// deployKey lets the route's first key log in from now on.
func deployKey(ctx context.Context, line *connection, r *route) error {
	if len(r.Identities) == 0 {
		return errors.New("there is no key to deploy; --priv names one")
	}
	var keyring sshclient.Keyring
	defer keyring.Close()
	signer, err := keyring.Load(r.Identities[0], r.Passphrase)
	if err != nil {
		return err
	}
	public := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	result, err := line.run(ctx, "/bin/sh", "key="+sshclient.Quote(public)+"\n"+deployScript)
	if err := cmp.Or(err, result.failure()); err != nil {
		return fmt.Errorf("cannot deploy the key: %w", err)
	}
	return nil
}
