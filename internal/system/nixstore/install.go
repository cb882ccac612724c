package nixstore

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/nix/store"
)

// unpack writes the archive of a path to a name beside it. That name has the
// same digits, so a collector spares it while the path is protected, and takes
// it after a crash.
func (s *Store) unpack(path string, archive io.Reader, sink store.Sink) error {
	if _, err := remove(s.staging(path)); err != nil {
		return err
	}
	return store.ReadArchive(archive, s.staging(path), sink)
}

func (s *Store) staging(path string) string {
	return s.writableDir + "/" + store.HashPart(path) + "-pinch-unpacking"
}

// install makes protected paths valid: all of them, or none. Under their
// locks, it has produce unpack those that are still not valid.
func (s *Store) install(w system.Writer, paths []string, produce func(missing []string) ([]*store.Info, error)) (missing []string, err error) {
	for _, path := range slices.Sorted(slices.Values(paths)) { // One order for all, so none wait for each other.
		lock, err := lockPath(w.Host(), s.writable(path))
		if err != nil {
			return nil, err
		}
		if valid, err := s.isValid(path); valid || err != nil {
			if retire(lock); err != nil {
				return nil, err
			}
			continue
		}
		defer retire(lock)
		missing = append(missing, path)
	}
	s.reserve()
	infos, err := produce(missing)
	if err == nil {
		err = s.commit(infos)
	}
	if err == nil {
		return missing, nil
	}
	for _, path := range missing {
		_, cleaning := remove(s.staging(path))
		err = errors.Join(err, cleaning)
	}
	return nil, err
}

func (s *Store) commit(infos []*store.Info) (err error) {
	var arrivals []arrival
	defer func() {
		for i := 0; err != nil && i < len(arrivals); i++ {
			_, cleaning := remove(s.writable(arrivals[i].Path))
			err = errors.Join(err, cleaning)
		}
	}()
	for _, info := range infos {
		next := arrival{Info: info}
		if strings.HasSuffix(info.Path, ".drv") {
			text, err := os.ReadFile(s.staging(info.Path))
			if err != nil {
				return fmt.Errorf("%s is no derivation: %w", info.Path, err)
			}
			next.outputs = store.DerivationOutputs(string(text))
		}
		if _, err := remove(s.writable(info.Path)); err != nil {
			return err
		}
		if err := os.Rename(s.staging(info.Path), s.writable(info.Path)); err != nil {
			return err
		}
		arrivals = append(arrivals, next)
	}
	if s.Settings.Bool("fsync-store-paths") || s.Settings.Bool("sync-before-registering") {
		if err := syncFileSystem(s.writableDir); err != nil {
			return err
		}
	}
	return s.db.register(arrivals)
}
