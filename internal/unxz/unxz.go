// Package unxz decompresses xz quickly, for a caller that checks the content by
// a hash of its own. It passes over the format's checksums.
package unxz

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

var (
	errCorrupt = errors.New("the xz data is corrupt")
	errFilter  = errors.New("the xz data uses a filter other than LZMA2")
	errTooLong = errors.New("the xz data holds more than it should")
)

const (
	streamMagic = "\xfd7zXZ\x00"
	// A stream's header and its footer are as long as each other.
	headerSize  = 12
	lzma2Filter = 0x21
	// largestChunk is the most that one chunk of LZMA2 unpacks to.
	largestChunk = 2 << 20
)

// Reader is the content of one or more xz streams.
type Reader struct {
	in *bufio.Reader
	// offset counts what was taken from in, since parts are padded to four bytes.
	offset int64
	// allowed is how much more content there may be.
	allowed int64
	// step reads the next part of the input.
	step      func() error
	err       error
	checkSize int
	unread    []byte
	*lzma
}

var decoders = sync.Pool{New: func() any { return new(lzma) }}

// NewReader returns a reader that fails after limit bytes, and never needs more memory than that.
func NewReader(in io.Reader, limit int64) *Reader {
	r := &Reader{in: bufio.NewReader(in), allowed: limit, lzma: decoders.Get().(*lzma)}
	r.step = r.startStream
	return r
}

// Close frees the reader's memory for the next one.
func (r *Reader) Close() error {
	if r.lzma != nil {
		decoders.Put(r.lzma)
	}
	r.lzma, r.unread, r.err = nil, nil, io.ErrClosedPipe
	return nil
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.step()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *Reader) fill(p []byte) error {
	n, err := io.ReadFull(r.in, p)
	if r.offset += int64(n); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// take returns the next bytes, which are good until the next call.
func (r *Reader) take(n int) ([]byte, error) { return r.input[:n], r.fill(r.input[:n]) }

// byteSource reads the compressed input, also for binary.ReadUvarint.
type byteSource struct{ r *Reader }

func (s byteSource) ReadByte() (byte, error) {
	b, err := s.r.take(1)
	return b[0], err
}

// skipPadded passes over padding, and then n bytes.
func (r *Reader) skipPadded(n int) error {
	_, err := r.take(int(-r.offset&3) + n)
	return err
}

func (r *Reader) startStream() error {
	header, err := r.take(headerSize)
	if err != nil {
		return err
	}
	if string(header[:len(streamMagic)]) != streamMagic || header[6] != 0 || header[7] > 15 {
		return errors.New("the data is not xz")
	}
	if r.checkSize, r.step = 0, r.startBlock; header[7] > 0 {
		r.checkSize = 4 << ((header[7] - 1) / 3)
	}
	return nil
}

func (r *Reader) startBlock() error {
	size, err := byteSource{r}.ReadByte()
	if err != nil {
		return err
	} else if size == 0 {
		return r.endStream()
	}
	header, err := r.take(int(size)*4 + 3)
	if err != nil {
		return err
	}
	flags, rest := header[0], header[1:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint(rest); flags&hasSize != 0 {
			rest = rest[max(n, 0):]
		}
	}
	if flags&0x3f != 0 || len(rest) < 3 || rest[0] != lzma2Filter || rest[1] != 1 || rest[2] > 40 {
		return errFilter
	}
	r.reach = int(min(int64(2|rest[2]&1)<<(rest[2]/2+11), r.allowed, 1<<30))
	r.needsDictionary, r.step = true, r.chunk
	return nil
}

// endStream passes over the index and the footer, and looks for another stream.
func (r *Reader) endStream() error {
	records, err := binary.ReadUvarint(byteSource{r})
	for i := uint64(0); err == nil && i/2 < records; i++ {
		_, err = binary.ReadUvarint(byteSource{r})
	}
	if err == nil {
		err = r.skipPadded(4 + headerSize)
	}
	for r.step = r.startStream; err == nil; {
		var next []byte
		if next, err = r.in.Peek(1); err != nil || next[0] != 0 {
			break
		}
		_, err = r.take(4)
	}
	return err
}

// The first byte of a chunk says what it holds, and from each of these on it also starts something afresh.
const (
	endOfBlock, storedAfresh, stored              = 0, 1, 2
	packed, newState, newProperties, packedAfresh = 0x80, 0xa0, 0xc0, 0xe0
)

func (r *Reader) chunk() error {
	control, err := byteSource{r}.ReadByte()
	switch {
	case err != nil:
		return err
	case control == endOfBlock:
		r.step = r.startBlock
		return r.skipPadded(r.checkSize)
	case control == storedAfresh || control >= packedAfresh:
		r.window, r.needsDictionary, r.needsProperties = r.window[:0], false, true
	case r.needsDictionary || control > stored && control < packed:
		return errCorrupt
	}
	header, err := r.take(2)
	if err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint16(header)) + 1
	if control >= packed {
		size += int(control&0x1f) << 16
	}
	if int64(size) > r.allowed {
		return errTooLong
	}
	start := r.makeRoom(size)
	if control >= packed {
		err = r.unpack(control, start)
	} else {
		err = r.fill(r.window[start:])
	}
	if r.allowed -= int64(size); err == nil {
		r.unread = r.window[start:]
	}
	return err
}

// makeRoom adds size bytes to the window, and returns where they start.
func (r *Reader) makeRoom(size int) (start int) {
	if len(r.window)+size > cap(r.window) {
		// The low four bits of a position choose among probabilities, so they stay.
		kept := r.window[max(0, len(r.window)-r.reach)&^15:]
		wanted := int(min(int64(len(kept))+r.allowed, int64(r.reach+r.reach/8+largestChunk+16)))
		if cap(r.window) < wanted {
			r.window = make([]byte, 0, wanted)
		}
		r.window = append(r.window[:0], kept...)
	}
	start = len(r.window)
	r.window = r.window[:start+size]
	return start
}

func (r *Reader) unpack(control byte, start int) error {
	header, err := r.take(2)
	if err != nil {
		return err
	}
	packedSize := int(binary.BigEndian.Uint16(header)) + 1
	if control >= newProperties {
		properties, err := byteSource{r}.ReadByte()
		if err != nil {
			return err
		}
		r.needsProperties = !r.setProperties(properties)
	}
	if r.needsProperties {
		return errCorrupt
	}
	if control >= newState {
		r.reset()
	}
	if _, err := r.take(packedSize); err != nil {
		return err
	}
	if !r.decode(start, packedSize) {
		return errCorrupt
	}
	return nil
}
