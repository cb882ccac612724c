package trust

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// isPGPKeyPacket knows the first byte of a public key, in the old and the new framing.
func isPGPKeyPacket(data []byte) bool {
	return len(data) > 0 && (data[0]&0xfc == 0x98 || data[0] == 0xc6)
}

func (k *Keys) addArmouredPGP(path, text string) error {
	block, err := armor.Decode(strings.NewReader(text))
	if err != nil {
		return fmt.Errorf("%s holds a damaged OpenPGP key: %w", path, err)
	}
	return k.addPGP(path, block.Body)
}

func (k *Keys) addPGP(path string, packets io.Reader) error {
	entities, err := openpgp.ReadKeyRing(packets)
	if err != nil {
		return fmt.Errorf("%s holds no usable OpenPGP key: %w", path, err)
	}
	k.pgp = append(k.pgp, entities...)
	return nil
}

func (k *Keys) verifyPGP(message io.Reader, armoured []byte) (string, error) {
	packets, issuer, err := readPGPSignature(armoured)
	if err != nil {
		return "", fmt.Errorf("the signature is damaged: %w", err)
	}
	copies := k.pgp.KeysById(issuer)
	if len(copies) == 0 {
		return "", fmt.Errorf("it is signed by the OpenPGP key %016X, %w", issuer, ErrUnknownKey)
	}
	// One file may hold a key as it was before another's copy was revoked.
	for _, key := range copies {
		if key.Entity.Revoked(k.now) || key.Revoked(k.now) {
			return "", fmt.Errorf("the key of %s is revoked", pgpName(key.Entity))
		}
	}
	// The copy that was certified last knows when the key expires.
	newest := slices.MaxFunc(copies, func(a, b openpgp.Key) int { return certified(a).Compare(certified(b)) }).Entity
	strong := []crypto.Hash{crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512, crypto.SHA3_256, crypto.SHA3_512}
	settings := &packet.Config{Time: func() time.Time { return k.now }}
	_, err = openpgp.CheckDetachedSignatureAndHash(openpgp.EntityList{newest}, message, bytes.NewReader(packets), strong, settings)
	switch {
	case err == nil:
		return pgpName(newest), nil
	case errors.Is(err, pgperrors.ErrKeyRevoked):
		return "", fmt.Errorf("the key of %s is revoked", pgpName(newest))
	case errors.Is(err, pgperrors.ErrKeyExpired):
		return "", fmt.Errorf("the key of %s has expired, or this host's clock is behind", pgpName(newest))
	case errors.Is(err, pgperrors.ErrSignatureExpired):
		return "", fmt.Errorf("the signature of %s has expired, or this host's clock is behind", pgpName(newest))
	}
	return "", fmt.Errorf("%w (%w)", errMismatch, err)
}

func certified(key openpgp.Key) time.Time {
	if key.SelfSignature == nil {
		return time.Time{}
	}
	return key.SelfSignature.CreationTime
}

func readPGPSignature(armoured []byte) (packets []byte, issuer uint64, err error) {
	block, err := armor.Decode(bytes.NewReader(armoured))
	if err != nil {
		return nil, 0, err
	}
	if packets, err = io.ReadAll(block.Body); err != nil {
		return nil, 0, err
	}
	first, err := packet.Read(bytes.NewReader(packets))
	if err != nil {
		return nil, 0, err
	}
	signature, ok := first.(*packet.Signature)
	if !ok || signature.IssuerKeyId == nil {
		return nil, 0, errors.New("it names no key")
	}
	return packets, *signature.IssuerKeyId, nil
}

func pgpName(entity *openpgp.Entity) string {
	name := fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint)
	if identity := entity.PrimaryIdentity(); identity != nil {
		return identity.Name + " (" + name + ")"
	}
	return name
}
