package nixstore

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/nix/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// archive spells a NAR, right or wrong, from words with spaces between them.
func archive(words string) string {
	var data []byte
	for word := range strings.FieldsSeq("nix-archive-1 " + words) {
		data = append(binary.LittleEndian.AppendUint64(data, uint64(len(word))), word...)
		data = append(data, make([]byte, -len(word)&7)...)
	}
	return string(data)
}

func folderOf(names ...string) string {
	words := "( type directory "
	for _, name := range names {
		words += "entry ( name " + name + " node ( type regular contents text ) ) "
	}
	return archive(words + ")")
}

func pathOf(name string) string { return store.ContentPath(name, store.Text, store.SHA256(name), nil) }

func signingKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(append(make([]byte, ed25519.SeedSize-1), seed))
}

// cache is a folder that is a binary cache.
type cache struct {
	t   *testing.T
	dir string
	// signer is the name in signatures, or "" for none.
	signer string
	key    ed25519.PrivateKey
}

func newCache(t *testing.T, priority int) *cache {
	c := &cache{t, t.TempDir(), "test", signingKey(1)}
	c.write("nix-cache-info", fmt.Sprintf("StoreDir: /nix/store\nPriority: %d\n", priority))
	return c
}

func (c *cache) url() string { return "file://" + c.dir }

func (c *cache) write(name, text string) {
	must(c.t, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o644))
}

func narInfoOf(name string) string { return store.HashPart(pathOf(name)) + ".narinfo" }

func (c *cache) edit(file, old, with string) {
	text, err := os.ReadFile(filepath.Join(c.dir, file))
	must(c.t, err)
	c.write(file, strings.Replace(string(text), old, with, 1))
}

// add takes at most one reference, so that they are sorted.
func (c *cache) add(name, nar, reference string) {
	info := store.Info{Path: pathOf(name), Hash: store.SHA256(nar), Size: int64(len(nar))}
	text := fmt.Sprintf("StorePath: %s\nURL: %s.nar\nCompression: none\nNarHash: sha256:%s\nNarSize: %d\n", info.Path, name, info.Hash.Base32(), info.Size)
	if reference != "" {
		info.References = []string{pathOf(reference)}
		text += "References: " + filepath.Base(pathOf(reference)) + "\n"
	}
	if c.signer != "" {
		text += "Sig: " + c.signer + ":" + base64.StdEncoding.EncodeToString(ed25519.Sign(c.key, []byte(info.Fingerprint()))) + "\n"
	}
	c.write(narInfoOf(name), text)
	c.write(name+".nar", nar)
}

// site is a store in a folder, which knows no caches but the test's.
type site struct {
	t        *testing.T
	host     *system.Host
	root     string
	settings *value.Dict
}

func newSite(t *testing.T, substituters ...string) *site {
	t.Setenv("NIX_CONF_DIR", t.TempDir())
	t.Setenv("NIX_CONFIG", "")
	root := t.TempDir()
	t.Cleanup(func() {
		_, err := remove(root + "/nix")
		must(t, err)
	})
	key := "test:" + base64.StdEncoding.EncodeToString(signingKey(1).Public().(ed25519.PublicKey))
	return &site{t, system.NewHost(t.Context(), &diag.Log{}), root, value.NewDict().Set("substituters", value.StringList(substituters...)).
		Set("trusted-public-keys", value.String(key)).Set("download-attempts", value.Int(2)).Set("fsync-metadata", value.False)}
}

func (s *site) open() *Store {
	opened, err := Open(s.host, s.root, value.NewDict(), nil, s.settings)
	must(s.t, err)
	return opened
}

func (s *site) realiseIn(opened *Store, name string) error {
	_, err := system.Write(s.host, func(w system.Writer) ([]string, error) { return opened.Realise(w, pathOf(name)) })
	return err
}

func (s *site) realise(name string) error {
	opened := s.open()
	defer func() { must(s.t, opened.Close()) }()
	return s.realiseIn(opened, name)
}

// content lists what is on disk, less the database's own files, and what is valid.
func (s *site) content() (names []string) {
	must(s.t, filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if !strings.Contains(path, StateDir+"/db/") {
			names = append(names, path)
		}
		return err
	}))
	opened := s.open()
	defer opened.Close()
	must(s.t, opened.observe())
	valid, _, err := opened.db.graph(false, false)
	must(s.t, err)
	return append(names, fmt.Sprint(valid))
}
