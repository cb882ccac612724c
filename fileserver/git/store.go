package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A store is one file that holds the commits in use, with their files and
// without their history. Nothing in it is compressed, and it is only ever
// replaced whole. docs/git.md gives the format.
const (
	storeMagic = "pinch-git 1\n"
	// A row of the index is an ID, a kind, an offset and a size.
	rowLength = idLength + 1 + 8 + 8
	// The footer is the index's offset, its number of rows, and a checksum.
	footerLength = 8 + 8 + 4
)

var errDamaged = errors.New("the Git cache is damaged")

// held says which object a name stood for when it was fetched.
type held struct {
	key string
	id  objectID
}

// store reads such a file. The zero store is empty.
type store struct {
	file  *os.File
	index []byte
	// held runs from the oldest to the newest.
	held []held
}

// openStore returns an empty store along with any error.
func openStore(path string) (*store, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return &store{}, nil
	}
	if err != nil {
		return &store{}, err
	}
	s := &store{file: file}
	if !s.readTables() {
		_ = file.Close()
		return &store{}, errDamaged
	}
	return s, nil
}

func (s *store) readTables() bool {
	size, _ := s.file.Seek(0, io.SeekEnd)
	magic, footer := make([]byte, len(storeMagic)), make([]byte, footerLength)
	_, _ = s.file.ReadAt(magic, 0) // What is not read stays zero, and is refused below.
	if _, err := s.file.ReadAt(footer, size-footerLength); err != nil || string(magic) != storeMagic {
		return false
	}
	start, rows := binary.BigEndian.Uint64(footer), binary.BigEndian.Uint64(footer[8:])
	if start > uint64(size-footerLength) || rows > (uint64(size-footerLength)-start)/uint64(rowLength) {
		return false
	}
	tables := make([]byte, size-int64(start)-4)
	if _, err := s.file.ReadAt(tables, int64(start)); err != nil || crc32.ChecksumIEEE(tables) != binary.BigEndian.Uint32(footer[16:]) {
		return false
	}
	s.index = tables[:int(rows)*rowLength]
	for line := range strings.Lines(string(tables[len(s.index) : len(tables)-16])) {
		id, key, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		s.held = append(s.held, held{key, plumbing.NewHash(id)})
	}
	return true
}

func (s *store) lookUp(key string) (objectID, bool) {
	for _, h := range s.held {
		if h.key == key {
			return h.id, true
		}
	}
	return objectID{}, false
}

// locate returns an object that has not been checked yet.
func (s *store) locate(id objectID) (plumbing.ObjectType, *io.SectionReader, error) {
	i, found := sort.Find(len(s.index)/rowLength, func(i int) int { return bytes.Compare(id[:], s.index[i*rowLength:][:idLength]) })
	if !found {
		return 0, nil, fmt.Errorf("%w: it lacks the object %s", errDamaged, id)
	}
	row := s.index[i*rowLength+idLength:]
	offset, size := int64(binary.BigEndian.Uint64(row[1:])), int64(binary.BigEndian.Uint64(row[9:]))
	if offset < 0 || size < 0 {
		return 0, nil, errDamaged
	}
	return plumbing.ObjectType(row[0]), io.NewSectionReader(s.file, offset, size), nil
}

func (s *store) has(id objectID) bool {
	_, _, err := s.locate(id)
	return err == nil
}

// mostInMemory is the size from which an object is read as a stream.
const mostInMemory = 4 << 20

// object is a tag, a commit, a tree or a file's content.
type object struct {
	kind plumbing.ObjectType
	size int64
	// data is nil for a big object, which open reads.
	data []byte
	open func() (io.ReadCloser, error)
}

func (o *object) reader() (io.ReadCloser, error) {
	if o.open == nil {
		return io.NopCloser(bytes.NewReader(o.data)), nil
	}
	return o.open()
}

func (o *object) bytes() ([]byte, error) {
	if o.open == nil {
		return o.data, nil
	}
	r, err := o.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// get returns an object only if it has the hash that is its ID. Since every
// ID comes from a checked object, all goes back to the pin or the signature.
func (s *store) get(id objectID) (*object, error) {
	kind, content, err := s.locate(id)
	if err != nil {
		return nil, err
	}
	o := &object{kind: kind, size: content.Size()}
	sum := newObjectHash(kind, o.size)
	if o.size < mostInMemory {
		o.data = make([]byte, o.size)
		_, err = io.ReadFull(content, o.data)
		sum.Write(o.data)
	} else {
		_, err = io.Copy(sum, content)
		o.open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(content, 0, o.size)), nil }
	}
	if err != nil || objectID(sum.Sum(nil)) != id {
		return nil, fmt.Errorf("%w: the object %s has changed", errDamaged, id)
	}
	return o, nil
}
