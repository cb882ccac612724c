package archives

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"pinch/internal/system/files"
)

const (
	bufferSize = 64 << 10
	// mostWindowBytes bounds the memory that a header can demand. It is twice what
	// the zstd program accepts by default, and four times what "xz -9" asks for.
	mostWindowBytes = 256 << 20
)

// decompress knows the compression by the first bytes, whatever the file's name says.
func decompress(compressed io.Reader) (io.ReadCloser, error) {
	r := bufio.NewReaderSize(compressed, bufferSize)
	head, _ := r.Peek(262) // A shorter file matches nothing, and fails as a tar.
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case bytes.HasSuffix(head, []byte("ustar")):
	case starts("\x1f\x8b"):
		return gzip.NewReader(r)
	case starts("BZh"):
		return io.NopCloser(bzip2.NewReader(r)), nil
	case starts("\xfd7zXZ\x00"):
		plain, err := xz.ReaderConfig{DictCap: mostWindowBytes}.NewReader(r)
		return io.NopCloser(plain), err
	case starts("\x5d\x00\x00"):
		plain, err := lzma.ReaderConfig{DictCap: mostWindowBytes}.NewReader(r)
		return io.NopCloser(plain), err
	case starts("\x28\xb5\x2f\xfd"):
		plain, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostWindowBytes))
		if err != nil {
			return nil, err
		}
		return plain.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

func eachInTar(compressed io.Reader, limit int64, visit visitor) error {
	plain, err := decompress(compressed)
	if err != nil {
		return err
	}
	defer plain.Close()
	entries := tar.NewReader(plain)
	open := func() (io.ReadCloser, error) { return io.NopCloser(entries), nil }
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes after the last entry. Padding after that is harmless.
			if _, err = io.Copy(io.Discard, io.LimitReader(plain, limit)); errors.Is(err, gzip.ErrHeader) {
				return nil
			}
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return fmt.Errorf("it is damaged, or no tar archive: %w", err)
		}
		if m := tarMember(header); m != nil {
			if err := visit(m, open); err != nil {
				return err
			}
		}
	}
}

func tarMember(h *tar.Header) *Member {
	m := &Member{
		Name: h.Name, Kind: files.Regular, Size: h.Size, Mode: new(files.Mode(h.Mode & 0o7777)), Modified: h.ModTime,
		hasOwner: true, uid: h.Uid, gid: h.Gid, user: h.Uname, group: h.Gname,
	}
	switch h.Typeflag {
	case tar.TypeXGlobalHeader, 'V':
		return nil
	case tar.TypeDir, 'D':
		m.Kind = files.Folder
	case tar.TypeSymlink:
		m.Kind, m.Target = files.Link, h.Linkname
	case tar.TypeLink:
		m.LinkedTo = h.Linkname
	case tar.TypeFifo:
		m.Kind = files.Pipe
	case tar.TypeChar:
		m.Kind = files.CharDevice
	case tar.TypeBlock:
		m.Kind = files.BlockDevice
	}
	return m
}
