package trust

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"hash"
	"io"

	"golang.org/x/crypto/ssh"
)

// The format is that of 'ssh-keygen -Y sign', which OpenSSH describes in PROTOCOL.sshsig.
const (
	sshArmour = "SSH SIGNATURE"
	sshMagic  = "SSHSIG"
)

type sshSignature struct {
	Version                   uint32
	Key                       []byte
	Namespace, Reserved, Hash string
	Signature                 []byte
}

// covered returns the bytes that the key signs.
func (s *sshSignature) covered(digest []byte) []byte {
	return append([]byte(sshMagic), ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{s.Namespace, s.Reserved, s.Hash, digest})...)
}

func (s *sshSignature) armour() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: sshArmour, Bytes: append([]byte(sshMagic), ssh.Marshal(s)...)})
}

// SignSSH signs the message that has this SHA-256 digest. A key from a file
// gives the same signature every time.
func SignSSH(signer ssh.Signer, digest []byte, namespace string) ([]byte, error) {
	s := &sshSignature{Version: 1, Key: signer.PublicKey().Marshal(), Namespace: namespace, Hash: "sha256"}
	var made *ssh.Signature
	var err error
	// With no source of randomness, ECDSA follows RFC 6979.
	if chooser, ok := signer.(ssh.AlgorithmSigner); ok && (signer.PublicKey().Type() == ssh.KeyAlgoRSA || signer.PublicKey().Type() == ssh.CertAlgoRSAv01) {
		made, err = chooser.SignWithAlgorithm(nil, s.covered(digest), ssh.KeyAlgoRSASHA512)
	} else {
		made, err = signer.Sign(nil, s.covered(digest))
	}
	if err != nil {
		return nil, err
	}
	s.Signature = ssh.Marshal(made)
	return s.armour(), nil
}

func parseSSH(armoured []byte, namespace string) (*sshSignature, error) {
	block, _ := pem.Decode(armoured)
	s := &sshSignature{}
	if block == nil || block.Type != sshArmour || !bytes.HasPrefix(block.Bytes, []byte(sshMagic)) ||
		ssh.Unmarshal(block.Bytes[len(sshMagic):], s) != nil || s.Version != 1 {
		return nil, errors.New("the signature is damaged")
	}
	if s.Namespace != namespace {
		return nil, fmt.Errorf("the signature is for the namespace %q, not %q", s.Namespace, namespace)
	}
	return s, nil
}

func (s *sshSignature) check(digest []byte) (ssh.PublicKey, error) {
	key, err := ssh.ParsePublicKey(s.Key)
	var made ssh.Signature
	if err != nil || ssh.Unmarshal(s.Signature, &made) != nil {
		return nil, errors.New("the signature is damaged")
	}
	if made.Format == ssh.KeyAlgoRSA {
		return nil, errors.New("the signature uses SHA-1, which can be forged")
	}
	if key.Verify(s.covered(digest), &made) != nil {
		return nil, errMismatch
	}
	return key, nil
}

// CheckSSH returns the key that signed a message. It may be anybody's.
func CheckSSH(message io.Reader, armoured []byte, namespace string) (ssh.PublicKey, error) {
	s, err := parseSSH(armoured, namespace)
	if err != nil {
		return nil, err
	}
	create := map[string]func() hash.Hash{"sha256": sha256.New, "sha512": sha512.New}[s.Hash]
	if create == nil {
		return nil, fmt.Errorf("the signature uses the unknown hash %q", s.Hash)
	}
	sum := create()
	if _, err := io.Copy(sum, message); err != nil {
		return nil, err
	}
	return s.check(sum.Sum(nil))
}

// CheckSSHDigest is CheckSSH for what SignSSH wrote, to the byte.
func CheckSSHDigest(digest, armoured []byte, namespace string) (ssh.PublicKey, error) {
	s, err := parseSSH(armoured, namespace)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(s.armour(), armoured) || s.Hash != "sha256" {
		return nil, errors.New("the signature is damaged")
	}
	return s.check(digest)
}
