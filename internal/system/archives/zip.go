package archives

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system/files"
)

// ErrNeedsPassword is the failure to read an encrypted zip archive with no password.
var ErrNeedsPassword = errors.New("it is password-protected, but no password was specified")

const (
	encryptedFlag  = 1
	descriptorFlag = 8
	bzip2Method    = 12
)

func eachInZip(r io.Reader, size int64, password string, visit visitor) error {
	random, ok := r.(io.ReaderAt)
	if !ok {
		data, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		random = bytes.NewReader(data)
	}
	archive, err := zip.NewReader(random, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("it is damaged, or no zip archive: %w", err)
	}
	archive.RegisterDecompressor(bzip2Method, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	for _, entry := range archive.File {
		open := entry.Open
		if entry.Flags&encryptedFlag != 0 {
			open = func() (io.ReadCloser, error) { return decrypt(entry, password) }
		}
		m, err := zipMember(entry, open)
		if err == nil {
			err = visit(m, open)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func zipMember(entry *zip.File, open func() (io.ReadCloser, error)) (*Member, error) {
	m := &Member{Name: entry.Name, Kind: files.Regular, Size: int64(entry.UncompressedSize64)} //nolint:gosec // A negative size is refused.
	bits := entry.ExternalAttrs >> 16
	if bits != 0 {
		m.Mode = new(files.Mode(bits & 0o7777))
	}
	switch kind := files.Kind(bits & unix.S_IFMT); {
	case kind == files.Folder || strings.HasSuffix(entry.Name, "/"):
		m.Kind = files.Folder
	case kind == files.Link:
		r, err := open()
		if err != nil {
			return nil, err
		}
		defer r.Close()
		target, err := io.ReadAll(io.LimitReader(r, unix.PathMax))
		m.Kind, m.Target = files.Link, string(target)
		return m, err
	}
	return m, nil
}

// decrypt reads an entry that has zip's traditional encryption.
func decrypt(entry *zip.File, password string) (io.ReadCloser, error) {
	if password == "" {
		return nil, ErrNeedsPassword
	}
	raw, err := entry.OpenRaw()
	if err != nil {
		return nil, err
	}
	var plain io.Reader = newCipher(raw, password)
	var header [12]byte
	if _, err := io.ReadFull(plain, header[:]); err != nil {
		return nil, err
	}
	check := byte(entry.CRC32 >> 24)
	if entry.Flags&descriptorFlag != 0 {
		check = byte(entry.ModifiedTime >> 8)
	}
	switch {
	case entry.Method != zip.Store && entry.Method != zip.Deflate:
		return nil, zip.ErrAlgorithm
	case header[len(header)-1] != check:
		return nil, errors.New("the password is wrong")
	case entry.Method == zip.Deflate:
		plain = flate.NewReader(plain)
	}
	return io.NopCloser(&summed{Reader: io.LimitReader(plain, int64(entry.UncompressedSize64)), want: entry.CRC32}), nil //nolint:gosec // See zipMember.
}

type cipher struct {
	io.Reader
	keys [3]uint32
}

func newCipher(r io.Reader, password string) *cipher {
	c := &cipher{r, [3]uint32{0x12345678, 0x23456789, 0x34567890}}
	for _, b := range []byte(password) {
		c.absorb(b)
	}
	return c
}

//nolint:gosec // The cipher is defined on truncated numbers.
func (c *cipher) absorb(b byte) {
	step := func(sum uint32, b byte) uint32 { return sum>>8 ^ crc32.IEEETable[byte(sum)^b] }
	c.keys[0] = step(c.keys[0], b)
	c.keys[1] = (c.keys[1]+c.keys[0]&0xff)*134775813 + 1
	c.keys[2] = step(c.keys[2], byte(c.keys[1]>>24))
}

func (c *cipher) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	for i := range p[:n] {
		t := c.keys[2] | 2
		p[i] ^= byte(t * (t ^ 1) >> 8) //nolint:gosec // See absorb.
		c.absorb(p[i])
	}
	return n, err
}

// summed fails at its end unless it had the wanted checksum.
type summed struct {
	io.Reader
	sum, want uint32
}

func (s *summed) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if s.sum = crc32.Update(s.sum, crc32.IEEETable, p[:n]); errors.Is(err, io.EOF) && s.sum != s.want {
		err = zip.ErrChecksum
	}
	return n, err
}
