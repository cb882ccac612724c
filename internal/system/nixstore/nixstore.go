// Package nixstore changes a local Nix store, with no Nix on the host. It keeps
// to Nix's database, locks and roots, so Nix may run at the same time.
package nixstore

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	"golang.org/x/sys/unix"

	"pinch/fileserver/nixcache"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/nixconf"
	"pinch/internal/value"
	"pinch/nix/store"
)

// StateDir holds the database, the roots and the profiles.
const StateDir = "/nix/var/nix"

// Store is one use of a store, by one goroutine. What it substitutes or adds
// is safe from any collector until Close.
type Store struct {
	// Root is the folder that holds "nix".
	Root     string
	Settings nixconf.Settings
	opts     *value.Dict

	// db is nil until it is needed, and for as long as there is no store.
	db     *database
	caches *nixcache.Caches
	// writableDir leads to the store's folder, once prepare has run.
	writableDir string
	tempRoots   *os.File
	// held are the locks and mounts that last until Close.
	held []*os.File
}

// Open returns the store at an address, which need not exist yet. opts is the
// configuration, for its proxy, and conf and overrides are those of nixconf.Load.
func Open(h *system.Host, address string, opts, conf, overrides *value.Dict) (s *Store, err error) {
	s = &Store{opts: opts}
	if s.Settings, err = nixconf.Load(h, conf, overrides); err != nil {
		return nil, err
	}
	if address == "auto" {
		address = cmp.Or(s.Settings["store"], address)
	}
	s.Root, err = rootOf(address)
	return s, err
}

func rootOf(address string) (string, error) {
	place, query, _ := strings.Cut(address, "?")
	parameters, err := url.ParseQuery(query)
	root := strings.TrimPrefix(place, "local://")
	switch root {
	case "", "auto", "local", "daemon", "unix://", "unix://" + StateDir + "/daemon-socket/socket": // The daemon serves the same store, under the same locks.
		root = cmp.Or(parameters.Get("root"), "/")
		parameters.Del("root")
	}
	if err != nil || len(parameters) > 0 || !filepath.IsAbs(root) {
		return "", fmt.Errorf("pinch does not implement the Nix store '%s'; it has auto, local, daemon, /FOLDER and local?root=/FOLDER, and dummy:// for an evaluation", address)
	}
	return filepath.Clean(root), nil
}

// Close gives up the store's locks and temporary roots.
func (s *Store) Close() (err error) {
	if s.caches != nil {
		s.caches.Close()
	}
	if s.db != nil {
		err = s.db.close()
	}
	if s.tempRoots != nil {
		err = errors.Join(err, os.Remove(s.tempRoots.Name()), s.tempRoots.Close())
	}
	for _, file := range s.held {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Real returns where a path of the store's own host is on this one.
func (s *Store) Real(path string) string { return filepath.Join(s.Root, path) }

// resolved returns a path without symlinks, as far as it exists.
func resolved(path string) string {
	plain, _ := securejoin.SecureJoin("/", path)
	return cmp.Or(plain, path)
}

// CheckForNix returns an error if Nix itself would not open the store.
func (s *Store) CheckForNix() error {
	if dir := s.Real(store.Dir); resolved(dir) != filepath.Join(resolved(s.Root), store.Dir) && !s.Settings.Bool("allow-symlinked-store") {
		return fmt.Errorf("%s leads through a symlink, which Nix refuses; use a bind mount, or set allow-symlinked-store", dir)
	}
	return nil
}

func (s *Store) state(names ...string) string {
	return filepath.Join(s.Root, StateDir, filepath.Join(names...))
}

// Place returns where a profile or a root is. One under /nix/var/nix moves with the store.
func (s *Store) Place(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%q is not an absolute path", path)
	}
	if path = filepath.Clean(path); files.Within(StateDir, path) {
		return s.Real(path), nil
	}
	if files.Within(store.Dir, path) || files.Within(s.Real(store.Dir), path) {
		return "", fmt.Errorf("%s is inside the Nix store, where no link can be made", path)
	}
	return path, nil
}

// HasFile reports whether a path in the store leads to a regular file.
func (s *Store) HasFile(h *system.Host, path string) bool {
	onDisk, err := securejoin.SecureJoin(s.Root, path)
	return err == nil && files.IsFile(h, onDisk)
}

// foreseen is a path that a dry run would have substituted.
type foreseen struct{ references []string }

// Has reports whether a path is valid, or in a dry run would be.
func (s *Store) Has(h *system.Host, path string) (bool, error) {
	if _, ok := system.Expected[foreseen](h.Forecast, s.Real(path)); ok {
		return true, nil
	}
	if err := s.observe(); err != nil {
		return false, err
	}
	return s.isValid(path)
}

// isValid also looks at the disk, so that a path which someone removed is substituted again.
func (s *Store) isValid(path string) (bool, error) {
	if _, err := os.Lstat(s.Real(path)); s.db == nil || files.IsAbsent(err) {
		return false, nil
	}
	return s.db.has(path)
}

// observe opens the database for reading, if there is one.
func (s *Store) observe() error {
	if s.db != nil {
		return nil
	}
	exists, err := s.checkSchema()
	if exists && err == nil {
		s.db, err = openDatabase(s.state("db/db.sqlite"), "")
	}
	return err
}

const schemaVersion = "10"

// checkSchema also wants the right to write, which even a reader of SQLite's log needs.
func (s *Store) checkSchema() (exists bool, err error) {
	if errors.Is(unix.Access(s.state("db"), unix.W_OK), unix.EACCES) {
		return false, fmt.Errorf("this user does not own the Nix store at %s, and pinch does not go through nix-daemon", s.Real("/nix"))
	}
	text, err := os.ReadFile(s.state("db/schema"))
	if files.IsAbsent(err) {
		return false, nil
	}
	if version := strings.TrimSpace(string(text)); err == nil && version != schemaVersion {
		err = fmt.Errorf("%s gives the schema %.20q, and pinch knows only %s, so it leaves this store alone", s.state("db/schema"), version, schemaVersion)
	}
	return true, err
}

func folderAttrs() files.Attrs { return files.Attrs{}.WithMode(0o755) }

// prepare opens the store for writing, and creates it if there is none.
func (s *Store) prepare(w system.Writer) (err error) {
	if s.writableDir != "" {
		return nil
	}
	if _, err := s.checkSchema(); err != nil {
		return err
	}
	for _, folder := range []string{s.Real(store.Dir), s.state("db"), s.state("temproots"), s.state("gcroots"), s.state("profiles")} {
		if err := files.MakeDirs(w, folder, folderAttrs()); err != nil {
			return err
		}
	}
	if err := s.openForWriting(w); err != nil {
		return err
	}
	s.writableDir, err = s.writableView()
	return err
}

// openForWriting holds Nix's big lock, which keeps an upgrade of the schema away until Close.
func (s *Store) openForWriting(w system.Writer) error {
	lock, err := openLock(s.state("db/big-lock"))
	if err != nil {
		return err
	}
	s.held = append(s.held, lock)
	if err := waitForLock(w.Host(), lock, unix.LOCK_SH); err != nil {
		return err
	}
	exists, err := s.checkSchema()
	if err == nil && !exists {
		err = s.create(w, lock)
	}
	if err != nil {
		return err
	}
	db, err := openDatabase(s.state("db/db.sqlite"), s.pragmas())
	if err != nil {
		return err
	}
	if s.db != nil {
		err = s.db.close()
	}
	s.db = db
	return err
}

func (s *Store) pragmas() string {
	if s.Settings.Bool("fsync-metadata") {
		return "pragma foreign_keys = on; pragma synchronous = normal"
	}
	return "pragma foreign_keys = on; pragma synchronous = off"
}

// create writes the schema's number last, so a store that has it is whole.
func (s *Store) create(w system.Writer, bigLock *os.File) error {
	exists := func() bool { return files.Exists(w.Host(), s.state("db/schema")) }
	// Whoever creates it first keeps a shared lock for as long as it runs.
	err := waitUntil(w.Host(), bigLock.Name(), func() (bool, error) {
		if exists() {
			return true, nil
		}
		return tryLock(bigLock, unix.LOCK_EX)
	})
	if err == nil && !exists() {
		if err = createDatabase(s.state("db/db.sqlite"), s.Settings.Bool("use-sqlite-wal")); err == nil {
			err = files.Write(w, s.state("db/schema"), files.Text(schemaVersion), files.Attrs{}.WithMode(0o644))
		}
	}
	if err != nil {
		return err
	}
	return waitForLock(w.Host(), bigLock, unix.LOCK_SH)
}

// writableView gets past the read-only mount that NixOS puts on its store,
// with a copy of the mount that no other process sees.
func (s *Store) writableView() (string, error) {
	dir := s.Real(store.Dir)
	if !errors.Is(unix.Access(dir, unix.W_OK), unix.EROFS) {
		return dir, nil
	}
	fd, err := unix.OpenTree(unix.AT_FDCWD, dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err == nil {
		s.held = append(s.held, os.NewFile(uintptr(fd), dir))
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	}
	if err != nil {
		return "", fmt.Errorf("%s is read-only, and a writable mount of it failed: %w", dir, err)
	}
	return fmt.Sprintf("/proc/self/fd/%d", fd), nil
}

// writable returns the name through which a store path is changed.
func (s *Store) writable(path string) string {
	return s.writableDir + strings.TrimPrefix(path, store.Dir)
}
