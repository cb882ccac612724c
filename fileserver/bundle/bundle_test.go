package bundle

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"filippo.io/age"

	"pinch/fileserver"
	"pinch/internal/trust"
	"pinch/internal/value"
)

// The fixtures were written by the first release. They are never written again.
func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/format-1/" + name)
	must(t, err)
	return data
}

func trusted(t testing.TB) *trust.Keys {
	keys, err := trust.Load("testdata/format-1/key.pub")
	must(t, err)
	return keys
}

func open(data []byte, keys *trust.Keys) (*Bundle, error) {
	return Open("bundle", bytes.NewReader(data), int64(len(data)), keys)
}

// describeAll reads every file that a server has.
func describeAll(server *fileserver.Server) (text string) {
	for _, env := range server.Envs() {
		entries, _ := server.List(env, ".", true)
		for _, e := range entries {
			text += env + " " + e.Path + " " + e.Target
			if e.IsFile() {
				data, err := e.ReadAll()
				text += fmt.Sprintf(" %v %q %v", e.Info.Mode(), data, err)
			}
			text += "\n"
		}
	}
	return text
}

func TestFormat1Opens(t *testing.T) {
	identities, err := age.ParseIdentities(bytes.NewReader(fixture(t, "identity")))
	must(t, err)
	for _, name := range []string{"plain.pinch", "sealed.pinch"} {
		b, err := open(fixture(t, name), trusted(t))
		must(t, err)
		pillar, err := b.Pillar(identities)
		must(t, err)
		layers, err := pillar.GitPillar(value.Int(0), "", "base")
		must(t, err)
		download, err := b.Download("http://127.0.0.1:8765/payload").ReadAll()
		must(t, err)
		got := describeAll(fileserver.New(b.States)) + describeAll(fileserver.New(pillar)) + describeAll(fileserver.Of("git", layers[0].Root)) +
			fmt.Sprintln(value.Repr(b.States.Options), value.Repr(pillar.Options)) + fmt.Sprintln(layers[0].Root.Revision) + string(download)
		if want := string(fixture(t, "contents")); got != want {
			t.Errorf("%s holds\n%s\nnot\n%s", name, got, want)
		}
	}
}

func TestEveryChangedByteIsRefused(t *testing.T) {
	whole, keys := fixture(t, "plain.pinch"), trusted(t)
	for i := range whole {
		for _, bit := range []byte{0x01, 0x20} {
			changed := bytes.Clone(whole)
			changed[i] ^= bit
			for _, keys := range []*trust.Keys{keys, nil} {
				if _, err := open(changed, keys); err == nil {
					t.Fatalf("it opened with byte %d changed", i)
				}
			}
		}
		if _, err := open(whole[:i], nil); err == nil {
			t.Fatalf("it opened when cut to %d bytes", i)
		}
	}
}

// split returns what a bundle's signature covers, and the signature.
func split(t testing.TB, whole []byte) (signed, signature []byte) {
	end, err := readTrailer(bytes.NewReader(whole), int64(len(whole)))
	must(t, err)
	return whole[:end.signed:end.signed], whole[end.signed : int64(len(whole))-trailerLength]
}

func seal(signed, signature []byte, version int) []byte {
	digest := sha256.Sum256(signed)
	return fmt.Appendf(nil, "%s%s%s", signed, signature, trailer{version, int64(len(signed)), digest[:]})
}

func TestNewChecksumDoesNotReplaceTheSignature(t *testing.T) {
	signed, signature := split(t, fixture(t, "plain.pinch"))
	for want, forged := range map[string][]byte{
		"does not fit":      seal(append([]byte("#!/bin/sh\n"), signed...), signature, Version),
		"is not signed":     seal(signed, nil, Version),
		"needs a newer pin": seal(signed, signature, Version+1),
	} {
		if _, err := open(forged, trusted(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChangeAfterTheCheckIsNoticed(t *testing.T) {
	file := bytes.Repeat([]byte("x"), 3*blockSize+5)
	content, err := freeze(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), io.Discard)
	must(t, err)
	if got, err := io.ReadAll(content); err != nil || !bytes.Equal(got, file) {
		t.Fatal(len(got), err)
	}
	file[blockSize+1] = 'y'
	if _, err := content.ReadAt(make([]byte, 10), blockSize-5); err == nil {
		t.Error("it read the changed file")
	}
}

// FuzzOpen also seals each input, since otherwise the checksum would keep the fuzzer from the archive.
func FuzzOpen(f *testing.F) {
	for _, name := range []string{"plain.pinch", "sealed.pinch"} {
		signed, _ := split(f, fixture(f, name))
		f.Add(signed)
		f.Add(fixture(f, name))
	}
	keys := trusted(f)
	identities, err := age.ParseIdentities(bytes.NewReader(fixture(f, "identity")))
	must(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := open(data, keys); err == nil && !bytes.Equal(data, fixture(t, "plain.pinch")) && !bytes.Equal(data, fixture(t, "sealed.pinch")) {
			t.Fatal("it trusted a bundle that the key never signed")
		}
		b, err := open(seal(data, nil, Version), nil)
		if err != nil {
			return
		}
		parts := []*Archive{b.States}
		if pillar, err := b.Pillar(identities); err == nil {
			_, _ = pillar.GitPillar(value.Int(0), "", "base")
			parts = append(parts, pillar)
		}
		for _, part := range parts {
			if listing := describeAll(fileserver.New(part)); strings.Contains(listing, "base ../") {
				t.Fatalf("a path leaves its root:\n%s", listing)
			}
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
