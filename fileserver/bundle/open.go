package bundle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"

	"filippo.io/age"
	"golang.org/x/crypto/ssh"

	"pinch/fileserver"
	"pinch/internal/trust"
)

// Bundle is one that is open, and whose every byte has been checked.
type Bundle struct {
	States *Archive
	// SignedBy is the key that signed it, if any. Signer names its owner, if the key is trusted.
	SignedBy ssh.PublicKey
	Signer   string
}

// Open checks a bundle. Unless keys is nil, one of them must have signed it.
// Messages call it name.
func Open(name string, file io.ReaderAt, size int64, keys *trust.Keys) (*Bundle, error) {
	end, err := readTrailer(file, size)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	content := io.NewSectionReader(file, 0, end.signed)
	if keys == nil {
		_, err = io.CopyBuffer(sum, content, make([]byte, blockSize))
	} else {
		content, err = freeze(content, sum)
	}
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(sum.Sum(nil), end.digest) {
		return nil, errors.New("it has been changed or damaged: its checksum does not fit its content")
	}
	b := &Bundle{}
	if err := b.checkSignature(io.NewSectionReader(file, end.signed, size-trailerLength-end.signed), end.digest, keys); err != nil {
		return nil, err
	}
	b.States, err = openArchive(name, content, b.Signer != "")
	return b, err
}

func (b *Bundle) checkSignature(section *io.SectionReader, digest []byte, keys *trust.Keys) error {
	const longestSignature = 32 << 10
	switch {
	case section.Size() == 0 && keys != nil:
		return errors.New("it is not signed")
	case section.Size() == 0:
		return nil
	case section.Size() > longestSignature:
		return errors.New("the signature is damaged")
	}
	signature, err := io.ReadAll(section)
	if err == nil {
		b.SignedBy, err = trust.CheckSSHDigest(digest, signature, Namespace)
	}
	if err == nil && keys != nil {
		b.Signer, err = keys.SSHSigner(b.SignedBy, Namespace)
	}
	return err
}

// ErrSealed says that the pillar is encrypted, and no identity was given.
var ErrSealed = errors.New("its pillar is encrypted")

// Pillar decrypts the pillar into memory, if need be. It returns an empty one if the bundle has none.
func (b *Bundle) Pillar(identities []age.Identity) (*Archive, error) {
	name := pillarName
	if b.States.files[sealedName] != nil {
		if name = sealedName; len(identities) == 0 {
			return nil, ErrSealed
		}
	} else if b.States.files[pillarName] == nil {
		return &Archive{}, nil
	}
	data, err := b.States.read(name)
	if err == nil && name == sealedName {
		var plain io.Reader
		if plain, err = age.Decrypt(bytes.NewReader(data), identities...); err == nil {
			data, err = io.ReadAll(plain)
		}
	}
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, errors.New("its pillar is encrypted to another identity")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read its pillar: %w", err)
	}
	return openArchive(b.States.name+"/"+pillarName, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), b.Signer != "")
}

// DownloadName is what a bundle calls a download. It gives away no password or
// token, and is the same with or without a login in the URL.
func DownloadName(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		parsed.User = nil
		address = parsed.String()
	}
	return fmt.Sprintf("%s/%x", downloadsFolder, sha256.Sum256([]byte(address)))
}

// Download returns the download that the bundle holds for a URL, or nil.
func (b *Bundle) Download(address string) *fileserver.File {
	file, _ := fileserver.Of("", b.States.root(mount{Folder: "."})).Find("", DownloadName(address))
	return file
}

const blockSize = 64 << 10

// frozen reads a file as it was when its signature was checked, or fails.
// Whoever can write to the file could otherwise change it during the run.
type frozen struct {
	file *io.SectionReader
	sums [][sha256.Size]byte

	mu    sync.Mutex
	block []byte
	// number says which block that is, from 1.
	number int64
}

func freeze(file *io.SectionReader, whole io.Writer) (*io.SectionReader, error) {
	f := &frozen{file: file, block: make([]byte, blockSize)}
	for offset := int64(0); offset < file.Size(); offset += blockSize {
		if err := f.load(offset); err != nil {
			return nil, err
		}
		f.sums = append(f.sums, sha256.Sum256(f.block))
		_, _ = whole.Write(f.block) // A hash never fails.
	}
	return io.NewSectionReader(f, 0, file.Size()), nil
}

func (f *frozen) load(offset int64) error {
	f.block, f.number = f.block[:min(blockSize, f.file.Size()-offset)], 0
	if n, err := f.file.ReadAt(f.block, offset); n < len(f.block) {
		return err
	}
	return nil
}

func (f *frozen) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at < 0 || at >= f.file.Size() {
			return n, io.EOF
		}
		if i := at / blockSize; f.number != i+1 {
			if f.load(i*blockSize) != nil || sha256.Sum256(f.block) != f.sums[i] {
				return n, errors.New("the bundle has changed since its signature was checked")
			}
			f.number = i + 1
		}
		n += copy(p[n:], f.block[at%blockSize:])
	}
	return n, nil
}
