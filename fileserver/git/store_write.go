package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"
)

// objects finds an object by its ID.
type objects func(id objectID) (*object, error)

// orElse looks in other for what o cannot give.
func (o objects) orElse(other objects) objects {
	return func(id objectID) (*object, error) {
		if found, err := o(id); err == nil {
			return found, nil
		}
		return other(id)
	}
}

// storeWriter writes a new store beside the old one.
type storeWriter struct {
	file   *os.File
	buffer *bufio.Writer
	offset int64
	rows   [][]byte
	// whole holds the objects that are written with all that they need.
	whole map[objectID]bool
	held  []held
}

// newStoreWriter needs the lock. Its file has a fixed name, so the next fetch
// clears away what a killed one left.
func newStoreWriter(path string) (*storeWriter, error) {
	file, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	w := &storeWriter{file: file, buffer: bufio.NewWriterSize(file, 256<<10), offset: int64(len(storeMagic)), whole: map[objectID]bool{}}
	_, err = w.buffer.WriteString(storeMagic)
	return w, err
}

func (w *storeWriter) hold(ctx context.Context, from objects, h held) error {
	err := w.add(ctx, from, h.id, 0)
	if err == nil {
		w.held = append(w.held, h)
	}
	return err
}

const deepestTree = 2048

func (w *storeWriter) add(ctx context.Context, from objects, id objectID, depth int) error {
	if w.whole[id] || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if depth > deepestTree {
		return fmt.Errorf("its folders are nested more than %d deep", deepestTree)
	}
	o, err := from(id)
	if err != nil {
		return err
	}
	if o.kind != plumbing.BlobObject {
		data, err := o.bytes()
		if err != nil {
			return err
		}
		links, err := linksOf(o.kind, data)
		for _, link := range links {
			if err == nil {
				err = w.add(ctx, from, link, depth+1)
			}
		}
		if err != nil {
			return err
		}
	}
	return w.write(id, o)
}

func (w *storeWriter) write(id objectID, o *object) error {
	r, err := o.reader()
	if err != nil {
		return err
	}
	defer r.Close()
	sum, start := newObjectHash(o.kind, o.size), w.offset
	written, err := w.buffer.ReadFrom(io.TeeReader(r, sum))
	if w.offset += written; err != nil {
		return err
	}
	if objectID(sum.Sum(nil)) != id {
		return fmt.Errorf("the object %s is damaged", id)
	}
	row := append(append(make([]byte, 0, rowLength), id[:]...), byte(o.kind))
	w.rows = append(w.rows, binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(row, uint64(start)), uint64(o.size)))
	w.whole[id] = true
	return nil
}

// commit gives the new store its name. It syncs, since a host that is offline
// after a power cut cannot fetch again.
func (w *storeWriter) commit(path string) error {
	slices.SortFunc(w.rows, bytes.Compare)
	tables := bytes.Join(w.rows, nil)
	for _, h := range w.held {
		tables = fmt.Appendf(tables, "%s %s\n", h.id, h.key)
	}
	tables = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(tables, uint64(w.offset)), uint64(len(w.rows)))
	_, _ = w.buffer.Write(binary.BigEndian.AppendUint32(tables, crc32.ChecksumIEEE(tables))) // Flush reports a failure.
	if err := errors.Join(w.buffer.Flush(), w.file.Sync()); err != nil {
		return err
	}
	return os.Rename(w.file.Name(), path)
}

// close removes a store that was not committed.
func (w *storeWriter) close() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}

// lockFolder waits for other runs. The lock ends with the process, so a killed
// run leaves none behind.
func lockFolder(ctx context.Context, folder string) (io.Closer, error) {
	lock, err := os.Open(folder)
	for err == nil {
		if err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return lock, nil
		}
		if errors.Is(err, unix.EWOULDBLOCK) {
			time.Sleep(10 * time.Millisecond)
			err = context.Cause(ctx)
		}
	}
	_ = lock.Close()
	return nil, err
}
