package nixstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"pinch/internal/system"
	"pinch/nix/store"
)

// Add makes valid what an evaluation made.
func (s *Store) Add(w system.Writer, object *store.Object) error {
	if err := s.protect(w, object.Path); err != nil {
		return err
	}
	if valid, err := s.isValid(object.Path); valid || err != nil {
		return err
	}
	for _, reference := range object.References {
		if _, err := s.Realise(w, reference); err != nil {
			return err
		}
	}
	_, err := s.install(w, []string{object.Path}, func(missing []string) ([]*store.Info, error) {
		if len(missing) == 0 {
			return nil, nil
		}
		info, err := s.copyIn(object)
		return []*store.Info{info}, err
	})
	return err
}

func (s *Store) copyIn(object *store.Object) (info *store.Info, err error) {
	info = &store.Info{Path: object.Path, References: object.References, ContentAddress: object.ContentAddress()}
	archive, pipe := io.Pipe()
	defer pipe.Close()
	unpacked := make(chan error, 1)
	go func() {
		err := s.unpack(object.Path, archive, newUnpacker())
		archive.CloseWithError(err)
		unpacked <- err
	}()
	// The evaluator may run a filter meanwhile, so the writing stays on its goroutine.
	info.Hash, err = store.HashOf("sha256", func(hasher io.Writer) error {
		return object.WriteArchive(io.MultiWriter(hasher, pipe, counter{&info.Size}))
	})
	pipe.CloseWithError(err)
	if unpacking := <-unpacked; !errors.Is(unpacking, err) {
		err = errors.Join(err, unpacking)
	}
	if err == nil && object.Method == store.Recursive && !bytes.Equal(info.Hash.Digest, object.Hash.Digest) {
		err = fmt.Errorf("it changed while it was copied to %s", object.Path)
	}
	return info, err
}

type counter struct{ total *int64 }

func (c counter) Write(p []byte) (int, error) {
	*c.total += int64(len(p))
	return len(p), nil
}
