package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Sink takes what an archive holds. Each path comes once, and after its folder.
type Sink interface {
	// File must read all of content.
	File(path string, executable bool, content io.Reader) error
	Link(path, target string) error
	// Folder must call fill, which hands over the entries.
	Folder(path string, fill func() error) error
}

// longestArchivePath is PATH_MAX. It also bounds the reader's recursion.
const longestArchivePath = 4096

// ReadArchive gives a sink the content of a NAR, as the path root. It accepts
// only the one canonical form, so no entry can lie outside root or replace another.
func ReadArchive(from io.Reader, root string, sink Sink) error {
	r := &archiveReader{in: bufio.NewReaderSize(from, 16<<10), sink: sink, root: root}
	r.expect(archiveMagic)
	if r.node(""); errors.Is(r.err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if r.err != nil {
		return r.err
	}
	if _, r.err = r.in.ReadByte(); errors.Is(r.err, io.EOF) {
		return nil
	}
	r.refuse("has data after its end")
	return r.err
}

// archiveReader keeps its first error, and reads nothing after it.
type archiveReader struct {
	in   *bufio.Reader
	sink Sink
	root string
	err  error
}

func (r *archiveReader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("the archive "+format, args...)
	}
}

// take returns the next bytes, which are good until the next read.
func (r *archiveReader) take(n int) (data []byte) {
	if r.err == nil {
		data, r.err = r.in.Peek(n)
	}
	if r.err != nil {
		return make([]byte, n)
	}
	_, r.err = r.in.Discard(n)
	return data
}

func (r *archiveReader) length(most uint64) uint64 {
	n := binary.LittleEndian.Uint64(r.take(8))
	if n > most {
		r.refuse("is malformed: a length of %d", n)
		return 0
	}
	return n
}

func (r *archiveReader) pad(length uint64) {
	for _, b := range r.take(int(-length & 7)) {
		if b != 0 {
			r.refuse("is malformed: its padding is not zero")
		}
	}
}

func (r *archiveReader) text() string {
	n := r.length(longestArchivePath)
	text := string(r.take(int(n)))
	r.pad(n)
	return text
}

func (r *archiveReader) expect(words ...string) {
	for _, word := range words {
		r.match(r.text(), word)
	}
}

func (r *archiveReader) match(found, word string) {
	if found != word {
		r.refuse("is malformed: %.40q stands in place of %q", found, word)
	}
}

func (r *archiveReader) node(path string) {
	r.expect("(", "type")
	switch kind := r.text(); {
	case r.err != nil:
	case kind == "regular":
		r.file(path)
		r.expect(")")
	case kind == "symlink":
		r.expect("target")
		if target := r.text(); r.err == nil {
			r.err = r.sink.Link(r.root+path, target)
		}
		r.expect(")")
	case kind == "directory":
		r.err = r.sink.Folder(r.root+path, func() error { return r.entries(path) })
	default:
		r.refuse("is malformed: the file type %.40q", kind)
	}
}

func (r *archiveReader) file(path string) {
	word := r.text()
	executable := word == "executable"
	if executable {
		r.expect("")
		word = r.text()
	}
	r.match(word, "contents")
	size := r.length(1 << 62)
	if r.err != nil {
		return
	}
	content := &io.LimitedReader{R: r.in, N: int64(size)}
	if r.err = r.sink.File(r.root+path, executable, content); r.err == nil && content.N > 0 {
		r.err = io.EOF
	}
	r.pad(size)
}

func (r *archiveReader) entries(folder string) error {
	for previous := ""; r.err == nil; {
		word := r.text()
		if word == ")" {
			break
		}
		r.match(word, "entry")
		r.expect("(", "name")
		name := r.text()
		switch {
		case name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00"):
			r.refuse("has an entry named %q", name)
		case name == previous:
			r.refuse("has the entry %q twice", name)
		case name < previous:
			r.refuse("is not sorted: %q follows %q", name, previous)
		case len(folder)+len(name) >= longestArchivePath:
			r.refuse("has a path longer than %d bytes", longestArchivePath)
		}
		r.expect("node")
		r.node(folder + "/" + name)
		r.expect(")")
		previous = name
	}
	return r.err
}
